// The navigation, the server's health, and the reader's language and colours.

import { call } from "./api.js";
import { h, svg } from "./dom.js";
import { language, t } from "./i18n.js";
import { link } from "./route.js";
import { refreshing } from "./widgets.js";

const STATUS_SECONDS = 5;
const ICONS = {
  search: "M11 11l3.5 3.5M12.2 7.2a5 5 0 1 1-10 0 5 5 0 0 1 10 0",
  live: "M1.5 8h3l2-5 3 10 2-5h3",
  stories: "M2 3h12v10H2zM5 6h6M5 9.5h4",
  trends: "M1.5 12l4.5-4.5 3 3L14.5 5M10.5 4.5h4v4",
  alerts: "M2.5 11.5h11L12 9.5V6.5a4 4 0 0 0-8 0v3zM6.5 14h3",
  sources: "M3 3a10 10 0 0 1 10 10M3 7.5A5.5 5.5 0 0 1 8.5 13M3.5 12.5h.01",
  dictionary: "M3 12.5v-9A1.5 1.5 0 0 1 4.5 2H13v9H4.5a1.5 1.5 0 0 0 0 3H13M6 5h4",
  pipeline: "M1.5 2.5h5v4h-5zM9.5 9.5h5v4h-5zM4 6.5v5h5.5",
};

export const pageNames = () => ({
  search: t("Search"),
  live: t("Live"),
  stories: t("Stories"),
  trends: t("Trends"),
  alerts: t("Alerts"),
  sources: t("Sources"),
  dictionary: t("Dictionary"),
  pipeline: t("Pipeline"),
});

const icon = (path) =>
  svg("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: path }));

async function health() {
  const status = await call("status").catch(() => null);
  const [tone, text] = !status
    ? ["bad", t("No connection")]
    : status.ready
      ? ["good", t("{n} document|{n} documents", { n: status.documents })]
      : ["warn", t("Needs attention")];
  return h(`a.health.${tone}`, { href: link("pipeline"), "data-key": "health" }, text);
}

function switchLanguage() {
  localStorage.setItem("language", language === "zh" ? "en" : "zh");
  location.reload();
}

/** Back at the system's own scheme, it follows the system again. */
function switchTheme() {
  const root = document.documentElement;
  const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  root.dataset.theme = root.dataset.theme === opposite ? "" : opposite;
  localStorage.setItem("theme", root.dataset.theme);
}

export function sidebar() {
  const status = h("div.status");
  refreshing(STATUS_SECONDS, new AbortController().signal, health).then((view) =>
    status.append(view),
  );
  const tab = ([page, name]) =>
    h("a", { href: link(page), "data-page": page }, icon(ICONS[page]), name);
  const halfMoon = icon("M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12M8 5l4.5 0M8 8h6M8 11h4.5");
  return [
    h(
      "button.skip",
      { onclick: () => document.querySelector("main").focus() },
      t("Skip to the content"),
    ),
    h(
      "a.brand",
      { href: link("search") },
      h("img", { src: "static/icon.svg", alt: "" }),
      h("strong", { lang: "zh-CN" }, "文流"),
      "Wenliu",
    ),
    h("nav", { "aria-label": t("Pages") }, Object.entries(pageNames()).map(tab)),
    h(
      "footer",
      status,
      h("button", { onclick: switchLanguage }, language === "zh" ? "English" : "中文"),
      h(
        "button",
        { onclick: switchTheme, "aria-label": t("Light or dark"), title: t("Light or dark") },
        halfMoon,
      ),
    ),
  ];
}
