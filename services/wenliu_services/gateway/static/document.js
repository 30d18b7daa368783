// One document: its text with the names marked, its labels with their reasons, its copies and links.

import { call } from "./api.js";
import { h, swap, webLink, withSpans } from "./dom.js";
import { moment } from "./format.js";
import { briefList, copiesOf } from "./hits.js";
import { entityTypes, languageName, languageTag, t } from "./i18n.js";
import { documentLink, link, quoted, searchBy } from "./route.js";
import { categoryVerdict, spamVerdict } from "./verdicts.js";
import { action, badge, chips, columns, facts, later, note, panel } from "./widgets.js";

// The rest of a longer text is set only on request, and its names are not marked.
const FIRST_CHARACTERS = 20_000;
const MOST_LINKS = 10;

const withNames = (text, mentions) =>
  withSpans(text, mentions, (name, { type }) =>
    h(
      `a.entity.${type}`,
      { href: searchBy("entity", name), title: entityTypes()[type], tabindex: -1 },
      name,
    ),
  );

/** A line break ends a paragraph, unless the text was wrapped at a fixed width. */
function paragraphs(text, mentions) {
  const breaks = /[a-z,]\r?\n[a-z]/.test(text) ? /\n\s+/ : /\n\s*/;
  const all = [h("p")];
  for (const piece of withNames(text, mentions)) {
    const [first, ...others] = typeof piece === "string" ? piece.split(breaks) : [piece];
    all.at(-1).append(first);
    for (const other of others) all.push(h("p", other));
  }
  return all;
}

async function article(document, signal) {
  const { title, url, source, published, ingested, language, spam } = document;
  const text = document.text.trim();
  const opening = text.slice(0, FIRST_CHARACTERS).toWellFormed();
  const untagged = () => ({ texts: [{ entities: [] }, { entities: [] }] });
  const { texts } = await call("tag", { texts: [title, opening] }, signal).catch(untagged);
  const [inTitle, inText] = texts.map((tagged) => tagged.entities);
  const rest =
    text.length > opening.length &&
    action(t("Show the whole text"), () => swap(body, paragraphs(text, inText)));
  const lang = languageTag(language);
  const body = h("div.prose", { lang }, paragraphs(opening, inText), rest);
  const legend = Object.entries(entityTypes()).filter(([type]) =>
    inText.some((mention) => mention.type === type),
  );
  return h(
    "article.panel",
    h("h1", { lang }, title ? withNames(title, inTitle) : document.id),
    facts(
      source && h("a", { href: searchBy("source", source) }, source),
      moment(published || ingested),
      url && webLink(url),
      spam && badge(t("Spam"), "bad"),
    ),
    body,
    chips(legend.map(([type, name]) => badge(name, type))),
  );
}

function labels({
  id,
  language,
  entities,
  places,
  keywords,
  events,
  story,
  rank,
  ingested,
  metadata,
}) {
  const chip = (text, href, tone = "plain") => h(`a.chip.${tone}`, { href }, text);
  const event = ({ type, text, roles }) => [
    chip(type, searchBy("event", type)),
    note(text),
    facts(Object.entries(roles).map((role) => role.join(": "))),
  ];
  const rows = [
    [
      t("Names"),
      chips(
        entities.slice(0, 20).map(({ text, type }) => chip(text, searchBy("entity", text), type)),
      ),
    ],
    [t("Place"), chips(places.map((place) => chip(place, searchBy("place", place))))],
    [t("Keywords"), chips(keywords.map((word) => chip(word, link("search", { q: quoted(word) }))))],
    ...events.map((one) => [t("Event"), event(one)]),
    [
      t("Story"),
      story && h("a", { href: link("stories", { id: story }) }, t("See the whole story")),
    ],
    [t("Language"), languageName(language)],
    ["PageRank", rank > 0 && rank.toPrecision(3)],
    [t("Arrived"), moment(ingested)],
    ["ID", h("code", id)],
    ...Object.entries(metadata).map(([name, value]) => [
      name,
      typeof value === "string" ? value : JSON.stringify(value),
    ]),
  ];
  return h(
    "dl.labels",
    rows.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]),
  );
}

const copies = async (document, signal) =>
  (await copiesOf(document, {}, signal)) || note(t("None."));

async function similar({ id }, signal) {
  const { hits } = await call("search", { like: id, limit: 5 }, signal);
  return hits.length
    ? [briefList(hits), h("a", { href: link("search", { like: id }) }, t("See more"))]
    : note(t("None."));
}

/** A link to a stored document leads to its page here, under its title. */
async function linkItem(target, signal) {
  const stored = await call("search", { filter: `id:${quoted(target)}`, limit: 1 }, signal).then(
    ({ hits }) => hits[0],
    () => null,
  );
  return h(
    "li",
    stored ? h("a", { href: documentLink(stored.id) }, stored.title || stored.id) : webLink(target),
  );
}

async function linkList(targets, total, signal) {
  const items = await Promise.all(
    targets.slice(0, MOST_LINKS).map((target) => linkItem(target, signal)),
  );
  const rest = total - items.length;
  return items.length
    ? [h("ul.brief", items), rest > 0 && note(t("and {n} more", { n: rest }))]
    : note(t("None."));
}

async function inbound({ id }, signal) {
  const { pages, total } = await call(
    "list_inbound_links",
    { id, limit: MOST_LINKS },
    signal,
  ).catch((error) => {
    // The ranks have yet to hear of it.
    if (error.status === "NOT_FOUND") return { pages: [] };
    throw error;
  });
  return linkList(
    pages.map((page) => page.id),
    total,
    signal,
  );
}

export default async function documentPage(params, signal) {
  const { document } = await call("get_document", { id: params.get("id") }, signal);
  const lazy = (title, content) => panel(title, later(content(document, signal)));
  const outbound = ({ links }) => linkList(links, links.length, signal);
  const kin = h(
    "div.stack",
    lazy(t("Copies"), copies),
    lazy(t("Links to it"), inbound),
    lazy(t("Links from it"), outbound),
  );
  const alike = lazy(t("More like this"), similar);
  const side = [
    lazy(t("Category"), categoryVerdict),
    lazy(t("Spam filter"), spamVerdict),
    panel(t("Labels"), labels(document)),
  ];
  return columns([await article(document, signal), h("div.pair", kin, alike)], side);
}
