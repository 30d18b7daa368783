// The panels beside a search: the values of labels and own fields, and ranges of numbers and dates.

import { call } from "./api.js";
import { counted } from "./charts.js";
import { h } from "./dom.js";
import { describeField, labelFields, toggled } from "./filters.js";
import { t } from "./i18n.js";
import { growing } from "./paging.js";
import { amended, clause, go } from "./route.js";
import { later, panel, select } from "./widgets.js";

const FIRST_VALUES = 6;
const FIRST_OWN_FACETS = 5;
// The server cuts a longer value, which then finds nothing.
const LONGEST_VALUE = 256;

const ofTypes = (fields, ...types) => fields.filter(({ type }) => types.includes(type));
const countable = (fields) => ofTypes(fields, "text", "boolean").map((field) => field.query_name);

export const sortable = (fields) => ofTypes(fields, "number", "date");

export function facetRequest(fields, params) {
  const own = countable(fields).filter(
    (name, place) => place < FIRST_OWN_FACETS || params.getAll("facet").includes(name),
  );
  return { facets: [...own, ...Object.keys(labelFields())], facet_limit: FIRST_VALUES + 1 };
}

function facetPanel(facet, params, search, signal) {
  const { title, name } = describeField(facet.name);
  async function load(facet_limit) {
    if (facet_limit === FIRST_VALUES + 1) return facet.values;
    const request = { ...search, limit: 0, facets: [facet.name], facet_limit };
    return (await call("search", request, signal)).facets[0].values;
  }
  function row(value) {
    const filter = clause(facet.name, value);
    const isCut = value.length >= LONGEST_VALUE && value.endsWith("…");
    return {
      label: name(value),
      title: name(value),
      href: !isCut && toggled(params, filter),
      tone: facet.name === "sentiment" ? value : undefined,
      "data-key": filter,
      "aria-current": params.getAll("f").includes(filter) && "true",
    };
  }
  return panel(title, later(growing(FIRST_VALUES, load, (values) => counted(values, row))));
}

function rangePanel(fields, params) {
  const choice = select(
    { "aria-label": t("Field"), onchange: retype },
    fields.map((field, place) => [place, field.name]),
  );
  const ends = [t("At least"), t("At most")].map((label) =>
    h("input", { step: "any", placeholder: label, "aria-label": label }),
  );
  function retype() {
    for (const end of ends) end.type = fields[choice.value].type;
  }
  function onsubmit(event) {
    event.preventDefault();
    const [low, high] = ends.map((end) => end.value);
    const start = `${fields[choice.value].query_name}:`;
    const others = params.getAll("f").filter((filter) => !filter.startsWith(start));
    const range = low && high ? `${low}..${high}` : low ? `>=${low}` : high && `<=${high}`;
    go(amended({ f: [...others, range && start + range] }));
  }
  retype();
  return panel(t("Range"), h("form.range", { onsubmit }, choice, ends, h("button", t("Apply"))));
}

export function facetPanels(facets, fields, params, search, signal) {
  const chosen = params.getAll("facet");
  const isLabel = ({ name }) => Object.hasOwn(labelFields(), name);
  // A field in which every value differs, such as an id, narrows nothing.
  const isTelling = ({ name, values }) =>
    values.length <= FIRST_VALUES || values[0].count > 1 || chosen.includes(name);
  const filled = facets.filter(({ values }) => values.length);
  const own = filled.filter((facet) => !isLabel(facet) && isTelling(facet));
  const shown = [
    ...own.sort((a, b) => b.values[0].count - a.values[0].count),
    ...filled.filter(isLabel),
  ];
  const others = countable(fields).filter(
    (name) => !shown.some((facet) => facet.name === name) && !chosen.includes(name),
  );
  const onchange = ({ target }) => go(amended({ facet: [...chosen, target.value] }));
  return [
    sortable(fields).length > 0 && rangePanel(sortable(fields), params),
    shown.map((facet) => facetPanel(facet, params, search, signal)),
    others.length > 0 &&
      select({ "aria-label": t("More fields…"), onchange }, [
        ["", t("More fields…")],
        ...others.map((name) => [name, describeField(name).title]),
      ]),
  ];
}
