// What Status says is wrong: as a dot in the navigation, and as one banner.

import { call } from "./api.js";
import { serviceNames } from "./diagram.js";
import { h } from "./dom.js";
import { explained } from "./errors.js";
import { t } from "./i18n.js";
import { refreshing } from "./refresh.js";
import { link } from "./route.js";

const STATUS_SECONDS = 3;

/** A process hosts many services, and each of those that goes missing is a problem of its own. */
function problemsOf({ problems, services }) {
  const missing = services
    .filter((service) => !service.replicas)
    .map(({ name }) => serviceNames()[name] ?? name);
  const others = problems.filter((problem) => !/^the \w+ service is missing$/.test(problem));
  return [
    ...(missing.length ? [t("Not running: {names}", { names: missing.join(t(", ")) })] : []),
    ...[...new Set(others)].map((problem) => explained(problem)),
  ];
}

export function banners(status) {
  const banner = (kind, lines) =>
    lines.length > 0 &&
    h(
      kind,
      lines.map((line) => h("p", line)),
    );
  return [
    banner("div.problem", problemsOf(status)),
    banner(
      "div.notice",
      status.warnings.map((warning) => explained(warning)),
    ),
  ];
}

const dot = (tone, text, title) =>
  h(`a.health.${tone}`, { href: link("pipeline"), title, "data-key": "health" }, text);

async function currentDot() {
  const status = await call("status").catch((error) => error);
  // Without a token that may read it, the state is unknown.
  if (["UNAUTHENTICATED", "PERMISSION_DENIED"].includes(status.status)) return null;
  if (status instanceof Error) return dot("bad", t("No connection"), status.message);
  if (!status.ready) return dot("bad", t("Needs attention"), problemsOf(status).join("\n"));
  if (status.dead_letters)
    return dot("warn", t("{n} dead letter|{n} dead letters", { n: status.dead_letters }));
  if (status.warnings.length)
    return dot("warn", t("{n} warning|{n} warnings", { n: status.warnings.length }));
  return dot("good", t("{n} document|{n} documents", { n: status.documents }));
}

export const healthDot = () =>
  refreshing(STATUS_SECONDS, new AbortController().signal, currentDot, () =>
    dot("bad", t("No answer")),
  );
