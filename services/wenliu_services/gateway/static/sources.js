// The sites and feeds that are crawled, and their health.

import { readOnlyNotice, writeAction } from "./access.js";
import { call } from "./api.js";
import { ask } from "./dialogs.js";
import { h, webLink } from "./dom.js";
import { explained } from "./errors.js";
import { distance } from "./format.js";
import { t } from "./i18n.js";
import { refreshing } from "./refresh.js";
import { go, link } from "./route.js";
import { addSource, editSource, frequency } from "./source-form.js";
import { sourceUrls } from "./source-urls.js";
import { badge, empty, facts, heading, note } from "./widgets.js";

const REFRESH_SECONDS = 2;

function health({ state, healthy, at_max_pages }) {
  if (state === "PAUSED") return badge(t("Paused"), "warn");
  if (!healthy) return badge(t("Failing"), "bad");
  if (at_max_pages) return badge(t("Full"), "warn");
  return badge(
    { CRAWLING: t("Crawling"), WAITING: t("Up to date"), DONE: t("Done") }[state],
    "good",
  );
}

function buttons(source, refresh) {
  const { id, settings } = source;
  const button = (key, label, work) => writeAction(label, work, { "data-key": `${key} ${id}` });
  const change = (method) => () => call(method, { id }).then(refresh);
  const remove = () =>
    ask(
      t("Remove this source?"),
      [h("p", settings.url), note(t("Its documents stay."))],
      t("Remove"),
      () => call("remove_source", { id }).then(() => go(link("sources"))),
    );
  return h(
    "div.actions",
    source.state === "PAUSED"
      ? button("pause", t("Resume"), change("resume_source"))
      : [
          button("fetch", t("Fetch now"), change("fetch_source")),
          button("pause", t("Pause"), change("pause_source")),
        ],
    button("edit", t("Edit"), () => editSource(source)),
    button("remove", t("Remove"), remove),
  );
}

function schedule({ settings, last_success_time: success, next_fetch_time: next }) {
  return facts(
    frequency(settings.every_seconds),
    success ? t("Last succeeded {when}", { when: distance(success) }) : t("Not read yet"),
    next &&
      (new Date(next) > Date.now() ? t("Next due {when}", { when: distance(next) }) : t("Due now")),
  );
}

function sourceItem(source, refresh) {
  const { id, settings } = source;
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
        source.blocked > 0 && t("{n} behind a wall", { n: source.blocked }),
        source.gone > 0 && t("{n} gone", { n: source.gone }),
      ),
      schedule(source),
      source.at_max_pages &&
        h(
          "p.notice",
          t("It has reached its most pages ({n}), and takes no new ones.", {
            n: settings.max_pages,
          }),
        ),
      source.last_error &&
        h(
          source.healthy ? "p.note" : "p.problem",
          explained(source.last_error),
          source.last_error_time && ` (${distance(source.last_error_time)})`,
        ),
    ),
    buttons(source, refresh),
  );
}

export default async function sourcesPage(params, signal) {
  const id = params.get("id");
  const view = refreshing(REFRESH_SECONDS, signal, async (refresh) => {
    const sources = id
      ? [(await call("get_source", { id }, signal)).source]
      : (await call("list_sources", {}, signal)).sources;
    if (!sources.length)
      return empty(
        t("No sources yet"),
        note(t("Add a site or a feed, and its pages are kept current, at a polite pace.")),
      );
    return [
      h(
        "ul.rows",
        sources.map((source) => sourceItem(source, refresh)),
      ),
      id && (await sourceUrls(params, signal)),
    ];
  });
  return [
    heading(
      t("Sources"),
      t("The sites and feeds that are crawled."),
      writeAction(t("Add a source"), addSource, { class: "primary" }),
    ),
    readOnlyNotice(),
    await view,
  ];
}
