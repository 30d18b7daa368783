// The sites and feeds that are crawled, and their health.

import { call } from "./api.js";
import { ask } from "./dialogs.js";
import { h, webLink } from "./dom.js";
import { distance, duration } from "./format.js";
import { number, t } from "./i18n.js";
import { amended, documentLink, link, redraw } from "./route.js";
import {
  action,
  badge,
  checkbox,
  empty,
  facts,
  field,
  heading,
  note,
  panel,
  refreshing,
  select,
  table,
} from "./widgets.js";

const REFRESH_SECONDS = 2;
const PERIODS = [600, 3600, 6 * 3600, 86400];

function addSource() {
  const periods = [
    [0, t("Once")],
    ...PERIODS.map((seconds) => [seconds, t("Every {period}", { period: duration(seconds) })]),
  ];
  const fields = [
    field(
      t("Address"),
      h("input", { name: "url", type: "url", required: true, placeholder: "https://" }),
      t("A news site, a list page, a feed or a sitemap."),
    ),
    field(t("Name"), h("input", { name: "name" }), t("If empty, each page's host.")),
    h(
      "div.pair",
      field(t("Visit"), select({ name: "every" }, periods, 3600)),
      field(
        t("Most pages"),
        h("input", { name: "most", type: "number", min: 1, placeholder: t("No limit") }),
      ),
    ),
    checkbox(t("Take only the pages that it links to"), { name: "list" }),
  ];
  return ask(
    t("Add a source"),
    fields,
    t("Start crawling"),
    async ({ url, name, every, most, list }) => {
      const settings = {
        url,
        name,
        every_seconds: Number(every),
        max_pages: Number(most),
        list_page: Boolean(list),
      };
      await call("add_source", { settings });
      redraw();
    },
  );
}

function health({ state, healthy }) {
  if (state === "PAUSED") return badge(t("Paused"), "warn");
  if (!healthy) return badge(t("Failing"), "bad");
  return badge(
    { CRAWLING: t("Crawling"), WAITING: t("Up to date"), DONE: t("Done") }[state],
    "good",
  );
}

function sourceItem(source, refresh) {
  const { id, settings } = source;
  const change = (method) => () => call(method, { id }).then(refresh);
  const isPaused = source.state === "PAUSED";
  const remove = () =>
    ask(
      t("Remove this source?"),
      [h("p", settings.url), note(t("Its documents stay."))],
      t("Remove"),
      change("remove_source"),
    );
  return h(
    "li.row",
    h(
      "div",
      h(
        "h3",
        h("a", { href: link("sources", { id }), "data-key": id }, settings.name || settings.url),
        health(source),
      ),
      facts(
        settings.name && webLink(settings.url),
        t("{n} document|{n} documents", { n: source.pages }),
        source.queued > 0 && t("{n} queued", { n: source.queued }),
        source.failed > 0 && t("{n} failed", { n: source.failed }),
        source.gone > 0 && t("{n} gone", { n: source.gone }),
        settings.every_seconds
          ? t("Every {period}", { period: duration(settings.every_seconds) })
          : t("Once"),
        source.last_fetch_time && t("Fetched {when}", { when: distance(source.last_fetch_time) }),
      ),
      source.last_error &&
        h(
          source.healthy ? "p.note" : "p.problem",
          source.last_error,
          source.last_error_time && ` (${distance(source.last_error_time)})`,
        ),
    ),
    h(
      "div.actions",
      action(
        isPaused ? t("Resume") : t("Pause"),
        change(isPaused ? "resume_source" : "pause_source"),
        { "data-key": `pause ${id}` },
      ),
      action(t("Remove"), remove, { "data-key": `remove ${id}` }),
    ),
  );
}

async function urls(params, signal) {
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
    page_token: params.get("page"),
  };
  const answer = await call("list_source_urls", request, signal);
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
      one.document_id ? h("a", { href: documentLink(one.document_id) }, one.url) : webLink(one.url),
      one.reason && note(one.reason),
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
    answer.next_page_token &&
      h(
        "div.actions",
        h("a.button", { href: amended({ page: answer.next_page_token }) }, t("Next page")),
      ),
  );
}

export default async function sourcesPage(params, signal) {
  const id = params.get("id");
  const list = refreshing(REFRESH_SECONDS, signal, async (refresh) => {
    const sources = id
      ? [(await call("get_source", { id }, signal)).source]
      : (await call("list_sources", {}, signal)).sources;
    if (!sources.length)
      return empty(
        t("No sources yet"),
        note(t("Add a site or a feed, and its pages are kept current, at a polite pace.")),
      );
    return h(
      "ul.rows",
      sources.map((source) => sourceItem(source, refresh)),
    );
  });
  return [
    heading(
      t("Sources"),
      t("The sites and feeds that are crawled."),
      action(t("Add a source"), addSource, { class: "primary" }),
    ),
    await list,
    id && (await urls(params, signal)),
  ];
}
