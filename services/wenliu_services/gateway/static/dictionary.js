// The user's dictionary, and the words that the corpus proposes for it.

import { call } from "./api.js";
import { toast } from "./dialogs.js";
import { h, swap } from "./dom.js";
import { entityTypes, number, t } from "./i18n.js";
import { amended, link, quoted } from "./route.js";
import {
  action,
  chips,
  columns,
  failure,
  heading,
  later,
  note,
  panel,
  select,
  table,
} from "./widgets.js";

const MOST_LISTED = 300;
// A change reaches the segmenter within this time.
const FOLLOW_MILLISECONDS = 1000;

async function proposals(signal, add) {
  const { words } = await call("propose_words", { limit: 30 }, signal);
  const accept = (word) => async (button) => {
    await add({ text: word });
    button.textContent = t("Added");
  };
  const rows = words.map(({ word, count, example }) => [
    h("a", { href: link("search", { q: quoted(word) }), lang: "zh-CN" }, word),
    h(
      "span.quiet",
      { lang: "zh-CN" },
      example.split(word).map((piece, place) => [place > 0 && h("mark", word), piece]),
    ),
    number(count),
    action(t("Accept"), accept(word), { "aria-label": `${t("Accept")} ${word}` }),
  ]);
  if (!rows.length)
    return note(t("None yet. Words are proposed once they have been used several times."));
  return table(
    [
      [t("Word"), "short"],
      [t("In use"), "wide"],
      [t("Uses"), "figure"],
      ["", "figure"],
    ],
    rows,
  );
}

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

export default async function dictionaryPage(params, signal) {
  const own = h("div.stack");
  const { view: trialPanel, split } = trial(params, signal);

  async function list() {
    const { words } = await call("list_words", {}, signal);
    const wanted = words.filter((word) => word.text.includes(text.value.trim()));
    const chip = ({ text, tag }) =>
      action(
        [text, tag && h("span.quiet", entityTypes()[tag] ?? tag)],
        () => change("remove_words", [text]),
        {
          class: "chip removable",
          "aria-label": `${t("Remove")} ${text}`,
        },
      );
    swap(own, [
      chips(wanted.slice(0, MOST_LISTED).map(chip)),
      note(t("{n} word|{n} words", { n: words.length })),
    ]);
  }

  async function change(method, words) {
    await call(method, { words });
    setTimeout(split, FOLLOW_MILLISECONDS);
    text.value = "";
    await list();
  }

  const showFailure = (error) => error.name === "AbortError" || toast(error.message, true);
  const add = (word) => change("add_words", [word]);
  const text = h("input", {
    required: true,
    "aria-label": t("Word"),
    placeholder: t("Add or find a word"),
    oninput: () => list().catch(showFailure),
  });
  const tag = select({ "aria-label": t("Type") }, [
    ["", t("Word")],
    ...Object.entries(entityTypes()),
  ]);
  function onsubmit(event) {
    event.preventDefault();
    add({ text: text.value.trim(), tag: tag.value }).catch(showFailure);
  }

  await list();
  return [
    heading(
      t("Dictionary"),
      t("Your words stay whole in new documents. Searches need no reindexing."),
    ),
    columns(panel(t("Proposed words"), later(proposals(signal, add))), [
      panel(
        t("Your words"),
        h("form.adding", { onsubmit }, text, tag, h("button.primary", t("Add"))),
        own,
      ),
      trialPanel,
    ]),
  ];
}
