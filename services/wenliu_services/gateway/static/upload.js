// Loads files that are chosen, or dropped anywhere on the page.

import { access, writeAction } from "./access.js";
import { post } from "./api.js";
import { ask, toast } from "./dialogs.js";
import { h } from "./dom.js";
import { explained } from "./errors.js";
import { t } from "./i18n.js";
import { currentCollection, go, link } from "./route.js";
import { field, note } from "./widgets.js";

// The server's limit on a request.
const MOST_MEGABYTES = 64;

async function send(file, collection) {
  if (file.size > MOST_MEGABYTES << 20)
    throw new Error(
      t("{name} is over {n} MB. Load it with wenliu ingest.", {
        name: file.name,
        n: MOST_MEGABYTES,
      }),
    );
  const { response, within } = await post(
    `console/upload?${new URLSearchParams({ name: file.name, collection })}`,
    file,
  );
  return { name: file.name, ...(await within(response.json())) };
}

const report = ({ name, ingested, failed, failures, notices }) => [
  h("p", t("{name}: {n} document went in.|{name}: {n} documents went in.", { name, n: ingested })),
  notices.map((notice) => note(explained(notice))),
  failed > 0 &&
    h(
      "div.problem",
      h("p", t("{n} did not:", { n: failed })),
      failures.map(({ line, reason }) =>
        h("p", t("Line {line}: {reason}", { line, reason: explained(reason) })),
      ),
      failed > failures.length && h("p", t("and {n} more", { n: failed - failures.length })),
    ),
];

async function load(files) {
  if (!access.may_write) return toast(t("Read-only"), { failed: true });
  const fields = [
    h("p", files.map((file) => file.name).join(t(", "))),
    field(
      t("Collection"),
      h("input", { name: "collection", value: currentCollection() || "default" }),
      t("A new name starts a new collection. A document whose id is there already replaces it."),
    ),
  ];
  const reports = [];
  let collection;
  await ask(t("Load your files"), fields, t("Load"), async (form) => {
    collection = form.collection.trim();
    for (const file of files.slice(reports.length)) reports.push(await send(file, collection));
  });
  if (reports.some((one) => one.ingested))
    go(link("search", { c: collection !== "default" && collection }));
  if (reports.length) await ask(t("Load your files"), reports.map(report), t("Done"));
}

export function chooseFiles(attributes) {
  const input = h("input", { type: "file", multiple: true, onchange });
  function onchange() {
    load([...input.files]);
    input.value = "";
  }
  return writeAction(t("Choose files"), () => input.click(), attributes);
}

export function acceptDrops() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    load([...event.dataTransfer.files]);
  });
}
