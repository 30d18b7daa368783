// What an empty install shows.

import { h } from "./dom.js";
import { t } from "./i18n.js";
import { link } from "./route.js";
import { empty, note } from "./widgets.js";

const way = (title, about, how) => h("li.panel", h("h3", title), note(about), how);

export const welcome = () =>
  empty(
    t("No documents yet"),
    note(t("Start in any of these ways. A document is searchable as soon as it arrives.")),
    h(
      "ol.ways",
      way(
        t("Follow a site"),
        t("A news site, a list page, a feed or a sitemap."),
        h("a.button.primary", { href: link("sources") }, t("Add a source")),
      ),
      way(
        t("Load your files"),
        t("JSON Lines, CSV, Excel, text or HTML."),
        h("code", "wenliu ingest articles.csv"),
      ),
      way(
        t("Try the sample"),
        t("Restart with a few fictional articles."),
        h("code", "wenliu up --sample"),
      ),
    ),
  );
