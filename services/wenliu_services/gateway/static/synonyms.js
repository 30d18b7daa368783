// A collection's synonyms, and the other names that its documents suggest for a name.

import { readOnlyNotice, writeAction, writeForm } from "./access.js";
import { call } from "./api.js";
import { toast, toastFailure } from "./dialogs.js";
import { h, swap } from "./dom.js";
import { number, t } from "./i18n.js";
import { unfolding } from "./paging.js";
import { link, quoted } from "./route.js";
import { columns, failure, heading, note, panel, table } from "./widgets.js";

const FIRST_RULES = 100;

const entries = (text = "") =>
  text
    .split(/(?<!\\)[,，、\t]/)
    .map((entry) => entry.replace(/\\(.)/g, "$1").trim())
    .filter(Boolean);

function parseRule(line) {
  const [words, ...replacements] = line.split("=>");
  return { words: entries(words), replacements: entries(replacements.join(",")) };
}

const ruleText = ({ words, replacements }) =>
  [words, replacements]
    .filter((side) => side.length)
    .map((side) => side.join(", "))
    .join(" => ");

function addingForm(add) {
  const text = h("textarea", {
    rows: 4,
    required: true,
    "aria-label": t("New rules"),
    placeholder: "特斯拉, Tesla\nnyc => new york",
  });
  async function onsubmit(event) {
    event.preventDefault();
    const typed = text.value;
    const lines = typed.split("\n").filter((line) => /^\s*[^#\s]/.test(line));
    await add(lines.map(parseRule)).then(
      () => (text.value = text.value.replace(typed, "")),
      toastFailure,
    );
  }
  return [
    note(
      t(
        "One rule a line. Words with commas between find each other. Those before => find only those after it.",
      ),
    ),
    writeForm(onsubmit, text, h("button.primary", t("Add"))),
  ];
}

function aliasFinder(add, signal) {
  const [input, result] = [
    h("input", { required: true, "aria-label": t("Name"), placeholder: t("Name") }),
    h("div"),
  ];
  const row =
    (name) =>
    ({ text, documents }) => [
      h("a", { href: link("search", { q: quoted(text) }) }, text),
      number(documents),
      writeAction(
        t("Add"),
        (button) => add([{ words: [name, text] }]).then(() => button.replaceWith(t("Added"))),
        { "aria-label": `${t("Add")} ${text}` },
      ),
    ];
  async function onsubmit(event) {
    event.preventDefault();
    const name = input.value.trim();
    const found = ({ aliases }) =>
      aliases.length
        ? table([t("Name"), [t("Documents"), "figure"], ["", "figure"]], aliases.map(row(name)))
        : note(t("None."));
    swap(result, await call("propose_aliases", { name }, signal).then(found, failure));
  }
  return [h("form.adding", { onsubmit }, input, h("button", t("Find"))), result];
}

export default async function synonymsPage(_, signal) {
  const own = h("div.stack");
  const finder = h("input", {
    type: "search",
    "aria-label": t("Find a word"),
    placeholder: t("Find a word"),
    oninput: list,
  });
  let rules;

  async function list() {
    const wanted = finder.value.trim().toLowerCase();
    const found = rules.filter((rule) => ruleText(rule).toLowerCase().includes(wanted));
    const row = (rule) => [
      h("a", { href: link("search", { q: rule.words[0] }) }, ruleText(rule)),
      writeAction(t("Remove"), () => remove(rule), {
        "aria-label": `${t("Remove")} ${ruleText(rule)}`,
      }),
    ];
    const draw = (shown) =>
      table([t("{n} rule|{n} rules", { n: found.length }), ["", "figure"]], shown.map(row));
    swap(own, await unfolding(FIRST_RULES, found, draw));
  }

  async function load() {
    ({ rules } = await call("list_synonyms", {}, signal));
    await list();
  }

  const add = (rules) => call("add_synonyms", { rules }).then(load);

  async function remove(rule) {
    const { removed } = await call("remove_synonyms", {
      words: [...rule.words, ...rule.replacements],
    });
    // The server removes every rule that has all those words.
    const others = removed.filter((one) => ruleText(one) !== ruleText(rule));
    await (others.length ? add(others) : load());
    toast(t("Removed {word}.", { word: ruleText(rule) }), { undo: () => add([rule]) });
  }

  await load();
  return [
    heading(t("Synonyms"), t("Searches, alerts and trends follow a change at once.")),
    readOnlyNotice(),
    columns(panel(t("Rules"), finder, own), [
      panel(t("Add rules"), addingForm(add)),
      panel(t("Other names for a name"), aliasFinder(add, signal)),
    ]),
  ];
}
