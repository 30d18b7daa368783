// The period that a page covers. The URL's `after` and `before` are read as in a query.

import { ask } from "./dialogs.js";
import { h } from "./dom.js";
import { dayText, isMidnight, rangeName } from "./format.js";
import { t } from "./i18n.js";
import { amended, clause, go } from "./route.js";
import { field, select } from "./widgets.js";

const UNIT_SECONDS = { s: 1, m: 60, h: 3600, d: 86400, w: 7 * 86400 };

const quickRanges = () => ({
  today: t("Today"),
  "24h": t("Last 24 hours"),
  "7d": t("Last 7 days"),
  "30d": t("Last 30 days"),
});

export const periodOf = (params) => ({ after: params.get("after"), before: params.get("before") });

export const periodClauses = (params) =>
  Object.entries(periodOf(params))
    .filter(([, time]) => time)
    .map(([end, time]) => clause(end, time));

/** Null for an open end, and for one that only the server can read. */
function instantOf(text) {
  const [, count, unit] = text?.match(/^(\d+)([smhdw])$/) ?? [];
  if (unit) return new Date(Date.now() - 1000 * count * UNIT_SECONDS[unit]);
  if (text === "today") return instantOf(dayText(new Date()));
  // Date takes a day with no time to be in UTC.
  const time = new Date(/^\d{4}(-\d\d){0,2}$/.test(text) ? `${text}T00:00` : (text ?? NaN));
  return isNaN(time) ? null : time;
}

const inUrl = (time) => time.toISOString().replace(".000", "");

/** The part of a bar that lies in the page's period. A bar at either edge may reach beyond it. */
export function narrowed(params, start, end, { isFirst, isLast }) {
  const own = periodOf(params);
  const [after, before] = [own.after, own.before].map(instantOf);
  return {
    after: isFirst && own.after && !(after && after < start) ? own.after : inUrl(start),
    before: isLast && own.before && !(before && before > end) ? own.before : inUrl(end),
  };
}

export function periodName({ after, before }) {
  const [start, end] = [after, before].map(instantOf);
  if (start && end && start < end) return rangeName(start, end);
  return [
    after && t("From {time}", { time: start ? rangeName(start) : after }),
    before && t("Before {time}", { time: end ? rangeName(end) : before }),
  ]
    .filter(Boolean)
    .join(" ");
}

function endFields(name, label, time, isEnd) {
  const isWholeDay = time && isMidnight(time);
  const day = time && dayText(isEnd && isWholeDay ? new Date(time - 1) : time);
  const clock = time && !isWholeDay && time.toTimeString().slice(0, 5);
  return h(
    "div.pair",
    field(label, h("input", { name, type: "date", value: day, max: "9998-12-31" })),
    field(t("Time (optional)"), h("input", { name: `${name}Clock`, type: "time", value: clock })),
  );
}

function pickDates(period) {
  const fields = [
    endFields("first", t("First day"), instantOf(period.after), false),
    endFields("last", t("Last day"), instantOf(period.before), true),
  ];
  return ask(t("Period"), fields, t("Apply"), ({ first, firstClock, last, lastClock }) => {
    const after = first && new Date(`${first}T${firstClock || "00:00"}`);
    const before = last && new Date(`${last}T${lastClock || "24:00"}`);
    if (after && before && after >= before) throw new Error(t("The period ends before it starts."));
    go(amended({ after: after && inUrl(after), before: before && inUrl(before) }));
  });
}

/** `unset` says what the page covers when no period is chosen. */
export function periodPicker(params, unset = t("Any time")) {
  const period = periodOf(params);
  const isQuick = !period.before && (!period.after || Object.hasOwn(quickRanges(), period.after));
  const chosen = isQuick ? (period.after ?? "") : "own";
  const options = [
    ["", unset],
    ...Object.entries(quickRanges()),
    ...(isQuick ? [] : [["own", periodName(period)]]),
    ["pick", t("Pick dates…")],
  ];
  function onchange({ target }) {
    if (target.value !== "pick") return go(amended({ after: target.value, before: "" }));
    target.value = chosen;
    pickDates(period);
  }
  return select(
    { "aria-label": t("Period"), "data-key": "period", class: chosen && "chosen", onchange },
    options,
    chosen,
  );
}
