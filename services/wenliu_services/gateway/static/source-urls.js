// The addresses that a source has met, and what became of each.

import { call } from "./api.js";
import { h, webLink } from "./dom.js";
import { explained } from "./errors.js";
import { number, t } from "./i18n.js";
import { pager, pageToken } from "./paging.js";
import { amended, documentLink } from "./route.js";
import { note, panel, table } from "./widgets.js";

/** The server may give an empty page that is not the last. */
async function pageOfUrls(request, signal) {
  const answer = await call("list_source_urls", request, signal);
  if (answer.urls.length || !answer.next_page_token) return answer;
  return pageOfUrls({ ...request, page_token: answer.next_page_token }, signal);
}

export async function sourceUrls(params, signal) {
  const states = {
    URL_FETCHED: t("Fetched"),
    URL_QUEUED: t("Queued"),
    URL_FAILED: t("Failed"),
    URL_GONE: t("Gone"),
    URL_SKIPPED: t("Skipped"),
    URL_REDIRECTED: t("Redirected"),
  };
  const request = {
    id: params.get("id"),
    state: params.get("state"),
    page_token: pageToken(params),
  };
  const answer = await pageOfUrls(request, signal);
  const tab = ([state, name]) =>
    h(
      "a.chip",
      {
        href: amended({ state }),
        "data-key": name,
        "aria-current": state === (request.state ?? "") && "true",
      },
      name,
    );
  const rows = answer.urls.map((one) => [
    [
      one.document_id
        ? h("a", { href: documentLink(one.document_id), "data-key": one.url }, one.url)
        : webLink(one.url),
      one.reason && note(explained(one.reason)),
    ],
    states[one.state],
    number(one.depth),
  ]);
  return panel(
    t("Addresses"),
    h("div.chips", [["", t("All")], ...Object.entries(states)].map(tab)),
    rows.length
      ? table([t("Address"), [t("State"), "short"], [t("Depth"), "figure", "wide"]], rows)
      : note(t("None here.")),
    pager(params, answer.next_page_token),
  );
}
