// The words that rose in a period, and the topics that its documents fall into.

import { call } from "./api.js";
import { meter, sparkline } from "./charts.js";
import { h } from "./dom.js";
import { bucketName, percent } from "./format.js";
import { entityTypes, number, t } from "./i18n.js";
import { periodControls, periodOf } from "./period.js";
import { clause, documentLink, link, quoted } from "./route.js";
import { badge, columns, empty, heading, later, note, panel, table } from "./widgets.js";

/** Each term's counts on the same buckets as all documents, so that the lines can be compared. */
function courses(period, trends, signal) {
  const ends = [
    ["after", trends.past_after || trends.after],
    ["before", period.before],
  ].filter(([, time]) => time);
  const filter = [
    period.query && `(${period.query})`,
    ...ends.map(([end, time]) => clause(end, time)),
  ].join(" ");
  const histogram = (query, interval) =>
    call("search", { query, filter, limit: 0, histogram: interval }, signal);
  const all = histogram("", "INTERVAL_AUTO");
  return async (term) => {
    const { histogram: buckets, interval } = await all;
    const counts = new Map(
      (await histogram(quoted(term), interval)).histogram.map(({ start, count }) => [start, count]),
    );
    return buckets.length > 0 && sparkline(buckets.map(({ start }) => counts.get(start) ?? 0));
  };
}

function rising(period, trends, signal) {
  const course = courses(period, trends, signal);
  const narrowed = {
    f: period.query && `(${period.query})`,
    after: trends.after,
    before: period.before,
  };
  const rows = trends.terms.map(({ term, type, score, documents, other_documents }) => [
    [
      h("a", { href: link("search", { q: quoted(term), ...narrowed }) }, term),
      " ",
      type && badge(entityTypes()[type], type),
    ],
    meter(score / trends.terms[0].score),
    later(course(term)),
    number(documents),
    number(other_documents),
  ]);
  const heads = [
    t("Term"),
    [t("Rise"), "gauge", "wide"],
    [t("Over time"), "course"],
    [t("Now"), "figure"],
    [t("Earlier"), "figure"],
  ];
  const compared = trends.past_documents
    ? t("{n} documents since {day}, against {past} before them.", {
        n: trends.documents,
        day: bucketName(trends.after),
        past: trends.past_documents,
      })
    : t("{n} documents, against general language.", { n: trends.documents });
  return panel(t("Rising words"), note(compared), table(heads, rows));
}

async function topics(period, signal) {
  const answer = await call("list_topics", period, signal);
  return h(
    "ol.topics",
    answer.topics.map(({ words, share, examples: [example] }) =>
      h(
        "li",
        h("p", h("strong", words.slice(0, 4).join(" · ")), h("span.figure", percent(share))),
        meter(share / answer.topics[0].share),
        example && h("a", { href: documentLink(example.id) }, example.title),
      ),
    ),
  );
}

async function findings(period, signal) {
  const trends = await call("list_trends", period, signal);
  if (!trends.terms.length)
    return empty(
      t("Nothing rose in this period"),
      note(t("Trends need documents in the period. Try other dates.")),
    );
  const window = { ...period, after: period.after || trends.after };
  return columns(rising(period, trends, signal), panel(t("Topics"), later(topics(window, signal))));
}

export default function trendsPage(params, signal) {
  return [
    heading(t("Trends"), t("The words and names that rose against their past.")),
    periodControls(params),
    later(findings(periodOf(params), signal)),
  ];
}
