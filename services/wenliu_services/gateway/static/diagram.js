// The services and the way that documents take between them: across a wide screen, down a narrow one.

import { sparkline } from "./charts.js";
import { svg } from "./dom.js";
import { t } from "./i18n.js";

const CHAIN = [
  "gateway",
  "segmenter",
  "tagger",
  "dedup",
  "spam",
  "classifier",
  "stories",
  "indexer",
  "alerts",
];
// The step of each service in the second lane.
const BESIDE = { frontier: 0, pagerank: 7, search: 8, insights: 9 };
const EDGES = [
  ...CHAIN.slice(1).map((name, step) => [CHAIN[step], name]),
  ["frontier", "segmenter"],
  ["indexer", "pagerank"],
  ["pagerank", "search"],
  ["indexer", "search"],
  ["search", "insights"],
];
const ACROSS = { width: 104, height: 92, step: 130, lane: 132 };
const DOWN = { width: 160, height: 92, step: 116, lane: 190 };

export const serviceNames = () => ({
  gateway: t("Gateway"),
  frontier: t("Crawler"),
  segmenter: t("Segmenter"),
  tagger: t("Tagger"),
  dedup: t("Dedup"),
  spam: t("Spam filter"),
  classifier: t("Classifier"),
  stories: t("Stories"),
  indexer: t("Indexer"),
  alerts: t("Alerts"),
  pagerank: "PageRank",
  search: t("Search"),
  insights: t("Insights"),
});

function node(name, service, { x, y }, { width, height }) {
  const state = !service
    ? "off"
    : !service.replicas
      ? "missing"
      : service.lag
        ? "behind"
        : "running";
  const line = (kind, down, text) => svg(`text.${kind}`, { x: 10, y: down }, text);
  const flows = service?.stage && service.replicas > 0;
  return svg(
    `g.node.${state}`,
    { transform: `translate(${x} ${y})`, "data-service": name },
    svg("rect", { width, height, rx: 8 }),
    line("name", 21, serviceNames()[name]),
    flows
      ? [
          line("rate", 43, t("{n}/s", { n: Math.round(service.rates.at(-1)) })),
          line("lag", 60, t("Lag {n}", { n: service.lag })),
          sparkline(service.rates, { x: 10, y: 66, width: width - 20, height: 18 }),
        ]
      : line("lag", 42, { off: t("Switched off"), missing: t("Missing") }[state] ?? t("Running")),
  );
}

/** `services` are those of Status by name, each with its latest `rates`. */
export function diagram(services, isNarrow) {
  const size = isNarrow ? DOWN : ACROSS;
  const { width, height } = size;
  const corner = (step, lane) =>
    isNarrow
      ? { x: lane * size.lane, y: step * size.step }
      : { x: step * size.step, y: lane * size.lane };
  const cornerOf = (name) =>
    name in BESIDE ? corner(BESIDE[name], 1) : corner(CHAIN.indexOf(name), 0);

  function edge([from, to]) {
    const [a, b] = [from, to].map(cornerOf);
    const isSideways = isNarrow ? a.y === b.y : a.x !== b.x;
    const [x1, y1, x2, y2] = isSideways
      ? [a.x + width, a.y + height / 2, b.x, b.y + height / 2]
      : [a.x + width / 2, a.y + height, b.x + width / 2, b.y];
    const bend = isSideways
      ? `${(x1 + x2) / 2},${y1} ${(x1 + x2) / 2},${y2}`
      : `${x1},${(y1 + y2) / 2} ${x2},${(y1 + y2) / 2}`;
    const head = isSideways ? "m-5,-4 l5,4 l-5,4" : "m-4,-5 l4,5 l4,-5";
    const isBusy = services[from] && services[to]?.rates.at(-1) > 0;
    return svg(
      isBusy ? "g.edge.busy" : "g.edge",
      svg("path", { d: `M${x1},${y1} L${bend} ${x2},${y2}` }),
      svg("path", { d: `M${x2},${y2} ${head}` }),
    );
  }

  const far = cornerOf("insights");
  return svg(
    "svg.diagram",
    {
      viewBox: `-1 -1 ${far.x + width + 2} ${far.y + height + 2}`,
      role: "img",
      "aria-label": t("The way of a document"),
    },
    EDGES.map(edge),
    Object.keys(serviceNames()).map((name) => node(name, services[name], cornerOf(name), size)),
  );
}
