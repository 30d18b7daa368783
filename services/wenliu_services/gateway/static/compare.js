// Share of voice: how much each of several queries is written about, and in what tone.

import { call } from "./api.js";
import { meter, sentimentParts, stackedMeter, timeline } from "./charts.js";
import { h } from "./dom.js";
import { activeFilters, searchOf } from "./filters.js";
import { percent } from "./format.js";
import { number, t, withLabelsInEnglish } from "./i18n.js";
import { narrowed, periodOf, periodPicker } from "./period.js";
import { amended, go, link } from "./route.js";
import { empty, heading, later, note, panel, table } from "./widgets.js";

// One for each colour.
const MOST_QUERIES = 6;

function queryForm(params, queries) {
  const count = Math.min(Math.max(queries.length + 1, 3), MOST_QUERIES);
  const input = (_, place) =>
    h("input", {
      name: "v",
      value: queries[place],
      placeholder: t("A brand or a query"),
      "aria-label": t("Query {n}", { n: place + 1 }),
      "data-key": `v${place}`,
    });
  function onsubmit(event) {
    event.preventDefault();
    go(amended({ v: new FormData(event.target).getAll("v").map((query) => query.trim()) }));
  }
  return h(
    "form.query.several",
    { onsubmit },
    Array.from({ length: count }, input),
    h("button.primary", t("Compare")),
    periodPicker(params),
  );
}

async function shares(params, queries, signal) {
  const request = {
    query: queries.map((query) => `(${query})`).join(" OR "),
    filter: searchOf(params).filter,
    limit: 0,
    histogram: "INTERVAL_AUTO",
    facets: ["sentiment"],
    queries: queries.map((query, place) => ({
      name: String(place),
      query: withLabelsInEnglish(query),
    })),
  };
  const answer = await call("search", request, signal);
  if (!answer.total) return empty(t("Nothing matches"));
  const [bySentiment, byTime] = answer.tables.map((one) => one.rows);
  const mentions = answer.queries.reduce((sum, { count }) => sum + count, 0);
  const searchFor = (q, ...more) =>
    link("search", { q, f: [...params.getAll("f"), ...more], ...periodOf(params) });
  const rows = queries.map((query, place) => {
    const { count } = answer.queries[place];
    const tally = Object.fromEntries(
      bySentiment.map((row) => [row.value, row.queries[place].count]),
    );
    return [
      h("a", { href: searchFor(query) }, query),
      meter(count / mentions, `series${place}`),
      percent(count / mentions),
      number(count),
      stackedMeter(sentimentParts(tally)),
      h("a", { href: searchFor(query, 'sentiment:"negative"') }, number(tally.negative ?? 0)),
    ];
  });
  const heads = [
    t("Query"),
    ["", "course", "wide"],
    [t("Share"), "figure"],
    [t("Documents"), "figure"],
    [t("Sentiment"), "gauge", "wide"],
    [t("Negative"), "figure"],
  ];
  const parts = (bucket) =>
    queries.map((label, place) => ({
      label,
      tone: `series${place}`,
      count: byTime[bucket].queries[place].count,
    }));
  return [
    panel(
      t("Share of voice"),
      table(heads, rows),
      note(
        t(
          "A document that matches several queries counts for each. Sentiment is that of the whole document.",
        ),
      ),
    ),
    timeline(
      answer.histogram,
      answer.interval,
      (...bar) => amended(narrowed(params, ...bar)),
      parts,
    ),
  ];
}

export default function comparePage(params, signal) {
  const queries = params.getAll("v").slice(0, MOST_QUERIES);
  return [
    heading(t("Share of voice"), t("How much each is written about, and in what tone.")),
    h("div.period", queryForm(params, queries)),
    activeFilters(params),
    queries.length
      ? later(shares(params, queries, signal))
      : empty(
          t("Name the brands to compare"),
          note(t("Each may be a whole query, such as 小米 OR Xiaomi.")),
        ),
  ];
}
