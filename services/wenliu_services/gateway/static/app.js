// Draws the page that the URL names. A page is a function of its parameters and an abort signal.

import { access, signIn, storedToken } from "./access.js";
import alerts from "./alerts.js";
import { post } from "./api.js";
import briefing from "./briefing.js";
import collections from "./collections.js";
import compare from "./compare.js";
import dictionary from "./dictionary.js";
import documentPage from "./document.js";
import { h, swap } from "./dom.js";
import { locale, t } from "./i18n.js";
import live from "./live.js";
import pipeline from "./pipeline.js";
import { currentRoute, link } from "./route.js";
import search from "./search.js";
import { pageNames, sidebar, updateSidebar } from "./sidebar.js";
import sources from "./sources.js";
import stories from "./stories.js";
import synonyms from "./synonyms.js";
import trends from "./trends.js";
import { acceptDrops } from "./upload.js";
import { action, empty, failure } from "./widgets.js";

const PAGES = new Map(
  Object.entries({
    search,
    live,
    stories,
    trends,
    compare,
    briefing,
    alerts,
    sources,
    dictionary,
    synonyms,
    collections,
    pipeline,
    document: documentPage,
  }),
);

const main = document.querySelector("main");
let leaving = new AbortController();

async function learnAccess(signal) {
  if (access.token === storedToken()) return;
  const { response, within } = await post("console/access", "{}", signal);
  Object.assign(access, await within(response.json()), { token: storedToken() });
}

const signInPage = () =>
  empty(t("This server needs a token"), h("p", action(t("Sign in"), signIn, { class: "primary" })));

async function content(page, params, signal) {
  await learnAccess(signal);
  const [first] = access.collections;
  if (first && !params.has("c") && !access.collections.includes("default"))
    history.replaceState(null, "", link(page, { c: first }, params));
  return PAGES.has(page) ? PAGES.get(page)(params, signal) : empty(t("There is no such page"));
}

/** The old page stays until the new one is ready, so that nothing flashes. */
async function draw() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const { page, params } = currentRoute();
  main.ariaBusy = "true";
  let isSignedOut = false;
  const children = await content(page, params, signal).catch((error) => {
    isSignedOut = error.status === "UNAUTHENTICATED";
    return isSignedOut
      ? signInPage()
      : [failure(error), error.status === "UNAVAILABLE" && h("p", action(t("Try again"), draw))];
  });
  if (signal.aborted) return;
  swap(main, children);
  main.ariaBusy = null;
  main.dataset.page = page;
  scrollTo(0, history.state?.scrolled ?? 0);
  if (!history.state) main.querySelector("[data-target]")?.scrollIntoView({ block: "nearest" });
  if (!main.contains(document.activeElement)) main.focus({ preventScroll: true });
  document.title = [
    params.get("q"),
    main.querySelector("h1")?.textContent ?? pageNames()[page],
    "Wenliu",
  ]
    .filter(Boolean)
    .join(" · ");
  updateSidebar(page, params, isSignedOut);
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
  const isTyping = event.target.closest("input:not([type=checkbox]), textarea, select, dialog");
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
acceptDrops();
draw();
