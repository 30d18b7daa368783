// One page on a query and a period: its counts against the period before, its stories and its critics.

import { call } from "./api.js";
import { sentimentParts, stackedMeter, timeline } from "./charts.js";
import { h } from "./dom.js";
import { saveFile } from "./export.js";
import { scopeControls, scopeOf } from "./filters.js";
import { moment, timeZone } from "./format.js";
import { language, number, sentimentName, t } from "./i18n.js";
import { narrowed, periodName } from "./period.js";
import { clause, documentLink, link } from "./route.js";
import {
  action,
  chips,
  columns,
  empty,
  facts,
  heading,
  later,
  note,
  panel,
  table,
  tile,
} from "./widgets.js";

const searchFor = (q, f) => link("search", { q, f });

function tiles({ period, previous }) {
  const figure = (name, kind, filter) =>
    tile(
      name,
      h("a", { href: searchFor(period.query, filter) }, number(period.total[kind])),
      previous &&
        !previous.partial &&
        t("{n} in the period before", { n: previous.total?.[kind] ?? 0 }),
    );
  return h(
    "dl.tiles",
    figure(t("Documents"), "documents"),
    ["negative", "neutral", "positive"].map((kind) =>
      figure(sentimentName(kind), kind, clause("sentiment", kind)),
    ),
  );
}

const quotation = ({ id, title, sentence, source, time }, ...more) =>
  h(
    "li.hit",
    h("h3", h("a", { href: documentLink(id) }, title)),
    sentence && h("p.snippet", sentence),
    facts(source, moment(time), more),
  );

const storyItem = ({ story, tally, reports: [first] }) =>
  first &&
  quotation(
    first,
    h(
      "a",
      { href: searchFor(story.query) },
      t("{n} document|{n} documents", { n: story.documents }),
    ),
    tally.negative > 0 && t("{n} negative", { n: tally.negative }),
  );

function volume({ period, interval }) {
  const buckets = period.timeline.map(({ start, tally }) => ({
    start,
    count: tally?.documents ?? 0,
  }));
  const ends = new URLSearchParams({ after: period.after, before: period.before });
  const linkTo = (...bar) => link("search", { q: period.query, ...narrowed(ends, ...bar) });
  return timeline(buckets, interval, linkTo, (place) =>
    sentimentParts(period.timeline[place].tally ?? {}),
  );
}

async function briefingView(scope, signal) {
  const request = { ...scope, language, timezone: timeZone };
  const { briefing } = await call("get_briefing", request, signal);
  const { period, stories, negative, sources, terms } = briefing;
  if (!period?.total?.documents)
    return empty(
      t("Nothing matches"),
      period && note(periodName(period)),
      note(t("Try other dates.")),
    );
  const download = (label, format, suffix) =>
    action(label, async () =>
      saveFile((await call("get_briefing", { ...request, format })).content, suffix),
    );
  const list = (title, items) => items.length > 0 && [h("h2.divider", title), h("ol.hits", items)];
  const sourceRow = ({ name, tally }) => [
    h("a", { href: searchFor(period.query, clause("source", name)) }, name),
    stackedMeter(sentimentParts(tally)),
    number(tally.documents),
  ];
  return [
    h(
      "div.toolbar",
      h("strong", periodName(period)),
      h(
        "div.actions",
        download(t("Save as HTML"), "HTML", "html"),
        download(t("Save as Markdown"), "MARKDOWN", "md"),
      ),
    ),
    tiles(briefing),
    columns(
      [
        volume(briefing),
        list(t("Main stories"), stories.map(storyItem)),
        list(
          t("Most negative"),
          negative.map((one) => quotation(one)),
        ),
      ],
      [
        terms.length > 0 &&
          panel(
            t("Rising words"),
            chips(terms.map(({ term, query }) => h("a.chip", { href: searchFor(query) }, term))),
          ),
        sources.length > 0 &&
          panel(
            t("Source"),
            table(
              ["", [t("Sentiment"), "course"], [t("Documents"), "figure"]],
              sources.map(sourceRow),
            ),
          ),
      ],
    ),
  ];
}

export default function briefingPage(params, signal) {
  return [
    heading(t("Briefing"), t("A period in one page. An alert can send it every day.")),
    scopeControls(params, t("The latest week")),
    later(briefingView(scopeOf(params), signal)),
  ];
}
