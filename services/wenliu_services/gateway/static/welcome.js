// What an empty collection shows, until its first document comes.

import { storedToken } from "./access.js";
import { call, sleep } from "./api.js";
import { h } from "./dom.js";
import { t } from "./i18n.js";
import { currentCollection, link, redraw } from "./route.js";
import { chooseFiles } from "./upload.js";
import { empty, note } from "./widgets.js";

const POLL_SECONDS = 1;

export const hasDocuments = async (signal) =>
  (await call("search", { limit: 0 }, signal)).total > 0;

async function leaveWhenFilled(signal) {
  while (!signal.aborted) {
    await sleep(POLL_SECONDS);
    if (await hasDocuments(signal).catch(() => false)) return redraw();
  }
}

/** For this very server, wherever it listens. */
function command() {
  const documents = [{ title: "Hello", text: "你好，文流" }];
  const body = JSON.stringify({ collection: currentCollection() || undefined, documents });
  return [
    `curl ${new URL("v1/ingest", location.href)}`,
    storedToken() && '-H "Authorization: Bearer $WENLIU_TOKEN"',
    `-H 'Content-Type: application/json' -d '${body}'`,
  ]
    .filter(Boolean)
    .join(" ");
}

const way = (title, about, how) => h("li.panel", h("h3", title), note(about), how);

export function welcome(signal) {
  leaveWhenFilled(signal);
  return empty(
    t("No documents yet"),
    note(t("Start in any of these ways. A document is searchable as soon as it arrives.")),
    h(
      "ol.ways",
      way(
        t("Load your files"),
        t("Drop them on this page: Excel, CSV, JSON, PDF, Word, text or HTML."),
        chooseFiles({ class: "primary" }),
      ),
      way(
        t("Follow a site"),
        t("A news site, a list page, a feed or a sitemap."),
        h("a.button", { href: link("sources") }, t("Add a source")),
      ),
      way(
        t("Send a document"),
        t("From a shell, or from your own program."),
        h("code.command", command()),
      ),
    ),
  );
}
