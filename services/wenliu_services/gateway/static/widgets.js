// Small parts that every page uses.

import { toastFailure } from "./dialogs.js";
import { h, swap } from "./dom.js";
import { t } from "./i18n.js";

export const note = (...text) => h("p.note", text);

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);

export const facts = (...parts) =>
  h(
    "p.facts",
    parts
      .flat()
      .filter(Boolean)
      .map((part) => h("span", part)),
  );

export const chips = (parts) => parts.length > 0 && h("div.chips", parts);

export const panel = (title, ...content) =>
  h("section.panel", { "aria-label": title }, h("h2", title), content);

export const tile = (name, figure, remark) =>
  h("div.panel.tile", h("dt", name), h("dd", figure), remark && h("dd.note", remark));

export const heading = (title, about, ...actions) =>
  h("header.heading", h("div", h("h1", title), about && note(about)), h("div.actions", actions));

export const columns = (main, side) =>
  h("div.columns", h("div.stack", main), h("aside.stack", side));

export const empty = (title, ...advice) => h("div.empty", h("h2", title), advice);

export const field = (label, control, hint) =>
  h("label.field", h("span", label), control, hint && h("small", hint));

export const checkbox = (label, attributes) =>
  h("label.check", h("input", { type: "checkbox", ...attributes }), label);

/** `options` are pairs of a value and its label. */
export const select = (attributes, options, chosen) =>
  h(
    "select",
    attributes,
    options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

/** A column is a name, or [name, class]: "figure" aligns it right, and a phone leaves out "wide". */
export function table(heads, rows) {
  const cell = (tag, content, place) =>
    h([tag, ...[heads[place]].flat().slice(1)].join("."), content);
  return h(
    "table",
    h(
      "thead",
      h(
        "tr",
        heads.map((head, place) => cell("th", [head].flat()[0], place)),
      ),
    ),
    h(
      "tbody",
      rows.map((row) =>
        h(
          "tr",
          row.map((content, place) => cell("td", content, place)),
        ),
      ),
    ),
  );
}

/** It takes no second press while its work runs, and a failure becomes a notice. */
export function action(label, work, attributes = {}) {
  const button = h("button", { type: "button", ...attributes, onclick }, label);
  async function onclick() {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    try {
      await work(button);
    } catch (error) {
      toastFailure(error);
    }
    button.ariaBusy = null;
  }
  return button;
}

export function failure(error) {
  if (error.name === "AbortError") return null;
  if (!error.status) reportError(error);
  if (error.original?.startsWith("no running service")) {
    return note(t("The service that answers this is switched off or not running."));
  }
  return h("p.problem", { role: "alert" }, error.message);
}

/** Fills itself when `content` resolves, so that a slow or missing service holds up nothing else. */
export function later(content) {
  const place = h("div.later", { "aria-busy": "true" });
  content.catch(failure).then((children) => {
    swap(place, children);
    place.ariaBusy = null;
  });
  return place;
}
