// New matches, as they arrive.

import { writeAction } from "./access.js";
import { addAlert } from "./alert-form.js";
import { call } from "./api.js";
import { barChart } from "./charts.js";
import { h, swap } from "./dom.js";
import { activeFilters, standingSearch } from "./filters.js";
import { hitItem, hitList } from "./hits.js";
import { locale, t } from "./i18n.js";
import { queryBox } from "./querybox.js";
import { currentCollection, link } from "./route.js";
import { follow } from "./watcher.js";
import { action, badge, empty, failure, heading, later, note } from "./widgets.js";

const MOST_SHOWN = 100;
// Queries whose matches the tab remembers.
const MOST_KEPT = 5;
const SLOTS = 60;
const SLOT_SECONDS = 5;
// In a flood the list moves no more often than this, so that it can still be read.
const DRAW_SECONDS = 0.5;

const slotOf = (time) => Math.floor(new Date(time) / 1000 / SLOT_SECONDS);

/** `counts` are by slot. Those too old to be drawn are dropped. */
function arrivals(counts) {
  const first = slotOf(Date.now()) - SLOTS + 1;
  for (const slot in counts) if (slot < first) delete counts[slot];
  const bar = (_, place) => ({
    label: new Date((first + place) * SLOT_SECONDS * 1000).toLocaleTimeString(locale, {
      hourCycle: "h23",
    }),
    count: counts[first + place] ?? 0,
  });
  return barChart(t("The last five minutes"), Array.from({ length: SLOTS }, bar));
}

const remembered = () => JSON.parse(sessionStorage.getItem("live")) ?? [];

function remember(watch) {
  const others = remembered().filter(({ key }) => key !== watch.key);
  sessionStorage.setItem("live", JSON.stringify([watch, ...others].slice(0, MOST_KEPT)));
}

/** Only what a list shows, since a tab may store only a few megabytes. */
function slimmed({ hit: { document, ...hit } }) {
  const { source, published, ingested, language, category, sentiment, spam } = document;
  const highlights = hit.highlights.filter(
    ({ field, start }) =>
      field === "title" ||
      (start >= hit.snippet_start && start < hit.snippet_start + hit.snippet.length),
  );
  return {
    ...hit,
    title: hit.title.slice(0, 300),
    highlights,
    document: {
      source: source.slice(0, 100),
      published,
      ingested,
      language,
      category,
      sentiment,
      spam,
    },
  };
}

async function earlier(search, shown, all, signal) {
  const request = { ...search, sort: "SORT_NEWEST", skip_total: true };
  const answer = await call("search", request, signal).catch(() => ({ hits: [] }));
  const hits = answer.hits.filter(({ id }) => !shown.some((hit) => hit.id === id));
  return hits.length > 0 && [h("h2.divider", t("Earlier matches")), hitList(hits, search), all()];
}

export default function livePage(params, signal) {
  const search = standingSearch(params);
  const key = JSON.stringify([currentCollection(), search]);
  // `hits` are the latest, oldest first.
  const watch = remembered().find((one) => one.key === key) ?? {
    key,
    cursor: "",
    total: 0,
    hits: [],
    counts: {},
    hasGap: false,
  };
  const [state, tally, chart, trouble, omitted] = [
    "span",
    "span.quiet",
    "div",
    "div",
    "div.stack",
  ].map((tag) => h(tag));
  const list = h("ol.hits.arriving");
  const waiting = empty(
    t("Waiting for new documents"),
    note(t("Matches appear here as they arrive. Copies and edits come only once.")),
  );
  const all = () =>
    h(
      "a",
      {
        href: link("search", {
          q: search.query,
          any: params.get("any"),
          f: params.getAll("f"),
          sort: "newest",
        }),
      },
      t("See them all in Search"),
    );
  const pause = action(t("Pause"), toggle);
  let [connection, listed, paused, timer] = ["connecting", 0, false, null];

  function stateBadge() {
    if (connection === "stopped") return badge(t("Stopped"), "bad");
    if (connection === "broken") return badge(t("Reconnecting"), "warn");
    if (paused) return badge(t("Paused"), "warn");
    return connection === "open" ? badge(t("Listening"), "good") : badge(t("Connecting"));
  }

  function listArrivals() {
    const items = watch.hits.slice(listed - watch.total).map((hit) => hitItem(hit, search));
    list.prepend(...items.reverse());
    while (list.childElementCount > MOST_SHOWN) list.lastChild.remove();
    listed = watch.total;
  }

  function draw() {
    timer = null;
    if (!paused && listed < watch.total) listArrivals();
    waiting.hidden = watch.total > 0 || connection !== "open";
    pause.disabled = connection === "stopped";
    swap(state, stateBadge());
    tally.textContent = t("{n} match|{n} matches", { n: watch.total });
    if (!chart.matches(":hover") || !chart.hasChildNodes()) swap(chart, arrivals(watch.counts));
    const hidden = listed - list.childElementCount;
    const notices = [
      listed < watch.total && t("{n} more came during the pause.", { n: watch.total - listed }),
      hidden > 0 &&
        t("The latest {shown} are shown, and {n} earlier ones are not.", {
          shown: MOST_SHOWN,
          n: hidden,
        }),
      watch.hasGap && t("The connection was away for long, so some matches may be missing."),
    ]
      .filter(Boolean)
      .join(" ");
    if (omitted.dataset.said !== notices)
      swap(omitted, notices && h("p.notice", notices, " ", all()));
    omitted.dataset.said = notices;
  }

  function onAnswer({ matches, cursor }) {
    const isNews = matches.length > 0 || cursor !== watch.cursor;
    watch.cursor = cursor;
    watch.total += matches.length;
    watch.hits = [...watch.hits, ...matches.slice(-MOST_SHOWN).map(slimmed)].slice(-MOST_SHOWN);
    for (const { time } of matches) {
      const slot = Math.min(slotOf(time), slotOf(Date.now()));
      watch.counts[slot] = (watch.counts[slot] ?? 0) + 1;
    }
    if (isNews) remember(watch);
    connection = "open";
    swap(trouble, null);
    if (timer) return;
    draw();
    if (matches.length) timer = setTimeout(draw, DRAW_SECONDS * 1000);
  }

  function onFailure({ error, hasExpired }, isFinal) {
    connection = isFinal ? "stopped" : "broken";
    watch.hasGap ||= Boolean(hasExpired);
    swap(trouble, error && !hasExpired && failure(error));
    draw();
  }

  function toggle() {
    paused = !paused;
    pause.textContent = paused ? t("Resume") : t("Pause");
    draw();
  }

  draw();
  follow(search, watch.cursor, signal, onAnswer, onFailure);
  return [
    heading(t("Live")),
    queryBox(search, t("Watch"), t("Every new document, or those that match")),
    activeFilters(params),
    h(
      "div.toolbar",
      state,
      tally,
      h(
        "div.actions",
        pause,
        writeAction(t("Save as alert"), () => addAlert(search)),
      ),
    ),
    trouble,
    chart,
    omitted,
    waiting,
    list,
    later(earlier(search, watch.hits, all, signal)),
  ];
}
