// The search page.

import { addAlert } from "./alert-form.js";
import { call } from "./api.js";
import { timeline } from "./charts.js";
import { saveCsv } from "./csv.js";
import { h } from "./dom.js";
import { activeFilters, facetNames, facetPanels, searchOf, standingSearch } from "./filters.js";
import { hitList } from "./hits.js";
import { t } from "./i18n.js";
import { queryBox } from "./querybox.js";
import { amended, go, link } from "./route.js";
import { welcome } from "./welcome.js";
import { action, checkbox, columns, empty, failure, later, note, select } from "./widgets.js";

const HITS_A_PAGE = 20;
const FACET_VALUES = 6;

function options(params) {
  const flag = (name, label) =>
    checkbox(label, {
      "data-key": name,
      checked: params.has(name),
      onchange: (event) => go(amended({ [name]: event.target.checked && "1" })),
    });
  const orders = [
    ["", t("Best first")],
    ["newest", t("Newest first")],
    ["oldest", t("Oldest first")],
  ];
  const onchange = (event) => go(amended({ sort: event.target.value }));
  return [
    select({ "aria-label": t("Order"), "data-key": "sort", onchange }, orders, params.get("sort")),
    flag("any", t("Any word")),
    flag("unfold", t("Show copies")),
  ];
}

function uses(params) {
  const exportLabel = t("Export CSV");
  const exportAll = (button) =>
    saveCsv(searchOf(params), (n) => (button.textContent = t("Exporting {n}…", { n }))).finally(
      () => (button.textContent = exportLabel),
    );
  const live = link("live", { q: params.get("q"), any: params.get("any"), f: params.getAll("f") });
  return h(
    "div.actions",
    h("a.button", { href: live }, t("Watch live")),
    action(t("Save as alert"), () => addAlert(standingSearch(params))),
    action(exportLabel, exportAll),
  );
}

async function corrections({ query, match }, signal) {
  if (!query || match === "MATCH_ANY") return null;
  const { suggestions } = await call("correct_query", { query }, signal).catch(() => ({
    suggestions: [],
  }));
  const links = suggestions.map(({ query }) => h("a", { href: amended({ q: query }) }, query));
  return links.length > 0 && h("p.corrections", t("Did you mean"), links);
}

function syntaxHelp() {
  const examples = [
    ['"night ferry"', t("exactly this")],
    ["酸奶 OR 乳业", t("either")],
    ["-广告", t("without")],
    ["title:地铁", t("in the title")],
    ["place:杭州", t("by a label")],
    ["after:2024-03-01", t("from a day on")],
  ];
  return h(
    "dl.syntax",
    examples.map(([example, meaning]) => [h("dt", h("code", example)), h("dd", meaning)]),
  );
}

function pager(params, token) {
  const first = params.has("page") && h("a.button", { href: amended({}) }, t("First page"));
  const next = token && h("a.button", { href: amended({ page: token }) }, t("Next page"));
  return (first || next) && h("nav.actions", { "aria-label": t("Result pages") }, first, next);
}

async function results(params, signal) {
  const search = searchOf(params);
  const answer = await call(
    "search",
    {
      ...search,
      like: params.get("like"),
      sort: params.has("sort") ? `SORT_${params.get("sort").toUpperCase()}` : null,
      unfold: params.has("unfold"),
      page_token: params.get("page"),
      limit: HITS_A_PAGE,
      facets: facetNames(),
      facet_limit: FACET_VALUES,
      histogram: "INTERVAL_AUTO",
    },
    signal,
  );
  if (!answer.total && !(await call("count_documents", {}, signal)).documents) return welcome();

  const total = h("strong", { role: "status" }, t("{n} match|{n} matches", { n: answer.total }));
  const period = (after, before) => amended({ after, before: before ?? params.get("before") });
  const nothing = empty(
    t("Nothing matches"),
    note(t("Use fewer words or filters, or let any word match.")),
    syntaxHelp(),
  );
  const found = [
    timeline(answer.histogram, answer.interval, period),
    hitList(answer.hits, search),
    pager(params, answer.next_page_token),
  ];
  return [
    h("div.toolbar", total, options(params), !params.has("like") && uses(params)),
    later(corrections(search, signal)),
    answer.total ? columns(found, facetPanels(answer.facets, params)) : nothing,
  ];
}

export default async function searchPage(params, signal) {
  return [
    h("h1.unseen", t("Search")),
    queryBox(
      params.get("q"),
      t("Search"),
      t("Search in Chinese or English"),
      h("input", { type: "hidden", name: "like" }),
    ),
    activeFilters(params),
    await results(params, signal).catch((error) => [
      failure(error),
      error.status === "INVALID_ARGUMENT" && syntaxHelp(),
    ]),
  ];
}
