// Draws the page that the URL names. A page is a function of its parameters and an abort signal.

import alerts from "./alerts.js";
import dictionary from "./dictionary.js";
import documentPage from "./document.js";
import { swap } from "./dom.js";
import { locale, t } from "./i18n.js";
import live from "./live.js";
import pipeline from "./pipeline.js";
import { currentRoute, link } from "./route.js";
import search from "./search.js";
import { pageNames, sidebar } from "./sidebar.js";
import sources from "./sources.js";
import stories from "./stories.js";
import trends from "./trends.js";
import { empty, failure } from "./widgets.js";

const PAGES = new Map(
  Object.entries({
    search,
    live,
    stories,
    trends,
    alerts,
    sources,
    dictionary,
    pipeline,
    document: documentPage,
  }),
);

const main = document.querySelector("main");
let leaving = new AbortController();

async function content(page, params, signal) {
  return PAGES.has(page) ? PAGES.get(page)(params, signal) : empty(t("There is no such page"));
}

/** The old page stays until the new one is ready, so that nothing flashes. */
async function draw() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const { page, params } = currentRoute();
  main.ariaBusy = "true";
  const children = await content(page, params, signal).catch(failure);
  if (signal.aborted) return;
  swap(main, children);
  main.ariaBusy = null;
  main.dataset.page = page;
  scrollTo(0, history.state?.scrolled ?? 0);
  if (!main.contains(document.activeElement)) main.focus({ preventScroll: true });
  document.title = [
    params.get("q"),
    main.querySelector("h1")?.textContent ?? pageNames()[page],
    "Wenliu",
  ]
    .filter(Boolean)
    .join(" · ");
  for (const tab of document.querySelectorAll("nav [data-page]")) {
    tab.ariaCurrent = tab.dataset.page === page ? "page" : null;
    if (tab.ariaCurrent) tab.parentElement.scrollLeft = tab.offsetLeft - innerWidth / 3;
  }
}

function moveAmongHits(step) {
  const links = [...main.querySelectorAll("li h3 a")];
  links[Math.max(links.indexOf(document.activeElement) + step, 0)]?.focus();
}

async function focusQuery() {
  if (!document.getElementById("query")) {
    history.pushState(null, "", link("search"));
    await draw();
  }
  document.getElementById("query")?.select();
  document.getElementById("query")?.focus();
}

function onkeydown(event) {
  const isTyping = event.target.closest("input:not([type=checkbox]), select, dialog");
  const shortcut = { "/": focusQuery, j: () => moveAmongHits(1), k: () => moveAmongHits(-1) }[
    event.key
  ];
  if (!shortcut || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  shortcut();
}

document.documentElement.lang = locale;
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
swap(document.getElementById("sidebar"), sidebar());
// The browser would restore the place before the page is there.
history.scrollRestoration = "manual";
addEventListener("click", () => history.replaceState({ scrolled: scrollY }, ""), { capture: true });
addEventListener("hashchange", draw);
addEventListener("keydown", onkeydown);
draw();
