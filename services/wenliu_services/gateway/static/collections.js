// The collections, with the stages and the searched fields of each.

import { readOnlyNotice, writeAction } from "./access.js";
import { call } from "./api.js";
import { serviceNames } from "./diagram.js";
import { ask } from "./dialogs.js";
import { h } from "./dom.js";
import { t } from "./i18n.js";
import { go, link, redraw } from "./route.js";
import { chooseFiles } from "./upload.js";
import { checkbox, facts, field, heading, note } from "./widgets.js";

const STAGES = ["tagger", "dedup", "spam", "classifier", "stories", "pagerank"];
const MOST_WEIGHT = 10;

async function configure({ name: collection, without }) {
  const { fields } = await call("list_fields", { collection });
  const texts = fields.filter(({ type, weight }) => type === "text" || weight);
  const weightField = ({ name, weight }) =>
    field(
      name,
      h("input", {
        name: `weight ${name}`,
        type: "number",
        min: 0,
        max: MOST_WEIGHT,
        value: weight,
      }),
    );
  const content = [
    note(
      t("The stages that its documents pass. A catalogue seldom needs copies, spam or stories."),
    ),
    h(
      "div.pair",
      STAGES.map((stage) =>
        checkbox(serviceNames()[stage], { name: stage, checked: !without.includes(stage) }),
      ),
    ),
    texts.length > 0 && [
      note(
        t(
          "Fields to search like the text, with weights from 1 to 10. With 0, a field is not searched.",
        ),
      ),
      h("div.pair", texts.map(weightField)),
    ],
  ];
  const isSaved = await ask(collection, content, t("Save"), (form) =>
    call("configure_collection", {
      collection,
      without: STAGES.filter((stage) => !form[stage] && !without.includes(stage)),
      enable: without.filter((stage) => form[stage]),
      searched: Object.fromEntries(
        texts
          .filter(({ name, weight }) => Number(form[`weight ${name}`]) !== weight)
          .map(({ name }) => [name, Number(form[`weight ${name}`])]),
      ),
    }),
  );
  if (isSaved) redraw();
}

function drop({ name, documents }) {
  const content = [
    note(
      t("Its {n} documents go for good, with its sources, alerts and synonyms.", { n: documents }),
    ),
    field(t("Type its name"), h("input", { name: "name", required: true, autocomplete: "off" })),
  ];
  return ask(t("Remove {name}?", { name }), content, t("Remove"), async (form) => {
    if (form.name.trim() !== name) throw new Error(t("That is not its name."));
    await call("drop_collection", { collection: name });
    go(link("collections", { c: "" }));
  });
}

function collectionItem(listed) {
  const collection = { ...listed, name: listed.name || "default" };
  const { name, documents, without, searched } = collection;
  const isDefault = name === "default";
  const names = (list) => ({ names: list.join(t(", ")) });
  return h(
    "li.row",
    h(
      "div",
      h("h3", h("a", { href: link("search", { c: !isDefault && name }) }, name)),
      facts(
        t("{n} document|{n} documents", { n: documents }),
        without.length > 0 &&
          t("Without {names}", names(without.map((stage) => serviceNames()[stage]))),
        Object.keys(searched).length > 0 &&
          t("Also searches {names}", names(Object.keys(searched))),
      ),
    ),
    h(
      "div.actions",
      writeAction(t("Settings"), () => configure(collection)),
      !isDefault && writeAction(t("Remove"), () => drop(collection)),
    ),
  );
}

export default async function collectionsPage(_, signal) {
  const { collections } = await call("list_collections", {}, signal);
  return [
    heading(
      t("Collections"),
      t("Each keeps a data set apart. To start one, load a file into it."),
      chooseFiles({ class: "primary" }),
    ),
    readOnlyNotice(),
    h("ul.rows", collections.map(collectionItem)),
  ];
}
