// Saves a search's documents as a spreadsheet.

import { stream } from "./api.js";
import { h } from "./dom.js";

const COLUMNS = [
  "id",
  "title",
  "url",
  "source",
  "published",
  "language",
  "category",
  "spam",
  "duplicate_group",
  "story",
  "keywords",
  "entities",
  "places",
  "text",
];
// A spreadsheet would run a cell that begins like this, even in quotes.
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;
// Without it Excel takes the file to be in the system's old code page.
const BYTE_ORDER_MARK = "\ufeff";

function cell(value) {
  const text = Array.isArray(value)
    ? value.map((part) => part.text ?? part).join("; ")
    : String(value);
  return `"${FORMULA.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

const row = (values) => `${values.map(cell).join(",")}\r\n`;

export async function saveCsv({ query, match, filter }, onProgress) {
  const parts = [BYTE_ORDER_MARK, row(COLUMNS)];
  let count = 0;
  for await (const { documents } of stream("export", { query, match, filter })) {
    // A blob, unlike a string, can be moved out of the page's memory.
    parts.push(new Blob(documents.map((one) => row(COLUMNS.map((name) => one[name])))));
    onProgress((count += documents.length));
  }
  const href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  h("a", { href, download: `wenliu-${new Date().toISOString().slice(0, 10)}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
