// The dialog that adds or edits a source, and previews what its settings would give.

import { call } from "./api.js";
import { ask } from "./dialogs.js";
import { h, swap } from "./dom.js";
import { explained } from "./errors.js";
import { duration, moment } from "./format.js";
import { t } from "./i18n.js";
import { redraw } from "./route.js";
import { action, checkbox, facts, failure, field, note, select } from "./widgets.js";

const PERIODS = [0, 600, 3600, 6 * 3600, 86400];
const PREVIEW_CHARACTERS = 300;

export const frequency = (seconds) =>
  seconds ? t("Every {period}", { period: duration(seconds) }) : t("Once");

const selectorNames = () => ({
  title: t("Title"),
  text: t("Text"),
  published: t("Date"),
  links: t("Links to follow"),
  remove: t("Leave out"),
});

function formFields(settings, isStored) {
  const {
    url,
    name,
    every_seconds = 3600,
    max_pages,
    list_page,
    render,
    selectors,
    include = [],
    exclude = [],
  } = settings;
  const periods = [...new Set([...PERIODS, every_seconds])].map((seconds) => [
    seconds,
    frequency(seconds),
  ]);
  const patterns = (name, label, values) =>
    field(label, h("textarea", { name, rows: 2, placeholder: "*/news/*" }, values.join("\n")));
  const isTuned =
    render || [...Object.values(selectors ?? {}), ...include, ...exclude].some(Boolean);
  return [
    field(
      t("Address"),
      h("input", {
        name: "url",
        type: "url",
        required: true,
        placeholder: "https://",
        value: url,
        readonly: isStored,
      }),
      !isStored && t("A news site, a list page, a feed or a sitemap."),
    ),
    field(t("Name"), h("input", { name: "name", value: name }), t("If empty, each page's host.")),
    h(
      "div.pair",
      field(t("Visit"), select({ name: "every" }, periods, every_seconds)),
      field(
        t("Most pages"),
        h("input", {
          name: "most",
          type: "number",
          min: 1,
          value: max_pages || null,
          placeholder: t("No limit"),
        }),
      ),
    ),
    checkbox(t("Take only the pages that it links to"), { name: "list", checked: list_page }),
    h(
      "details",
      { open: isTuned },
      h("summary", t("Selectors and patterns")),
      h(
        "div.stack",
        note(t("CSS selectors. Leave one empty to have that part found for you.")),
        h(
          "div.pair",
          Object.entries(selectorNames()).map(([part, label]) =>
            field(
              label,
              h("input", {
                name: `selectors.${part}`,
                value: selectors?.[part],
                spellcheck: "false",
              }),
            ),
          ),
        ),
        h(
          "div.pair",
          patterns("include", t("Only URLs like"), include),
          patterns("exclude", t("No URLs like"), exclude),
        ),
        checkbox(t("Run each page's scripts"), { name: "render", checked: render }),
      ),
    ),
  ];
}

/** `fields` names what the form shows, so that the source's other settings stay. */
function requestOf(form) {
  const lines = (text) =>
    text
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  const parts = Object.keys(selectorNames());
  const shown = {
    name: form.name,
    every_seconds: Number(form.every),
    max_pages: Number(form.most),
    list_page: Boolean(form.list),
    render: Boolean(form.render),
    include: lines(form.include),
    exclude: lines(form.exclude),
  };
  const selectors = Object.fromEntries(
    parts.map((part) => [part, form[`selectors.${part}`].trim()]),
  );
  return {
    settings: { url: form.url, ...shown, selectors },
    fields: [...Object.keys(shown), ...parts.map((part) => `selectors.${part}`)],
  };
}

function previewOf({ kind, url_count, documents, problems }) {
  const kinds = {
    site: t("A site"),
    list: t("A list page"),
    feed: t("A feed"),
    sitemap: t("A sitemap"),
  };
  const item = ({ title, url, published, text }) =>
    h(
      "li.hit",
      h("h3", title),
      facts(moment(published) || t("No date"), url),
      h("p.snippet", [...text].slice(0, PREVIEW_CHARACTERS).join("")),
    );
  return [
    kind && facts(kinds[kind], t("{n} link|{n} links", { n: url_count })),
    problems.map((problem) => h("p.problem", explained(problem))),
    documents.length
      ? h("ol.hits", documents.map(item))
      : note(t("These settings give no documents.")),
  ];
}

function previewer() {
  const place = h("section.stack", { "aria-label": t("Preview") });
  async function preview({ form }) {
    if (!form.reportValidity()) return;
    swap(place, note(t("Fetching a few pages…")));
    const request = requestOf(Object.fromEntries(new FormData(form)));
    swap(place, await call("preview_source", request).then(previewOf, failure));
    place.scrollIntoView({ block: "nearest" });
  }
  return [h("div.actions", action(t("Preview"), preview)), place];
}

export async function editSource({ id, settings }, notice = null) {
  const content = [notice && h("p.notice", notice), formFields(settings, true), previewer()];
  if (
    await ask(t("Edit the source"), content, t("Save"), (form) =>
      call("update_source", { id, ...requestOf(form) }),
    )
  )
    redraw();
}

export async function addSource() {
  let known;
  const isSubmitted = await ask(
    t("Add a source"),
    [formFields({}, false), previewer()],
    t("Start crawling"),
    async (form) => {
      known = await call("get_source", { id: form.url }).catch((error) => {
        if (error.status !== "NOT_FOUND") throw error;
      });
      if (!known) await call("add_source", { settings: requestOf(form).settings });
    },
  );
  if (known)
    await editSource(known.source, t("This address is a source already. These are its settings."));
  else if (isSubmitted) redraw();
}
