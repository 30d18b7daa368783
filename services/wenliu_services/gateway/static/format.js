// Times, shares and lengths of time, in the reader's language and time zone.

import { h } from "./dom.js";
import { locale, t } from "./i18n.js";

const UNITS = Object.entries({ day: 86400, hour: 3600, minute: 60, second: 1 });
const DAY = { year: "numeric", month: "short", day: "numeric" };
const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const BUCKETS = {
  INTERVAL_HOUR: { month: "short", day: "numeric", ...CLOCK },
  INTERVAL_MONTH: { year: "numeric", month: "short" },
  INTERVAL_YEAR: { year: "numeric" },
};
// In months and days.
const BUCKET_LENGTHS = {
  INTERVAL_DAY: [0, 1],
  INTERVAL_WEEK: [0, 7],
  INTERVAL_MONTH: [1, 0],
  INTERVAL_YEAR: [12, 0],
  INTERVAL_DECADE: [120, 0],
};

const days = new Intl.DateTimeFormat(locale, DAY);
const moments = new Intl.DateTimeFormat(locale, { ...DAY, ...CLOCK });
const distances = new Intl.RelativeTimeFormat(locale, { numeric: "auto", style: "short" });
const shares = new Intl.NumberFormat(locale, { style: "percent", maximumFractionDigits: 0 });

// A browser that cannot name its zone still knows the offset.
const namedZone = days.resolvedOptions().timeZone;
export const timeZone =
  namedZone && namedZone !== "Etc/Unknown"
    ? namedZone
    : new Date().toTimeString().replace(/.*GMT(...)(..).*/, "$1:$2");

export const percent = (share) => shares.format(share);

export const moment = (time) =>
  time && h("time", { datetime: time }, moments.format(new Date(time)));

/** As in "5 min. ago", for a view that is drawn again and again. */
export function distance(time) {
  const seconds = (new Date(time) - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? UNITS.at(-1);
  return distances.format(Math.round(seconds / size), unit);
}

/** To follow "every", as in "10 minutes" or "hour". */
export function duration(seconds) {
  const [unit, size] = UNITS.find(([, size]) => seconds % size === 0) ?? UNITS.at(-1);
  const lengths = new Intl.NumberFormat(locale, { style: "unit", unit, unitDisplay: "long" });
  return lengths.format(seconds / size).replace(/^1\s?(?=\p{L})/u, "");
}

export function bucketName(start, interval) {
  const name = new Date(start).toLocaleString(locale, BUCKETS[interval] ?? DAY);
  if (interval === "INTERVAL_DECADE") return t("{year}s", { year: start.slice(0, 4) });
  return interval === "INTERVAL_WEEK" ? t("Week of {day}", { day: name }) : name;
}

export function bucketEnd(start, interval) {
  const end = new Date(start);
  if (interval === "INTERVAL_HOUR") return new Date(end.getTime() + 3600_000);
  const [months, dates] = BUCKET_LENGTHS[interval];
  end.setMonth(end.getMonth() + months, end.getDate() + dates);
  return end;
}

export const isMidnight = (time) => time.toTimeString().startsWith("00:00:00");

/** As in 2024-03-05. */
export const dayText = (time) =>
  new Date(time - 60_000 * time.getTimezoneOffset()).toISOString().slice(0, 10);

/** A moment, or the time from it until just before `end`. Whole days are named without a clock. */
export function rangeName(start, end = undefined) {
  if (!end) return (isMidnight(start) ? days : moments).format(start);
  return isMidnight(start) && isMidnight(end)
    ? days.formatRange(start, end - 1)
    : moments.formatRange(start, end);
}
