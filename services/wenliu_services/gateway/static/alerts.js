// The saved alerts, their deliveries and their latest matches.

import { readOnlyNotice, writeAction } from "./access.js";
import { addAlert, editAlert, formatNames, pace } from "./alert-form.js";
import { call } from "./api.js";
import { ask, toast } from "./dialogs.js";
import { h } from "./dom.js";
import { explained } from "./errors.js";
import { distance } from "./format.js";
import { hitList } from "./hits.js";
import { t } from "./i18n.js";
import { pager, pageToken } from "./paging.js";
import { periodName } from "./period.js";
import { refreshing } from "./refresh.js";
import { go, link } from "./route.js";
import { badge, empty, facts, heading, note } from "./widgets.js";

const REFRESH_SECONDS = 2;
const MATCHES_A_PAGE = 20;

function state({ paused, destination, health }) {
  if (!destination) return badge(t("Kept here"));
  if (paused) return badge(t("Paused"), "warn");
  return health.failures || health.refused
    ? badge(t("Failing"), "bad")
    : badge(formatNames()[destination.format], "good");
}

function trouble({ failures, refused, last_error, next_attempt_time }) {
  return (
    (failures || refused) > 0 &&
    h(
      "div.problem",
      h("p", explained(last_error)),
      facts(
        failures > 0 && t("{n} failed attempt|{n} failed attempts", { n: failures }),
        next_attempt_time && t("Next attempt {when}", { when: distance(next_attempt_time) }),
        refused > 0 && t("{n} message set aside|{n} messages set aside", { n: refused }),
      ),
    )
  );
}

function buttons(alert, refresh) {
  const { id, destination, paused, health } = alert;
  const button = (key, label, work) => writeAction(label, work, { "data-key": `${key} ${id}` });
  const update = (changes) => () => call("update_alert", { alert: id, ...changes }).then(refresh);
  const test = () =>
    call("test_alert", { alert: id }).then(() => toast(t("The test message was taken.")));
  const remove = () =>
    ask(
      t("Remove this alert?"),
      [h("p", alert.name), note(t("Its matches and its unsent messages go with it."))],
      t("Remove"),
      () => call("remove_alert", { alert: id }).then(() => go(link("alerts"))),
    );
  return h(
    "div.actions",
    (health.failures || health.refused) > 0 &&
      button("retry", t("Try now"), update({ retry: true })),
    destination && [
      button("test", t("Test"), test),
      button("pause", paused ? t("Resume") : t("Pause"), update({ paused: !paused })),
    ],
    button("edit", t("Edit"), () => editAlert(alert)),
    button("remove", t("Remove"), remove),
  );
}

const searchLink = ({ query, filter, match }, period = {}) =>
  link("search", {
    q: query,
    f: filter,
    any: match === "MATCH_ANY" && "1",
    sort: "newest",
    ...period,
  });

function reports(alert) {
  const { surge, briefing, last_surge: last, next_briefing_time: next } = alert;
  return (
    (surge || briefing) && [
      facts(
        surge && t("Surges of {n} times the usual", { n: surge.ratio || 3 }),
        briefing &&
          t("A briefing at {time}", { time: `${briefing.time} ${alert.time_zone}`.trim() }),
        next && t("Next due {when}", { when: distance(next) }),
      ),
      last &&
        h(
          "a.notice",
          {
            href: searchLink(alert, { after: last.after, before: last.before }),
            "data-key": `surge ${alert.id}`,
          },
          t("Last surge, {period}: {n} documents, against a usual {usual}", {
            period: periodName(last),
            n: last.documents,
            usual: last.usual,
          }),
        ),
    ]
  );
}

function alertItem(alert, refresh) {
  const { id, name, query, filter, destination, health } = alert;
  return h(
    "li.row",
    h(
      "div",
      h("h3", h("a", { href: link("alerts", { id }), "data-key": id }, name), state(alert)),
      facts(
        h(
          "a",
          { href: searchLink(alert), "data-key": `search ${id}` },
          h("code", `${query} ${filter}`.trim() || "*"),
        ),
        t("{n} match|{n} matches", { n: alert.matches }),
        alert.last_match_time && t("Last {when}", { when: distance(alert.last_match_time) }),
      ),
      destination &&
        facts(
          destination.url,
          !alert.surge && !alert.briefing && pace(alert.digest_seconds),
          t("{n} sent", { n: health.sent }),
          alert.waiting > 0 && t("{n} waiting", { n: alert.waiting }),
        ),
      reports(alert),
      health.warning && h("p.notice", explained(health.warning)),
      trouble(health),
    ),
    buttons(alert, refresh),
  );
}

async function allAlerts(params, signal, refresh) {
  const { alerts, next_page_token } = await call(
    "list_alerts",
    { page_token: pageToken(params) },
    signal,
  );
  if (!alerts.length)
    return empty(
      t("No alerts yet"),
      note(t("Save a query, and each new document that matches is sent to your chat or webhook.")),
    );
  return [
    h(
      "ul.rows",
      alerts.map((alert) => alertItem(alert, refresh)),
    ),
    pager(params, next_page_token),
  ];
}

async function oneAlert(params, signal, refresh) {
  const request = { alert: params.get("id") };
  const [{ alert }, { matches, next_page_token }] = await Promise.all([
    call("get_alert", request, signal),
    call(
      "list_alert_matches",
      { ...request, limit: MATCHES_A_PAGE, page_token: pageToken(params) },
      signal,
    ),
  ]);
  return [
    h("ul.rows", alertItem(alert, refresh)),
    h("h2.divider", t("Latest matches")),
    hitList(
      matches.map((match) => match.hit),
      { query: alert.query, match: alert.match },
    ) || note(t("None yet. Only documents that arrive after it was saved can match.")),
    pager(params, next_page_token),
  ];
}

export default async function alertsPage(params, signal) {
  const view = params.has("id") ? oneAlert : allAlerts;
  return [
    heading(
      t("Alerts"),
      t("Saved queries, matched against each new document."),
      writeAction(t("New alert"), () => addAlert(), { class: "primary" }),
    ),
    readOnlyNotice(),
    await refreshing(REFRESH_SECONDS, signal, (refresh) => view(params, signal, refresh)),
  ];
}
