// Times, shares and lengths of time, in the reader's language.

import { h } from "./dom.js";
import { locale } from "./i18n.js";

const UNITS = Object.entries({ day: 86400, hour: 3600, minute: 60, second: 1 });
const DAY = { year: "numeric", month: "short", day: "numeric" };
const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const BUCKETS = {
  INTERVAL_HOUR: { month: "short", day: "numeric", ...CLOCK },
  INTERVAL_MONTH: { year: "numeric", month: "short" },
  INTERVAL_YEAR: { year: "numeric" },
};

const moments = new Intl.DateTimeFormat(locale, { ...DAY, ...CLOCK });
const distances = new Intl.RelativeTimeFormat(locale, { numeric: "auto", style: "short" });
const shares = new Intl.NumberFormat(locale, { style: "percent", maximumFractionDigits: 0 });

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

/** By the server's clock, whose days the buckets are. */
export function bucketName(start, interval) {
  const options = { ...(BUCKETS[interval] ?? DAY), timeZone: "UTC" };
  return new Date(`${start.slice(0, 19)}Z`).toLocaleString(locale, options);
}
