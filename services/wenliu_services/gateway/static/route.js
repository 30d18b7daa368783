// The state of a page is in its URL: #/search?q=…&f=…

export function currentRoute() {
  const [, page, query] = location.hash.match(/^(?:#\/?([^?]*)\??(.*))?/s);
  return { page: page || "search", params: new URLSearchParams(query) };
}

/** Empty for the default one. */
export const currentCollection = () => currentRoute().params.get("c") ?? "";

/** An array gives a parameter several values, and an empty value leaves it out. The collection stays. */
export function link(page, changes = {}, base = "") {
  const params = new URLSearchParams(base);
  for (const [name, values] of Object.entries({ c: currentCollection(), ...changes })) {
    params.delete(name);
    for (const value of [values].flat().filter(Boolean)) params.append(name, value);
  }
  return `#/${page}${params.size ? "?" : ""}${params}`;
}

/** This page with some changes, from its first results. */
export function amended(changes) {
  const { page, params } = currentRoute();
  return link(page, { page: "", ...changes }, params);
}

export const redraw = () => dispatchEvent(new Event("hashchange"));

export function go(href) {
  if (href === location.hash) redraw();
  else location.hash = href;
}

const QUOTES = [
  [/["“”＂„]/, '""'],
  [/」/, "「」"],
  [/』/, "『』"],
];

/** In quotes that it does not hold itself, so that a value never reads as an operator. */
export function quoted(value) {
  const [, [open, close]] = QUOTES.find(([inside]) => !inside.test(value)) ?? QUOTES.at(-1);
  return open + value.replaceAll(close, " ") + close;
}

export const clause = (field, value) => `${field}:${quoted(value)}`;

/** With a search, the document's page marks its matches. */
export const documentLink = (id, { query, match, fuzzy } = {}) =>
  link("document", {
    id,
    q: query,
    match: query && match !== "MATCH_ALL" && match,
    near: fuzzy && "1",
  });

export const searchBy = (field, value) => link("search", { f: clause(field, value) });
