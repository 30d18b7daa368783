// Saves files: a search's documents as a workbook, or any text.

import { completed, post } from "./api.js";
import { h } from "./dom.js";
import { dayText } from "./format.js";

export function saveFile(content, suffix) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href, download: `wenliu-${dayText(new Date())}.${suffix}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function saveWorkbook({ query, match, filter }) {
  const form = new URLSearchParams(completed("search", { query, match, filter }));
  const { response, within } = await post("console/workbook", form);
  saveFile(await within(response.blob()), "xlsx");
}
