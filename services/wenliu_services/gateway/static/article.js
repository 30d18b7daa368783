// A document's title and text, with its names and the query's matches marked.

import { writeAction } from "./access.js";
import { call } from "./api.js";
import { h, swap, webLink, withSpans } from "./dom.js";
import { moment } from "./format.js";
import { entityTypes, languageTag, t } from "./i18n.js";
import { clause, link, quoted, redraw, searchBy } from "./route.js";
import { action, badge, chips, facts } from "./widgets.js";

// The rest of a longer text is set only on request or for a match, and its names are not marked.
const FIRST_CHARACTERS = 20_000;

const folded = (name) => name.normalize("NFKC").toLowerCase().replace(/\s/g, "");

/** A name of one character is never a label, and one that came to the dictionary later is not yet. */
const labelOf = ({ entities }, name) =>
  entities.find(({ text }) => folded(text) === folded(name))?.text;

function marked(document, text, mentions, matches) {
  const withMatches = (piece, start) =>
    withSpans(piece, matches, (match) => h("mark", match), start);
  function name(piece, { type, start }) {
    const label = labelOf(document, piece);
    const href = label ? searchBy("entity", label) : link("search", { q: quoted(piece) });
    return h(
      `a.entity.${type}`,
      { href, title: entityTypes()[type], tabindex: -1 },
      withMatches(piece, start),
    );
  }
  return withSpans(text, mentions, name, 0, withMatches).flat();
}

/** A line break ends a paragraph, unless the text was wrapped at a fixed width. */
function paragraphs(text, pieces) {
  const breaks = /[a-z,]\r?\n[a-z]/.test(text) ? /\n\s+/ : /\n\s*/;
  const all = [h("p")];
  for (const piece of pieces) {
    const [first, ...others] = typeof piece === "string" ? piece.split(breaks) : [piece];
    all.at(-1).append(first);
    for (const other of others) all.push(h("p", other));
  }
  return all.filter((paragraph) => paragraph.textContent.trim());
}

/** Where the search that led here matches, in the title and in the text. */
async function matchesOf({ id }, params, signal) {
  const request = {
    query: params.get("q"),
    match: params.get("match"),
    prefix: params.has("near"),
    fuzzy: params.has("near"),
    filter: clause("id", id),
    unfold: true,
  };
  const answer = request.query && (await call("search", request, signal).catch(() => null));
  const highlights = answer?.hits[0]?.highlights ?? [];
  return ["title", "text"].map((name) => highlights.filter(({ field }) => field === name));
}

function matchStepper(body) {
  let place = 0;
  body.querySelector("mark").dataset.target = "";
  function next() {
    const marks = [...body.querySelectorAll("mark")];
    place = (place + 1) % marks.length;
    marks.forEach((mark, at) => mark.toggleAttribute("data-target", at === place));
    marks[place].scrollIntoView({ block: "center" });
  }
  return action(t("Next match"), next, { class: "stepper" });
}

async function relabelOffer(document, mentions, signal) {
  const missing = [...new Set(mentions.map(({ text }) => text))].filter(
    (name) => [...name].length > 1 && !labelOf(document, name),
  );
  const { words } = missing.length
    ? await call("list_words", { words: missing }, signal).catch(() => ({ words: [] }))
    : { words: [] };
  const relabel = () => call("reprocess", { ids: [document.id] }).then(redraw);
  return (
    words.length > 0 &&
    h(
      "div.notice.toolbar",
      t("{names} came to the dictionary after this document was labelled.", {
        names: words.map(({ text }) => text).join(t(", ")),
      }),
      h(
        "div.actions",
        writeAction(t("Relabel"), relabel),
        h("a", { href: link("dictionary") }, t("Relabel all")),
      ),
    )
  );
}

export async function article(document, params, signal) {
  const { title, text, url, source, published, ingested, language, spam } = document;
  const opening = text.slice(0, FIRST_CHARACTERS).toWellFormed();
  const untagged = () => ({ texts: [{ entities: [] }, { entities: [] }] });
  const [{ texts }, [inTitle, inText]] = await Promise.all([
    call("tag", { texts: [title, opening] }, signal).catch(untagged),
    matchesOf(document, params, signal),
  ]);
  const [titleNames, textNames] = texts.map((tagged) => tagged.entities);
  const prose = (shown) => paragraphs(shown, marked(document, shown, textNames, inText));
  const isWhole = text.length === opening.length || inText.at(-1)?.end > [...opening].length;
  const rest = !isWhole && action(t("Show the whole text"), () => swap(body, prose(text)));
  const lang = languageTag(language);
  const body = h("div.prose", { lang }, prose(isWhole ? text : opening), rest);
  const stepper = body.querySelector("mark") && matchStepper(body);
  const legend = Object.entries(entityTypes()).filter(([type]) =>
    textNames.some((mention) => mention.type === type),
  );
  return h(
    "article.panel",
    h("h1", { lang }, title ? marked(document, title, titleNames, inTitle) : document.id),
    facts(
      source && h("a", { href: searchBy("source", source) }, source),
      moment(published || ingested),
      url && webLink(url),
      spam && badge(t("Spam"), "bad"),
    ),
    await relabelOffer(document, [...titleNames, ...textNames], signal),
    body,
    inText.length > 1 && stepper,
    chips(legend.map(([type, name]) => badge(name, type))),
  );
}
