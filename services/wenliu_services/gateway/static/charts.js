// Charts. They are laid out in percentages, so that they fit any width with no redrawing.

import { h, svg } from "./dom.js";
import { bucketName } from "./format.js";
import { number, t } from "./i18n.js";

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
  if (step) event.target[step]?.focus();
}

/** Each item has a `label`, a `count` and perhaps an `href`. */
export function barChart(title, items) {
  const top = roundUp(Math.max(...items.map((item) => item.count)));
  const slots = Math.max(items.length, FEWEST_SLOTS);
  const left = (place) => (place + (slots - items.length) / 2) / slots;
  const readout = h("span.readout");

  const bars = items.map(({ label, count, href }, place) => {
    const height = count && Math.max((PLOT_HEIGHT * count) / top, 1.5);
    const said = `${label} · ${t("{n} document|{n} documents", { n: count })}`;
    const show = () => (readout.textContent = said);
    const asLink = href && { href, "aria-label": said, tabindex: place ? -1 : 0, onfocus: show };
    return svg(
      href ? "a.bar" : "g.bar",
      { onpointerenter: show, ...asLink },
      svg("rect.slot", { x: share(left(place)), width: share(1 / slots), height: PLOT_HEIGHT }),
      svg("rect.value", {
        x: share(left(place + 0.12)),
        width: share(0.76 / slots),
        y: PLOT_HEIGHT - height,
        height,
        rx: 1.5,
      }),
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
  const onpointerleave = () => (readout.textContent = "");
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

/** A search's histogram. `linkTo(start, end)` makes each bar a link; the last bar has no end. */
export function timeline(buckets, interval, linkTo) {
  const items = buckets.map(({ start, count }, place) => ({
    label: bucketName(start, interval),
    count,
    href: linkTo?.(start, buckets[place + 1]?.start),
  }));
  return items.length > 0 && barChart(t("Timeline"), items);
}

export function sparkline(counts, frame = {}) {
  const top = Math.max(...counts, 1);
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

/** Rows of a `label`, a `figure` and a bar for its `part`. One with an `href` is a link. */
export const ranking = (rows) =>
  h(
    "div.ranking",
    rows.map(({ label, figure, part, ...attributes }) =>
      h(
        attributes.href ? "a" : "div",
        attributes,
        h("span", label),
        h("span.figure", figure),
        meter(part),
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
