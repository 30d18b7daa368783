// The search that a URL stands for, and the chips that undo its filters.

import { h } from "./dom.js";
import { categoryName, languageName, sentimentName, t } from "./i18n.js";
import { periodClauses, periodOf, periodPicker } from "./period.js";
import { queryBox } from "./querybox.js";
import { amended } from "./route.js";
import { chips } from "./widgets.js";

/** Wenliu's own labels, by their names in a query. */
export const labelFields = () => ({
  sentiment: { title: t("Sentiment"), name: sentimentName },
  category: { title: t("Category"), name: categoryName },
  source: { title: t("Source") },
  entity: { title: t("Names") },
  place: { title: t("Place") },
  event: { title: t("Event") },
  language: { title: t("Language"), name: languageName },
});

export function describeField(queryName) {
  if (Object.hasOwn(labelFields(), queryName)) return { name: String, ...labelFields()[queryName] };
  return { title: queryName.replace(/^metadata\.|"/g, ""), name: String };
}

/** Less its period: that is all that a standing query takes. */
export const standingSearch = (params) => ({
  query: params.get("q") ?? "",
  match: params.has("meaning") ? "MATCH_MEANING" : params.has("any") ? "MATCH_ANY" : "MATCH_ALL",
  filter: params.getAll("f").join(" "),
});

export const searchOf = (params) => ({
  ...standingSearch(params),
  filter: [...params.getAll("f"), ...periodClauses(params)].join(" "),
});

/** What stories, trends and briefings are asked for. */
export const scopeOf = (params) => ({
  query: params.get("q"),
  filter: params.getAll("f").join(" "),
  ...periodOf(params),
});

export function toggled(params, filter) {
  const chosen = params.getAll("f");
  return amended({
    f: chosen.includes(filter) ? chosen.filter((one) => one !== filter) : [...chosen, filter],
  });
}

function filterName(filter) {
  const [, field, value] =
    filter.match(/^([^\s:-][^\s:]*):(?:"([^"]*)"|「([^」]*)」|『([^』]*)』)$/s)?.filter(Boolean) ??
    [];
  if (!value) return filter;
  const { title, name } = describeField(field);
  return [h("span.quiet", title), name(value)];
}

export function activeFilters(params) {
  const chip = (label, href) =>
    h("a.chip.removable", { href, title: t("Remove this filter") }, label);
  return chips([
    ...params.getAll("f").map((filter) => chip(filterName(filter), toggled(params, filter))),
    ...(params.has("like")
      ? [chip([h("span.quiet", t("More like")), params.get("like")], amended({ like: "" }))]
      : []),
  ]);
}

export const scopeControls = (params, unset) => [
  h(
    "div.period",
    queryBox(
      searchOf(params),
      t("Apply"),
      t("All documents, or those that match"),
      periodPicker(params, unset),
    ),
  ),
  activeFilters(params),
];
