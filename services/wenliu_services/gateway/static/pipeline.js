// The state of the whole system: each stage's rate and lag, and the documents that failed.

import { writeAction } from "./access.js";
import { call } from "./api.js";
import { diagram, serviceNames } from "./diagram.js";
import { h } from "./dom.js";
import { explained } from "./errors.js";
import { moment } from "./format.js";
import { banners } from "./health.js";
import { number, t } from "./i18n.js";
import { refreshing } from "./refresh.js";
import { amended } from "./route.js";
import { heading, note, panel, table, tile } from "./widgets.js";

const REFRESH_SECONDS = 1;
const SAMPLES = 60;
// A rate over a longer time than this, as after an outage, is not the current one.
const LONGEST_GAP_SECONDS = 15;
const FIRST_LETTERS = 20;

/** Status counts totals. This gives each service its latest rates, from one answer to the next. */
function rateKeeper() {
  let [before, then] = [{}, 0];
  return ({ services }) => {
    const now = performance.now() / 1000;
    const entries = services.map((service) => {
      const last = before[service.name] ?? { ...service, rates: Array(SAMPLES).fill(0) };
      // A replica that comes back brings its whole total with it.
      const isComparable = service.replicas === last.replicas && now - then < LONGEST_GAP_SECONDS;
      const rate = isComparable
        ? Math.max(service.documents - last.documents, 0) / (now - then)
        : 0;
      return [service.name, { ...service, rates: [...last.rates.slice(1), rate] }];
    });
    [before, then] = [Object.fromEntries(entries), now];
    return before;
  };
}

function stageTable(services) {
  const rows = services
    .filter((service) => service.stage)
    .map((stage) => [
      serviceNames()[stage.name],
      ...[Math.round(stage.rates.at(-1)), stage.lag, stage.documents, stage.replicas].map(number),
      stage.documents ? number(Math.round((1e6 * stage.seconds) / stage.documents)) : "–",
    ]);
  const [always, wide] = [(name) => [name, "figure"], (name) => [name, "figure", "wide"]];
  const heads = [
    t("Stage"),
    always(t("Documents a second")),
    always(t("Batches behind")),
    wide(t("Handled")),
    wide(t("Replicas")),
    wide(t("µs a document")),
  ];
  return panel(t("Stages"), table(heads, rows));
}

async function deadLetters(params, signal, refresh) {
  const limit = Number(params.get("letters")) || FIRST_LETTERS;
  const { dead_letters, total } = await call("list_dead_letters", { limit }, signal);
  const rows = dead_letters.map(({ id, stage, reason, time }) => [
    [id, note(explained(reason))],
    serviceNames()[stage] ?? stage,
    moment(time),
  ]);
  const retry = writeAction(t("Try them again"), () => call("retry_dead_letters").then(refresh), {
    "data-key": "retry",
  });
  return panel(
    t("Dead letters"),
    table([t("Document"), [t("Stage"), "short"], [t("Time"), "short", "wide"]], rows),
    h(
      "div.actions",
      retry,
      total > rows.length && [
        h("span.quiet", t("and {n} more", { n: total - rows.length })),
        h(
          "a.button",
          { href: amended({ letters: 4 * limit }), "data-key": "more" },
          t("Show more"),
        ),
      ],
    ),
  );
}

export default async function pipelinePage(params, signal) {
  const withRates = rateKeeper();
  const view = refreshing(REFRESH_SECONDS, signal, async (refresh) => {
    const status = await call("status", {}, signal);
    const services = withRates(status);
    // Without Redis the server knows nothing else, and its counts are 0.
    if (!status.services.length) return banners(status);
    const isCounted = status.ready || status.documents > 0;
    return [
      banners(status),
      h(
        "dl.tiles",
        tile(t("Documents in all"), isCounted ? number(status.documents) : "–"),
        tile(t("Documents a second"), number(Math.round(services.indexer.rates.at(-1)))),
        tile(t("Dead letters"), number(status.dead_letters)),
        tile(t("Redis memory"), `${number(status.redis_megabytes)} MB`),
      ),
      diagram(services, matchMedia("(max-width: 900px)").matches),
      status.dead_letters > 0 && (await deadLetters(params, signal, refresh)),
      stageTable(Object.values(services)),
    ];
  });
  return [heading(t("Pipeline"), t("The way of a document")), await view];
}
