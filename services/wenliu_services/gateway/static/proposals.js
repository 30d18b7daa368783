// The words that the corpus proposes for the dictionary.

import { writeAction } from "./access.js";
import { call } from "./api.js";
import { toast } from "./dialogs.js";
import { h } from "./dom.js";
import { number, t } from "./i18n.js";
import { growing } from "./paging.js";
import { link, quoted } from "./route.js";
import { note, table } from "./widgets.js";

const FIRST_PROPOSALS = 30;

function proposalRow({ word, count, example }, add) {
  async function accept(button) {
    await add([{ text: word }]);
    button.parentElement.replaceChildren(t("Added"));
  }
  async function dismiss(button) {
    const row = button.closest("tr");
    const send = (undo) =>
      call("dismiss_words", { words: [word], undo }).then(() => (row.hidden = !undo));
    await send(false);
    toast(t("Dismissed {word}.", { word }), { undo: () => send(true) });
  }
  const button = (label, work) => writeAction(label, work, { "aria-label": `${label} ${word}` });
  return [
    h("a", { href: link("search", { q: quoted(word) }), lang: "zh-CN" }, word),
    h(
      "span.quiet",
      { lang: "zh-CN" },
      example.split(word).map((piece, place) => [place > 0 && h("mark", word), piece]),
    ),
    number(count),
    [button(t("Accept"), accept), " ", button(t("Dismiss"), dismiss)],
  ];
}

export function proposals(signal, add) {
  const load = async (limit) => (await call("propose_words", { limit }, signal)).words;
  const heads = [
    [t("Word"), "short"],
    [t("In use"), "wide"],
    [t("Uses"), "figure"],
    ["", "figure"],
  ];
  return growing(FIRST_PROPOSALS, load, (words) =>
    words.length
      ? table(
          heads,
          words.map((word) => proposalRow(word, add)),
        )
      : note(t("None yet. Words are proposed once they have been used several times.")),
  );
}
