// The state of the whole system: each stage's rate and lag, and the documents that failed.

import { call } from "./api.js";
import { diagram, serviceNames } from "./diagram.js";
import { h } from "./dom.js";
import { moment } from "./format.js";
import { number, t } from "./i18n.js";
import { action, heading, note, panel, refreshing, table } from "./widgets.js";

const REFRESH_SECONDS = 1;
const SAMPLES = 60;

/** Status counts totals. This gives each service its latest rates, from one answer to the next. */
function rateKeeper() {
  let [before, then] = [{}, 0];
  return ({ services }) => {
    const now = performance.now() / 1000;
    const entries = services.map((service) => {
      const last = before[service.name] ?? { ...service, rates: Array(SAMPLES).fill(0) };
      const rate = Math.max(service.documents - last.documents, 0) / (now - then);
      return [service.name, { ...service, rates: [...last.rates.slice(1), rate] }];
    });
    [before, then] = [Object.fromEntries(entries), now];
    return before;
  };
}

const tile = (name, figure) => h("div.panel.tile", h("dt", name), h("dd", figure));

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

async function deadLetters(signal, refresh) {
  const { dead_letters } = await call("list_dead_letters", { limit: 20 }, signal);
  const rows = dead_letters.map(({ id, stage, reason, time }) => [
    [id, note(reason)],
    serviceNames()[stage] ?? stage,
    moment(time),
  ]);
  const retry = action(t("Try them again"), () => call("retry_dead_letters").then(refresh), {
    "data-key": "retry",
  });
  return panel(
    t("Dead letters"),
    table([t("Document"), [t("Stage"), "short"], [t("Time"), "short", "wide"]], rows),
    h("div.actions", retry),
  );
}

export default async function pipelinePage(_, signal) {
  const withRates = rateKeeper();
  const view = refreshing(REFRESH_SECONDS, signal, async (refresh) => {
    const status = await call("status", {}, signal);
    const services = withRates(status);
    return [
      status.problems.map((problem) => h("p.problem", problem)),
      h(
        "dl.tiles",
        tile(t("Documents"), number(status.documents)),
        tile(t("Documents a second"), number(Math.round(services.indexer.rates.at(-1)))),
        tile(t("Dead letters"), number(status.dead_letters)),
        tile(t("Redis memory"), `${number(status.redis_megabytes)} MB`),
      ),
      diagram(services, matchMedia("(max-width: 900px)").matches),
      status.dead_letters > 0 && (await deadLetters(signal, refresh)),
      stageTable(Object.values(services)),
    ];
  });
  return [heading(t("Pipeline"), t("The way of a document")), await view];
}
