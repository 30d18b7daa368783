// Charts. They are laid out in percentages, so that they fit any width with no redrawing.

import { h, svg, swap } from "./dom.js";
import { bucketEnd, bucketName } from "./format.js";
import { number, sentimentName, t } from "./i18n.js";

const PLOT_HEIGHT = 72;
// So that two or three buckets do not become slabs.
const FEWEST_SLOTS = 8;

const share = (part) => `${(100 * part).toFixed(3)}%`;

function roundUp(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return [1, 2, 3, 4, 5, 6, 8, 10].map((step) => step * power).find((top) => top >= most);
}

/** The arrow keys move among the bars, which are one stop for Tab. */
function onkeydown(event) {
  const step = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" }[event.key];
  let bar = step && event.target[step];
  // An empty bar is no link.
  while (bar && !bar.matches("a")) bar = bar[step];
  bar?.focus();
}

const sum = (parts) => parts.reduce((total, { count }) => total + count, 0);

/** The parts of a bar, from counts by sentiment. */
export const sentimentParts = (counts) =>
  ["negative", "neutral", "positive"].map((tone) => ({
    label: sentimentName(tone),
    tone,
    count: counts[tone] ?? 0,
  }));

/** Each of `parts` with the sum of those before it. */
const stacked = (parts) =>
  parts
    .map((part, place) => ({ ...part, below: sum(parts.slice(0, place)) }))
    .filter(({ count }) => count);

/** Each item has a `label`, a `count`, and perhaps an `href` and `parts` to stack. */
export function barChart(title, items) {
  const top = roundUp(
    Math.max(...items.map(({ count, parts = [] }) => Math.max(count, sum(parts)))),
  );
  const slots = Math.max(items.length, FEWEST_SLOTS);
  const left = (place) => (place + (slots - items.length) / 2) / slots;
  const firstLink = items.findIndex(({ href }) => href);
  const readout = h("span.readout");

  const bars = items.map(({ label, count, href, parts = [] }, place) => {
    const whole = Math.max(count, sum(parts));
    const unit = whole && Math.max(PLOT_HEIGHT / top, 1.5 / whole);
    const block = ({ tone, count, below }) =>
      svg(`rect.value.${tone}`, {
        x: share(left(place + 0.12)),
        width: share(0.76 / slots),
        y: PLOT_HEIGHT - unit * (below + count),
        height: unit * count,
      });
    const said = `${label} · ${t("{n} document|{n} documents", { n: count })}`;
    const show = () =>
      (readout.textContent = [
        said,
        ...stacked(parts).map((part) => `${part.label} ${number(part.count)}`),
      ].join(" · "));
    const asLink = href && {
      href,
      "aria-label": said,
      tabindex: place === firstLink ? 0 : -1,
      onfocus: show,
    };
    return svg(
      href ? "a.bar" : "g.bar",
      { onpointerenter: show, ...asLink },
      svg("rect.slot", { x: share(left(place)), width: share(1 / slots), height: PLOT_HEIGHT }),
      stacked([...parts, { tone: "accent", count: whole - sum(parts) }]).map(block),
    );
  });

  const last = items.length - 1;
  const ticks = items.length < FEWEST_SLOTS ? [0, last] : [0, Math.round(last / 2), last];
  const labels = [...new Set(last < 4 ? [0] : ticks)].map((place) => {
    const [anchor, offset] =
      last < 4 || place % last ? ["middle", 0.5] : place ? ["end", 1] : ["start", 0];
    return svg(
      "text",
      { x: share(left(place + offset)), y: PLOT_HEIGHT + 17, "text-anchor": anchor },
      items[place].label,
    );
  });
  const rule = (part) =>
    svg("line.rule", { x2: "100%", y1: PLOT_HEIGHT * part, y2: PLOT_HEIGHT * part });
  const scale = [top, 0].map((count) =>
    svg(
      "text",
      { x: -8, y: PLOT_HEIGHT * (1 - count / top) + 4, "text-anchor": "end" },
      number(count),
    ),
  );
  const legend =
    items.some(({ parts = [] }) => sum(parts)) &&
    items[0].parts.map(({ label, tone }) => h(`span.key.${tone}`, label));
  const onpointerleave = () => swap(readout, legend);
  onpointerleave();
  return h(
    "figure.chart",
    h("figcaption", h("h2", title), readout),
    svg(
      "svg",
      { height: PLOT_HEIGHT + 22, role: "group", "aria-label": title, onkeydown, onpointerleave },
      [0, 0.5, 1].map(rule),
      scale,
      svg("g", bars),
      labels,
    ),
  );
}

/** A search's histogram. `linkTo(start, end, edges)` gives a bar's link, and `partsOf(place)` its parts. */
export function timeline(buckets, interval, linkTo, partsOf = undefined) {
  const items = buckets.map(({ start, count }, place) => {
    const next = buckets[place + 1];
    const end = next ? new Date(next.start) : bucketEnd(start, interval);
    return {
      label: bucketName(start, interval),
      count,
      href: count > 0 && linkTo(new Date(start), end, { isFirst: !place, isLast: !next }),
      parts: partsOf?.(place),
    };
  });
  return items.length > 0 && barChart(t("Timeline"), items);
}

export function sparkline(counts, frame = {}) {
  const top = Math.max(...counts) || 1;
  const values = counts.length === 1 ? [0, ...counts, 0] : counts;
  const points = values.map(
    (count, place) => `${(100 * place) / (values.length - 1)},${29 - (27 * count) / top}`,
  );
  return svg(
    "svg.sparkline",
    { viewBox: "0 0 100 30", preserveAspectRatio: "none", "aria-hidden": "true", ...frame },
    svg("polygon", { points: `0,30 ${points.join(" ")} 100,30` }),
    svg("polyline", { points: points.join(" ") }),
  );
}

/** A thin bar, filled to `part` of its length. */
export const meter = (part, tone = "accent") =>
  svg(
    `svg.meter.${tone}`,
    { "aria-hidden": "true" },
    svg("rect.track", { width: "100%" }),
    svg("rect", { width: share(part) }),
  );

export const stackedMeter = (parts) =>
  svg(
    "svg.meter",
    {
      role: "img",
      "aria-label": parts.map(({ label, count }) => `${label} ${number(count)}`).join(t(", ")),
    },
    stacked(parts).map(({ tone, count, below }) =>
      svg(`rect.${tone}`, { x: share(below / sum(parts)), width: share(count / sum(parts)) }),
    ),
  );

/** Rows of a `label`, a `figure` and a bar for its `part`. One with an `href` is a link. */
export const ranking = (rows) =>
  h(
    "div.ranking",
    rows.map(({ label, figure, part, tone, ...attributes }) =>
      h(
        attributes.href ? "a" : "div",
        attributes,
        h("span", label),
        h("span.figure", figure),
        meter(part, tone),
      ),
    ),
  );

/** A facet's values, the most frequent first. `more(value)` adds to each row. */
export const counted = (values, more) =>
  ranking(
    values.map(({ value, count }) => ({
      label: value,
      figure: number(count),
      part: count / values[0].count,
      ...more(value),
    })),
  );
