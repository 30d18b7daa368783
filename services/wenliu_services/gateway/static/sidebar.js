// The navigation, the collection, the server's health, and the reader's token, language and colours.

import { access, signIn, signOut, storedToken } from "./access.js";
import { call } from "./api.js";
import { h, svg, swap } from "./dom.js";
import { healthDot } from "./health.js";
import { language, t } from "./i18n.js";
import { periodOf } from "./period.js";
import { currentCollection, go, link } from "./route.js";
import { badge, select } from "./widgets.js";

// The period follows the reader among these.
const WITH_PERIOD = ["search", "stories", "trends", "compare", "briefing"];
const ICONS = {
  search: "M11 11l3.5 3.5M12.2 7.2a5 5 0 1 1-10 0 5 5 0 0 1 10 0",
  live: "M1.5 8h3l2-5 3 10 2-5h3",
  stories: "M2 3h12v10H2zM5 6h6M5 9.5h4",
  trends: "M1.5 12l4.5-4.5 3 3L14.5 5M10.5 4.5h4v4",
  compare: "M3 14V8M8 14V2.5M13 14V6",
  briefing: "M3.5 1.5h6l3 3v10h-9zM6 8h4M6 11h4",
  synonyms: "M2.5 6c2-3 3.5 0 5.5 0s3.5 1 5.5-1.5M2.5 11.5c2-3 3.5 0 5.5 0s3.5 1 5.5-1.5",
  collections: "M8 2l6 3-6 3-6-3zM2 8l6 3 6-3M2 11l6 3 6-3",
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
  compare: t("Share of voice"),
  briefing: t("Briefing"),
  alerts: t("Alerts"),
  sources: t("Sources"),
  dictionary: t("Dictionary"),
  synonyms: t("Synonyms"),
  collections: t("Collections"),
  pipeline: t("Pipeline"),
});

const icon = (path) =>
  svg("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: path }));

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

const [chooser, account] = [h("div.collection"), h("div.account")];
const tabs = h("nav", { "aria-label": t("Pages") });
let period = {};

async function showCollections(page) {
  const names = access.collections.length
    ? access.collections
    : (await call("list_collections").catch(() => ({ collections: [] }))).collections.map(
        ({ name }) => name || "default",
      );
  const chosen = currentCollection() || "default";
  const options = [...new Set([...names, chosen])].map((name) => [name, name]);
  const onchange = ({ target: { value } }) =>
    go(link(page in ICONS ? page : "search", { c: value !== "default" && value }));
  swap(
    chooser,
    options.length > 1 &&
      select(
        { "aria-label": t("Collection"), "data-key": "collection", onchange },
        options,
        chosen,
      ),
  );
}

export function updateSidebar(page, params, isSignedOut) {
  if (WITH_PERIOD.includes(page) && !params.has("id")) period = periodOf(params);
  const tab = ([name, title]) =>
    h(
      "a",
      {
        href: link(name, WITH_PERIOD.includes(name) ? period : {}),
        "data-key": name,
        "aria-current": name === page && "page",
      },
      icon(ICONS[name]),
      title,
    );
  swap(tabs, Object.entries(pageNames()).map(tab));
  tabs.scrollLeft = (tabs.querySelector("[aria-current]")?.offsetLeft ?? 0) - innerWidth / 3;
  swap(
    account,
    isSignedOut
      ? h("button", { onclick: signIn }, t("Sign in"))
      : storedToken() && [
          h("button", { onclick: signOut }, t("Sign out")),
          !access.may_write && badge(t("Read-only"), "warn"),
        ],
  );
  showCollections(page);
}

export function sidebar() {
  const status = h("div.status");
  healthDot().then((view) => status.append(view));
  const halfMoon = icon("M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12M8 5l4.5 0M8 8h6M8 11h4.5");
  return [
    h(
      "button.skip",
      { onclick: () => document.querySelector("main").focus() },
      t("Skip to the content"),
    ),
    h(
      "a.brand",
      { href: "#/search" },
      h("img", { src: "static/icon.svg", alt: "" }),
      h("strong", { lang: "zh-CN" }, "文流"),
      "Wenliu",
    ),
    chooser,
    tabs,
    h(
      "footer",
      status,
      account,
      h("button", { onclick: switchLanguage }, language === "zh" ? "English" : "中文"),
      h(
        "button",
        { onclick: switchTheme, "aria-label": t("Light or dark"), title: t("Light or dark") },
        halfMoon,
      ),
    ),
  ];
}
