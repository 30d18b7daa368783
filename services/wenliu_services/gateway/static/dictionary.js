// The user's dictionary.

import { readOnlyNotice, writeAction, writeForm } from "./access.js";
import { call } from "./api.js";
import { ask, toast, toastFailure } from "./dialogs.js";
import { h, swap } from "./dom.js";
import { entityTypes, t } from "./i18n.js";
import { unfolding } from "./paging.js";
import { proposals } from "./proposals.js";
import { amended } from "./route.js";
import { chips, columns, failure, heading, later, note, panel, select } from "./widgets.js";

const FIRST_WORDS = 100;
// A space parts Chinese words, and belongs to a name such as New York.
const SEPARATORS = /[\n\t,;，；、]|(?<=\p{sc=Han})\s+(?=\p{sc=Han})/u;

function trial(params, signal) {
  const result = h("div", { lang: "zh-CN" });
  const input = h("input", {
    value: params.get("text"),
    "aria-label": t("A sentence"),
    placeholder: t("A sentence"),
    oninput,
  });
  async function split() {
    const text = input.value;
    const pieces = ({ texts: [{ compounds }] }) =>
      chips(compounds.map((word) => h("span.chip", word.text)));
    const shown = await call("segment", { texts: [text] }, signal).then(pieces, failure);
    if (text === input.value) swap(result, shown);
  }
  function oninput() {
    history.replaceState(null, "", amended({ text: input.value }));
    split();
  }
  split();
  return { view: panel(t("See how a text is split"), input, result), split };
}

function addingForm(add) {
  const text = h("textarea", {
    rows: 2,
    required: true,
    "aria-label": t("New words"),
    placeholder: t("A word, or a pasted list"),
    onkeydown,
  });
  const tag = select({ "aria-label": t("Type") }, [
    ["", t("Word")],
    ...Object.entries(entityTypes()),
  ]);
  function onkeydown(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    text.form.requestSubmit();
  }
  function onsubmit(event) {
    event.preventDefault();
    // Emptied at once, since the next word may be typed before the server answers.
    const typed = text.value;
    text.value = "";
    const words = typed
      .split(SEPARATORS)
      .map((word) => ({ text: word.trim(), tag: tag.value }))
      .filter((word) => word.text);
    add(words).catch((error) => {
      text.value = [typed, text.value].filter(Boolean).join("\n");
      toastFailure(error);
    });
  }
  return writeForm(onsubmit, text, tag, h("button.primary", t("Add")));
}

/** The server gives a word that is added again the new type, even an empty one. */
async function withStoredTypes(words) {
  if (words.every((word) => word.tag)) return words;
  const stored = await call("list_words", { words: words.map((word) => word.text) });
  // Of two spellings of one word, the later counts.
  return [...words, ...stored.words];
}

const relabelAll = () =>
  ask(
    t("Relabel all documents?"),
    note(
      t(
        "This collection's documents get their names and keywords afresh. It may take some minutes, and alerts nobody.",
      ),
    ),
    t("Relabel"),
    async () => {
      const { documents } = await call("reprocess", { all: true });
      toast(t("Relabelled {n} document.|Relabelled {n} documents.", { n: documents }));
    },
  );

export default async function dictionaryPage(params, signal) {
  const { view: trialPanel, split } = trial(params, signal);
  const own = h("div.stack");
  const finder = h("input", {
    type: "search",
    "aria-label": t("Find a word"),
    placeholder: t("Find a word"),
    oninput: list,
  });
  let words;

  async function list() {
    const wanted = finder.value.trim().toLowerCase();
    const found = words.filter((word) => word.text.toLowerCase().includes(wanted));
    const chip = (word) =>
      writeAction(
        [word.text, word.tag && h("span.quiet", entityTypes()[word.tag] ?? word.tag)],
        () => remove(word),
        { class: "chip removable", "aria-label": `${t("Remove")} ${word.text}` },
      );
    const count = wanted
      ? t("{found} of {n} words", { found: found.length, n: words.length })
      : t("{n} word|{n} words", { n: words.length });
    swap(own, [
      note(count),
      await unfolding(FIRST_WORDS, found, (shown) => chips(shown.map(chip))),
    ]);
  }

  async function load() {
    ({ words } = await call("list_words", {}, signal));
    await list();
  }

  async function change(method, words) {
    const answer = await call(method, { words });
    split();
    await load().catch(toastFailure);
    return answer;
  }

  async function add(words) {
    const { added } = await change("add_words", await withStoredTypes(words));
    toast(t("{n} new word.|{n} new words.", { n: added }));
  }

  async function remove(word) {
    await change("remove_words", [word.text]);
    toast(t("Removed {word}.", { word: word.text }), { undo: () => change("add_words", [word]) });
  }

  await load();
  return [
    heading(
      t("Dictionary"),
      t(
        "Your words stay whole in new documents. Stored ones keep their names until they are relabelled.",
      ),
      writeAction(t("Relabel all"), relabelAll),
    ),
    readOnlyNotice(),
    columns(panel(t("Proposed words"), later(proposals(signal, add))), [
      panel(t("Add words"), addingForm(add)),
      panel(t("Your words"), finder, own),
      trialPanel,
    ]),
  ];
}
