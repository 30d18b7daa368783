// The words that rose in a period, and the topics that its documents fall into.

import { call } from "./api.js";
import { meter, sparkline } from "./charts.js";
import { h } from "./dom.js";
import { scopeControls, scopeOf } from "./filters.js";
import { bucketName, percent } from "./format.js";
import { entityTypes, number, t } from "./i18n.js";
import { growing } from "./paging.js";
import { documentLink, link } from "./route.js";
import { badge, columns, empty, heading, later, note, panel, table } from "./widgets.js";

const FIRST_TERMS = 20;

/** As a share of all documents, so that a quiet or unfinished day is no fall. */
function course(counts, buckets) {
  const shares = buckets.flatMap(({ count }, place) =>
    count ? [(counts[place] ?? 0) / count] : [],
  );
  return shares.length > 0 && sparkline(shares);
}

function termTable(terms, trends) {
  const searchFor = (q, label) => (q ? h("a", { href: link("search", { q }) }, label) : label);
  const rows = terms.map((one) => [
    [searchFor(one.query, one.term), " ", one.type && badge(entityTypes()[one.type], one.type)],
    meter(one.score / terms[0].score),
    course(one.timeline, trends.timeline),
    number(one.documents),
    searchFor(one.other_documents && one.other_query, number(one.other_documents)),
  ]);
  return table(
    [
      t("Term"),
      [t("Rise"), "gauge", "wide"],
      [t("Share over time"), "course"],
      [t("Now"), "figure"],
      [t("Earlier"), "figure"],
    ],
    rows,
  );
}

async function topics(scope, signal) {
  const answer = await call("list_topics", scope, signal);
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

async function findings(scope, signal) {
  let trends;
  const load = async (limit) =>
    (trends = await call("list_trends", { ...scope, limit }, signal)).terms;
  const rising = await growing(FIRST_TERMS, load, (terms) => termTable(terms, trends));
  if (!trends.terms.length)
    return empty(
      t("Nothing rose in this period"),
      note(t("Trends need documents in the period. Try other dates.")),
    );
  const { after, before, documents: n, past_documents: past } = trends;
  const compared = past
    ? t("{n} documents since {day}, against {past} before them.", {
        n,
        day: bucketName(after),
        past,
      })
    : t("{n} documents, against general language.", { n });
  return columns(
    panel(t("Rising words"), note(compared), rising),
    panel(t("Topics"), later(topics({ ...scope, after, before }, signal))),
  );
}

export default function trendsPage(params, signal) {
  return [
    heading(t("Trends"), t("The words and names that rose against their past.")),
    scopeControls(params, t("The latest days")),
    later(findings(scopeOf(params), signal)),
  ];
}
