// One document: its text, its labels with their reasons, its copies and links.

import { readOnlyNotice } from "./access.js";
import { call } from "./api.js";
import { article } from "./article.js";
import { h, webLink } from "./dom.js";
import { moment } from "./format.js";
import { briefList, copiesOf } from "./hits.js";
import { languageName, t } from "./i18n.js";
import { growing, unfolding } from "./paging.js";
import { documentLink, link, quoted, searchBy } from "./route.js";
import { verdictPanels } from "./verdicts.js";
import { chips, columns, facts, later, note, panel } from "./widgets.js";

const FIRST_NAMES = 20;
const FIRST_LINKS = 10;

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
      entities.length > 0 &&
        later(
          unfolding(FIRST_NAMES, entities, (shown) =>
            chips(shown.map(({ text, type }) => chip(text, searchBy("entity", text), type))),
          ),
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
      [value]
        .flat()
        .map((item) => (typeof item === "string" ? item : JSON.stringify(item)))
        .join(t(", ")),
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

const linkList = (signal) => async (targets) =>
  targets.length
    ? h("ul.brief", await Promise.all(targets.map((target) => linkItem(target, signal))))
    : note(t("None."));

function inbound({ id }, signal) {
  async function load(limit) {
    const { pages } = await call("list_inbound_links", { id, limit }, signal).catch((error) => {
      // The ranks have yet to hear of it.
      if (error.status === "NOT_FOUND") return { pages: [] };
      throw error;
    });
    return pages.map((page) => page.id);
  }
  return growing(FIRST_LINKS, load, linkList(signal));
}

export default async function documentPage(params, signal) {
  const { document } = await call("get_document", { id: params.get("id") }, signal);
  const lazy = (title, content) => panel(title, later(content(document, signal)));
  const outbound = ({ links }) => unfolding(FIRST_LINKS, links, linkList(signal));
  const kin = h(
    "div.stack",
    lazy(t("Copies"), copies),
    lazy(t("Links to it"), inbound),
    lazy(t("Links from it"), outbound),
  );
  const alike = lazy(t("More like this"), similar);
  const side = [
    readOnlyNotice(),
    verdictPanels(document, signal),
    panel(t("Labels"), labels(document)),
  ];
  return columns([await article(document, params, signal), h("div.pair", kin, alike)], side);
}
