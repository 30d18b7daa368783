// One document in a list, with its highlights and its folded copies.

import { call } from "./api.js";
import { h, swap, withSpans } from "./dom.js";
import { moment } from "./format.js";
import { categoryName, languageTag, sentimentName, t } from "./i18n.js";
import { clause, documentLink, link } from "./route.js";
import { action, badge, facts } from "./widgets.js";

const MOST_COPIES = 10;
const MOST_OWN_VALUES = 6;
const LONGEST_OWN_VALUE = 40;

function marked(hit, field, text, shift) {
  const spans = hit.highlights.filter((highlight) => highlight.field === field);
  // Unlike other white space, the indents of Chinese paragraphs would not collapse.
  return withSpans(text.replaceAll("\u3000", " "), spans, (piece) => h("mark", piece), shift);
}

const titleOf = (hit) =>
  hit.title ? marked(hit, "title", hit.title) : hit.snippet.slice(0, 40) || hit.id;

const origin = ({ document }) => [document.source, moment(document.published || document.ingested)];

const briefHit = (hit) =>
  h(
    "li",
    h(
      "a",
      { href: documentLink(hit.id), lang: languageTag(hit.document.language) },
      titleOf({ ...hit, highlights: [] }),
    ),
    facts(origin(hit)),
  );

export const briefList = (hits) => h("ul.brief", hits.map(briefHit));

/** A list of the copies of a document that a search finds, or of all of them. False if it has none. */
export async function copiesOf(
  document,
  { query, match, filter = "", prefix, fuzzy } = {},
  signal = undefined,
) {
  if (!document.duplicate_group) return false;
  const group = clause("group", document.duplicate_group);
  const others = `${filter} ${group} -${clause("id", document.id)}`;
  const request = {
    query,
    match,
    prefix,
    fuzzy,
    filter: others,
    unfold: true,
    limit: MOST_COPIES,
    sort: "SORT_OLDEST",
  };
  const { hits, total } = await call("search", request, signal);
  const href = link("search", {
    q: query,
    any: match === "MATCH_ANY" && "1",
    meaning: match === "MATCH_MEANING" && "1",
    f: [group, filter.trim()],
    unfold: "1",
    sort: "oldest",
  });
  const more =
    total > hits.length && h("a", { href }, t("and {n} more", { n: total - hits.length }));
  return total > 0 && [briefList(hits), more];
}

function folded(hit, search) {
  const place = h("div.copies");
  async function toggle(button) {
    const isOpen = place.hasChildNodes();
    swap(place, !isOpen && (await copiesOf(hit.document, search)));
    button.ariaExpanded = String(!isOpen);
  }
  const label = t("{n} more copy|{n} more copies", { n: hit.duplicates });
  return [action(label, toggle, { class: "fold", "aria-expanded": "false" }), place];
}

/** The short ones, which are all that a catalogue's item may have to show. */
function ownValues(metadata) {
  const values = Object.entries(metadata)
    .map(([name, value]) => [name, [value].flat()])
    .filter(([, items]) => items.every((item) => typeof item !== "object"))
    .map(([name, items]) => [name, items.join(t(", "))])
    .filter(([, text]) => text && text.length <= LONGEST_OWN_VALUE);
  return (
    values.length > 0 &&
    facts(
      values
        .slice(0, MOST_OWN_VALUES)
        .map(([name, text]) => h("span.own", name, " ", h("b", text))),
    )
  );
}

export function hitItem(hit, search) {
  const { category, language, sentiment, spam, metadata } = hit.document;
  const lang = languageTag(language);
  const [button, copies] = hit.duplicates ? folded(hit, search) : [];
  const snippet = marked(hit, "text", hit.snippet, hit.snippet_start);
  const cutShort = /[\p{L}\p{N},，、]$/u.test(hit.snippet) && hit.snippet.length > 80;
  return h(
    "li.hit",
    h(
      "h3",
      { lang },
      h("a", { href: documentLink(hit.id, search), "data-key": hit.id }, titleOf(hit)),
    ),
    hit.snippet &&
      h("p.snippet", { lang }, hit.snippet_start > 2 && "… ", snippet, cutShort && " …"),
    ownValues(metadata ?? {}),
    facts(
      origin(hit),
      categoryName(category),
      sentiment && sentiment !== "neutral" && badge(sentimentName(sentiment), sentiment),
      spam && badge(t("Spam"), "bad"),
      button,
    ),
    copies,
  );
}

export const hitList = (hits, search) =>
  hits.length > 0 &&
  h(
    "ol.hits",
    hits.map((hit) => hitItem(hit, search)),
  );
