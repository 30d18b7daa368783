// The dialog that saves an alert or changes it.

import { call } from "./api.js";
import { ask } from "./dialogs.js";
import { h } from "./dom.js";
import { duration, timeZone } from "./format.js";
import { language, t } from "./i18n.js";
import { go, link } from "./route.js";
import { checkbox, field, note, select } from "./widgets.js";

const DIGESTS = [0, 600, 3600, 86400];
// What an address is taken for when no chat service was chosen.
const PLAIN_FORMATS = ["WEBHOOK", "EMAIL"];

export const formatNames = () => ({
  WEBHOOK: "Webhook",
  FEISHU: t("Feishu"),
  DINGTALK: t("DingTalk"),
  WECOM: t("WeCom"),
  SLACK: "Slack",
  EMAIL: t("E-mail"),
});

export const pace = (seconds) =>
  seconds ? t("A digest every {period}", { period: duration(seconds) }) : t("Each match at once");

const queryFields = ({ query, filter }) => [
  field(
    t("Query"),
    h("input", { name: "query", value: query, placeholder: t("Every document") }),
    t("Documents that arrive from now on are matched."),
  ),
  filter && field(t("Filter"), h("input", { name: "filter", value: filter })),
];

function deliveryFields({ destination, digest_seconds: digest = 0 }) {
  const formats = [["FORMAT_UNSPECIFIED", t("By the address")], ...Object.entries(formatNames())];
  const paces = [...new Set([...DIGESTS, digest])].map((seconds) => [seconds, pace(seconds)]);
  const hint = destination
    ? t("If empty, it stays at {origin}.", { origin: destination.url })
    : t(
        "A Feishu, DingTalk, WeCom or Slack robot, your own webhook, or e-mail addresses. If empty, matches are only kept.",
      );
  return [
    field(
      t("Send to"),
      h("input", {
        name: "url",
        placeholder: "https://",
        autocomplete: "off",
        spellcheck: "false",
      }),
      hint,
    ),
    h(
      "div.pair",
      field(t("Format"), select({ name: "format" }, formats, destination?.format)),
      field(t("Pace"), select({ name: "digest" }, paces, digest)),
    ),
    field(
      t("Signing secret"),
      h("input", { name: "secret", type: "password", autocomplete: "new-password" }),
      t("Optional. A webhook without one is given one."),
    ),
  ];
}

function reportFields({ surge, briefing, time_zone }) {
  const input = (name, attributes) => h("input", { name, required: true, ...attributes });
  return [
    h(
      "div.option",
      checkbox(t("Send surges, in place of each match"), {
        name: "surge",
        checked: Boolean(surge),
      }),
      h(
        "div.pair",
        field(
          t("Times the usual count"),
          input("ratio", { type: "number", step: "any", value: surge?.ratio || 3 }),
        ),
        field(
          t("Fewest documents"),
          input("fewest", { type: "number", min: 1, value: surge?.min_documents || 5 }),
        ),
      ),
    ),
    h(
      "div.option",
      checkbox(t("Send a daily briefing, in place of each match"), {
        name: "briefing",
        checked: Boolean(briefing),
      }),
      h(
        "div.pair",
        field(
          t("Time"),
          input("time", { type: "time", value: briefing?.time || "08:30" }),
          time_zone || timeZone,
        ),
      ),
    ),
  ];
}

function destinationOf({ url, format, secret, silent }, stored) {
  if (silent) return {};
  const address = url.trim().replace(
    /^[^:/]+@[^:/]+$/,
    (list) =>
      `mailto:${list
        .split(/[\s,;，；、]+/)
        .filter(Boolean)
        .join(",")}`,
  );
  if (secret && !address && !stored) throw new Error(t("A secret goes with an address."));
  const isUnchanged = format === stored?.format;
  if (!address)
    return stored && (secret || !isUnchanged) && (secret || format !== "FORMAT_UNSPECIFIED")
      ? { format, secret }
      : null;
  return {
    url: address,
    secret,
    format: isUnchanged && PLAIN_FORMATS.includes(format) ? null : format,
  };
}

const settingsOf = (form, alert) => ({
  destination: destinationOf(form, alert.destination),
  digest_seconds: Number(form.digest),
  surge: form.surge && { ratio: Number(form.ratio), min_documents: Number(form.fewest) },
  briefing: form.briefing && { time: form.time, language: alert.briefing?.language || language },
});

async function save(title, fields, submit) {
  let saved;
  await ask(title, fields, t("Save"), async (form) => (saved = await submit(form)));
  if (!saved) return;
  if (saved.secret)
    await ask(
      t("Signing secret"),
      [note(t("Copy it now: it is not shown again.")), h("code.secret", saved.secret)],
      t("Done"),
    );
  go(link("alerts", { id: saved.alert.id }));
}

export function addAlert(search = {}) {
  const name = field(
    t("Name"),
    h("input", { name: "name", maxlength: 200, placeholder: t("Optional") }),
  );
  return save(
    t("New alert"),
    [queryFields(search), name, deliveryFields({}), reportFields({})],
    (form) =>
      call("add_alert", {
        name: form.name,
        query: form.query,
        filter: form.filter,
        match: search.match,
        ...settingsOf(form, {}),
      }),
  );
}

export function editAlert(alert) {
  const silent =
    alert.destination && checkbox(t("Send nothing, and only keep the matches"), { name: "silent" });
  return save(
    alert.name,
    [queryFields(alert), deliveryFields(alert), reportFields(alert), silent],
    (form) =>
      call("update_alert", {
        alert: alert.id,
        ...((form.query !== alert.query || (form.filter ?? "") !== alert.filter) && {
          query: form.query,
          filter: form.filter,
          match: alert.match,
        }),
        ...settingsOf(form, alert),
        remove_surge: !form.surge,
        remove_briefing: !form.briefing,
        // The form has named the reader's zone for an alert that has none.
        time_zone: form.briefing && !alert.time_zone ? timeZone : null,
      }),
  );
}
