// The dialogs that save an alert and change where it is sent.

import { call } from "./api.js";
import { ask } from "./dialogs.js";
import { h } from "./dom.js";
import { duration } from "./format.js";
import { t } from "./i18n.js";
import { go, link } from "./route.js";
import { checkbox, field, note, select } from "./widgets.js";

const DIGESTS = [0, 600, 3600, 86400];

export const formatNames = () => ({
  WEBHOOK: "Webhook",
  FEISHU: t("Feishu"),
  DINGTALK: t("DingTalk"),
  WECOM: t("WeCom"),
  SLACK: "Slack",
});

export const pace = (seconds) =>
  seconds ? t("A digest every {period}", { period: duration(seconds) }) : t("Each match at once");

function deliveryFields(hint, digest = 0) {
  const formats = [["FORMAT_UNSPECIFIED", t("By the address")], ...Object.entries(formatNames())];
  const paces = [...new Set([...DIGESTS, digest])].map((seconds) => [seconds, pace(seconds)]);
  return [
    field(
      t("Send to"),
      h("input", { name: "url", type: "url", placeholder: "https://", autocomplete: "off" }),
      hint,
    ),
    h(
      "div.pair",
      field(t("Format"), select({ name: "format" }, formats)),
      field(t("Pace"), select({ name: "digest" }, paces, digest)),
    ),
    field(
      t("Signing secret"),
      h("input", { name: "secret", type: "password", autocomplete: "new-password" }),
      t("Optional. A webhook without one is given one."),
    ),
  ];
}

function delivery({ url, format, secret, digest }) {
  if (secret && !url) throw new Error(t("A secret goes with an address."));
  return { destination: url ? { url, format, secret } : null, digest_seconds: Number(digest) };
}

async function showSaved({ alert, secret }) {
  if (secret)
    await ask(
      t("Signing secret"),
      [note(t("Copy it now: it is not shown again.")), h("code.secret", secret)],
      t("Done"),
    );
  go(link("alerts", { id: alert.id }));
}

export async function addAlert({ query = "", match, filter = "" } = {}) {
  let saved;
  const fields = [
    field(
      t("Query"),
      h("input", { name: "query", value: query, required: !filter }),
      t("Documents that arrive from now on are matched."),
    ),
    filter && field(t("Filter"), h("input", { name: "filter", value: filter })),
    field(t("Name"), h("input", { name: "name", maxlength: 200, placeholder: t("Optional") })),
    deliveryFields(
      t(
        "A Feishu, DingTalk, WeCom or Slack robot, or your own webhook. If empty, matches are only kept.",
      ),
    ),
  ];
  await ask(t("New alert"), fields, t("Save"), async (form) => {
    saved = await call("add_alert", {
      name: form.name,
      query: form.query,
      filter: form.filter,
      match,
      ...delivery(form),
    });
  });
  if (saved) await showSaved(saved);
}

export async function editAlert(alert) {
  let saved;
  const fields = [
    deliveryFields(
      alert.destination && t("If empty, it stays at {origin}.", { origin: alert.destination.url }),
      alert.digest_seconds,
    ),
    alert.destination && checkbox(t("Send nothing, and only keep the matches"), { name: "silent" }),
  ];
  await ask(alert.name, fields, t("Save"), async (form) => {
    saved = await call("update_alert", {
      alert: alert.id,
      ...delivery(form),
      ...(form.silent && { destination: {} }),
    });
  });
  if (saved) await showSaved(saved);
}
