// What narrows a search: the facets, the chosen period, and the chips that undo them.

import { counted } from "./charts.js";
import { h } from "./dom.js";
import { bucketName } from "./format.js";
import { categoryName, languageName, t } from "./i18n.js";
import { amended, clause } from "./route.js";
import { chips, panel } from "./widgets.js";

/** By the name of the field in a query. */
const fields = () => ({
  category: { title: t("Category"), name: categoryName },
  source: { title: t("Source") },
  entity: { title: t("Names") },
  place: { title: t("Place") },
  event: { title: t("Event") },
  language: { title: t("Language"), name: languageName },
});

export const facetNames = () => Object.keys(fields());

/** The search that a URL stands for, less its period: that is all that a standing query takes. */
export const standingSearch = (params) => ({
  query: params.get("q") ?? "",
  match: params.has("any") ? "MATCH_ANY" : "MATCH_ALL",
  filter: params.getAll("f").join(" "),
});

export function searchOf(params) {
  const search = standingSearch(params);
  const period = ["after", "before"]
    .filter((end) => params.has(end))
    .map((end) => clause(end, params.get(end)));
  return { ...search, filter: [search.filter, ...period].join(" ").trim() };
}

function toggled(params, filter) {
  const chosen = params.getAll("f");
  return amended({
    f: chosen.includes(filter) ? chosen.filter((one) => one !== filter) : [...chosen, filter],
  });
}

export function facetPanels(facets, params) {
  return facets
    .filter((facet) => facet.values.length)
    .map((facet) => {
      const { title, name = String } = fields()[facet.name];
      return panel(
        title,
        counted(facet.values, (value) => {
          const filter = clause(facet.name, value);
          const isChosen = params.getAll("f").includes(filter);
          return {
            label: name(value),
            href: toggled(params, filter),
            "data-key": filter,
            "aria-current": isChosen && "true",
          };
        }),
      );
    });
}

function filterName(filter) {
  const [, field, value] = filter.match(/^([a-z]+):["「『](.*).$/s) ?? [];
  if (!Object.hasOwn(fields(), field)) return filter;
  const { title, name = String } = fields()[field];
  return [h("span.quiet", title), name(value)];
}

function timeName(time) {
  const isMidnight = time.slice(11, 16) === "00:00";
  return time.length < 19 ? time : bucketName(time, isMidnight ? "INTERVAL_DAY" : "INTERVAL_HOUR");
}

export function activeFilters(params) {
  const chip = (label, href) =>
    h("a.chip.removable", { href, title: t("Remove this filter") }, label);
  const ends = Object.entries({ after: t("From"), before: t("Before") }).filter(([end]) =>
    params.has(end),
  );
  return chips([
    ...params.getAll("f").map((filter) => chip(filterName(filter), toggled(params, filter))),
    ...ends.map(([end, name]) =>
      chip([h("span.quiet", name), timeName(params.get(end))], amended({ [end]: "" })),
    ),
    ...(params.has("like")
      ? [chip([h("span.quiet", t("More like")), params.get("like")], amended({ like: "" }))]
      : []),
  ]);
}
