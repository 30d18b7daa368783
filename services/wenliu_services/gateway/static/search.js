// The search page.

import { writeAction } from "./access.js";
import { addAlert } from "./alert-form.js";
import { call } from "./api.js";
import { sentimentParts, timeline } from "./charts.js";
import { h } from "./dom.js";
import { explained } from "./errors.js";
import { saveWorkbook } from "./export.js";
import { facetPanels, facetRequest, sortable } from "./facets.js";
import { activeFilters, searchOf, standingSearch } from "./filters.js";
import { hitList } from "./hits.js";
import { t } from "./i18n.js";
import { pager, pageToken } from "./paging.js";
import { narrowed, periodPicker } from "./period.js";
import { queryBox } from "./querybox.js";
import { amended, go, link } from "./route.js";
import { hasDocuments, welcome } from "./welcome.js";
import { action, checkbox, columns, empty, failure, later, note, select } from "./widgets.js";

const HITS_A_PAGE = 20;

function matchChoice(params) {
  const modes = [
    ["", t("All words")],
    ["any", t("Any word")],
    ["meaning", t("By meaning")],
  ];
  const onchange = ({ target: { value } }) =>
    go(amended({ any: value === "any" && "1", meaning: value === "meaning" && "1" }));
  return select(
    { "aria-label": t("Match"), "data-key": "match", onchange },
    modes,
    ["meaning", "any"].find((mode) => params.has(mode)),
  );
}

/** `sort` is an order of Wenliu's, and `by` an own field. */
function orderChoice(params, fields) {
  const orders = [
    ["sort=", t("Best first")],
    ["sort=newest", t("Newest first")],
    ["sort=oldest", t("Oldest first")],
    ...sortable(fields).flatMap(({ name, query_name }) => [
      [`by=-${query_name}`, t("{name}, highest first", { name })],
      [`by=${query_name}`, t("{name}, lowest first", { name })],
    ]),
  ];
  function onchange({ target }) {
    const [, name, value] = target.value.match(/^(\w+)=(.*)/s);
    go(amended({ sort: "", by: "", [name]: value }));
  }
  const name = params.has("by") ? "by" : "sort";
  return select(
    { "aria-label": t("Order"), "data-key": "sort", onchange },
    orders,
    `${name}=${params.get(name)}`,
  );
}

const copiesChoice = (params) =>
  checkbox(t("Show copies"), {
    "data-key": "unfold",
    checked: params.has("unfold"),
    onchange: (event) => go(amended({ unfold: event.target.checked && "1" })),
  });

function uses(params) {
  const live = link("live", { q: params.get("q"), any: params.get("any"), f: params.getAll("f") });
  return h(
    "div.actions",
    // A search by meaning weighs documents against each other, so it cannot judge a new one alone.
    !params.has("meaning") && [
      h("a.button", { href: live }, t("Watch live")),
      writeAction(t("Save as alert"), () => addAlert(standingSearch(params))),
    ],
    action(t("Export to Excel"), () => saveWorkbook(searchOf(params))),
  );
}

async function corrections({ query, match, filter }, signal) {
  if (!query || match !== "MATCH_ALL") return null;
  const { suggestions } = await call("correct_query", { query, filter }, signal).catch(() => ({
    suggestions: [],
  }));
  const links = suggestions.map(({ query }) => h("a", { href: amended({ q: query }) }, query));
  return links.length > 0 && h("p.corrections", t("Did you mean"), links);
}

function nearNotice({ corrections }) {
  const took = ({ typed, words }) =>
    t("Took {typed} as {words}.", { typed, words: words.join(t(", ")) });
  return h(
    "p.notice",
    [t("Nothing matches exactly, so these are near matches."), ...corrections.map(took)].join(" "),
  );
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

/** The search as it was typed, or else, if only that finds anything, with its slips forgiven. */
async function answered(params, fields, signal) {
  const exact = { ...searchOf(params), like: params.get("like") };
  const view = {
    sort: params.has("sort") ? `SORT_${params.get("sort").toUpperCase()}` : null,
    sort_by: params.get("by"),
    unfold: params.has("unfold"),
    limit: HITS_A_PAGE,
    histogram: "INTERVAL_AUTO",
    breakdown: "sentiment",
    ...facetRequest(fields, params),
  };
  const run = (search) =>
    call("search", { ...search, ...view, page_token: pageToken(params) }, signal);
  const mayForgive = exact.query && exact.match === "MATCH_ALL";
  const isFound =
    !mayForgive ||
    (await call("search", { ...exact, limit: 1, skip_total: true }, signal)).hits.length > 0;
  const search = isFound ? exact : { ...exact, prefix: true, fuzzy: true };
  return [search, await run(search)];
}

function histogram(answer, params) {
  const rows = answer.tables.at(-1)?.rows ?? [];
  const parts = (place) =>
    sentimentParts(
      Object.fromEntries((rows[place]?.breakdown ?? []).map(({ value, count }) => [value, count])),
    );
  return timeline(
    answer.histogram,
    answer.interval,
    (...bar) => amended(narrowed(params, ...bar)),
    parts,
  );
}

async function results(params, signal) {
  const { fields } = await call("list_fields", {}, signal);
  const [search, answer] = await answered(params, fields, signal);
  if (!answer.total && !(await hasDocuments(signal))) return welcome(signal);

  const total = h("strong", { role: "status" }, t("{n} match|{n} matches", { n: answer.total }));
  const isNear = search.fuzzy && answer.total > 0;
  const nothing = empty(
    t("Nothing matches"),
    note(t("Use fewer words or filters, or let any word match.")),
    syntaxHelp(),
  );
  const found = () => [
    histogram(answer, params),
    hitList(answer.hits, search),
    pager(params, answer.next_page_token),
  ];
  return [
    h(
      "div.toolbar",
      total,
      matchChoice(params),
      orderChoice(params, fields),
      copiesChoice(params),
      !search.like && !isNear && uses(params),
    ),
    answer.notices.map((notice) => h("p.notice", explained(notice))),
    isNear && nearNotice(answer),
    later(corrections(search, signal)),
    answer.total
      ? columns(found(), facetPanels(answer.facets, fields, params, search, signal))
      : nothing,
  ];
}

export default async function searchPage(params, signal) {
  const controls = [h("input", { type: "hidden", name: "like" }), periodPicker(params)];
  return [
    h("h1.unseen", t("Search")),
    h(
      "div.period",
      queryBox(searchOf(params), t("Search"), t("Search in Chinese or English"), controls),
    ),
    activeFilters(params),
    await results(params, signal).catch((error) => [
      failure(error),
      error.status === "INVALID_ARGUMENT" && syntaxHelp(),
    ]),
  ];
}
