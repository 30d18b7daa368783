// New matches, as they arrive.

import { addAlert } from "./alert-form.js";
import { call, sleep, stream } from "./api.js";
import { barChart } from "./charts.js";
import { h, swap } from "./dom.js";
import { activeFilters, standingSearch } from "./filters.js";
import { hitItem, hitList } from "./hits.js";
import { locale, t } from "./i18n.js";
import { queryBox } from "./querybox.js";
import { action, badge, empty, failure, heading, later, note } from "./widgets.js";

const MOST_SHOWN = 100;
const SLOTS = 60;
const SLOT_SECONDS = 5;
// In a flood the list moves no more often than this, so that it can still be read.
const DRAW_SECONDS = 0.5;
// How long a broken connection can be mended with no gap.
const KEEP_SECONDS = 300;
const RECONNECT_SECONDS = 1;

/** Counts arrivals in slots of time, and draws the latest. */
function arrivals() {
  const counts = new Map();
  const slotNow = () => Math.floor(Date.now() / 1000 / SLOT_SECONDS);
  const label = (slot) =>
    new Date(slot * SLOT_SECONDS * 1000).toLocaleTimeString(locale, { hourCycle: "h23" });
  return {
    add: (count) => counts.set(slotNow(), (counts.get(slotNow()) ?? 0) + count),
    chart() {
      const slots = Array.from({ length: SLOTS }, (_, place) => slotNow() - SLOTS + 1 + place);
      for (const slot of counts.keys()) if (slot < slots[0]) counts.delete(slot);
      return barChart(
        t("The last five minutes"),
        slots.map((slot) => ({ label: label(slot), count: counts.get(slot) ?? 0 })),
      );
    },
  };
}

async function follow(search, signal, onMatches, onFailure) {
  let cursor = "";
  while (!signal.aborted) {
    try {
      for await (const answer of stream(
        "watch",
        { ...search, cursor, keep_seconds: KEEP_SECONDS },
        signal,
      )) {
        cursor = answer.cursor;
        onMatches(answer.matches);
      }
    } catch (error) {
      // A connection that breaks midway has no status.
      const isFinal = ![undefined, "UNAVAILABLE", "NOT_FOUND"].includes(error.status);
      if (error.status === "NOT_FOUND") cursor = "";
      onFailure(error, isFinal);
      if (isFinal) return;
    }
    await sleep(RECONNECT_SECONDS);
  }
}

async function earlier(search, signal) {
  const { hits } = await call(
    "search",
    { ...search, sort: "SORT_NEWEST", skip_total: true },
    signal,
  ).catch(() => ({ hits: [] }));
  return (
    hits.length > 0 && [
      h("h2.divider", t("The latest before you began watching")),
      hitList(hits, search),
    ]
  );
}

export default function livePage(params, signal) {
  const search = standingSearch(params);
  const [state, tally, chart, trouble, gap] = ["span", "span.quiet", "div", "div", "div"].map(
    (tag) => h(tag),
  );
  const list = h("ol.hits.arriving");
  const waiting = empty(
    t("Waiting for new documents"),
    note(t("Matches appear here as they arrive. Copies and edits come only once.")),
  );
  const recent = arrivals();
  let [total, held, paused, timer] = [0, [], false, null];

  function draw() {
    timer = null;
    if (!paused && held.length) {
      waiting.remove();
      list.prepend(
        ...held
          .splice(0)
          .reverse()
          .map((match) => hitItem(match.hit, search)),
      );
      while (list.childElementCount > MOST_SHOWN) list.lastChild.remove();
    }
    swap(state, paused ? badge(t("Paused"), "warn") : badge(t("Listening"), "good"));
    tally.textContent = t("{n} match|{n} matches", { n: total });
    if (!chart.matches(":hover") || !chart.hasChildNodes()) swap(chart, recent.chart());
    swap(trouble, null);
  }

  function onMatches(matches) {
    total += matches.length;
    recent.add(matches.length);
    held = [...held, ...matches].slice(-MOST_SHOWN);
    if (timer) return;
    draw();
    if (matches.length) timer = setTimeout(draw, DRAW_SECONDS * 1000);
  }

  function onFailure(error, isFinal) {
    clearTimeout(timer);
    timer = null;
    swap(state, isFinal ? badge(t("Stopped"), "bad") : badge(t("Reconnecting"), "warn"));
    if (error.status === "NOT_FOUND")
      swap(gap, note(t("The connection was away for long. Search for what came meanwhile.")));
    else swap(trouble, error.status && failure(error));
  }

  function toggle(button) {
    paused = !paused;
    button.textContent = paused ? t("Resume") : t("Pause");
    draw();
  }

  follow(search, signal, onMatches, onFailure);
  const actions = h(
    "div.actions",
    action(t("Pause"), toggle),
    action(t("Save as alert"), () => addAlert(search)),
  );
  return [
    heading(t("Live")),
    queryBox(search.query, t("Watch"), t("Every new document, or those that match")),
    activeFilters(params),
    h("div.toolbar", state, tally, actions),
    trouble,
    gap,
    chart,
    waiting,
    list,
    later(earlier(search, signal)),
  ];
}
