// Why a document has its category and its spam score, and the buttons that correct them.

import { call } from "./api.js";
import { meter, ranking } from "./charts.js";
import { toast } from "./dialogs.js";
import { h } from "./dom.js";
import { percent } from "./format.js";
import { categoryName, t } from "./i18n.js";
import { redraw } from "./route.js";
import { action, badge, chips, note, select } from "./widgets.js";

const MOST_REASONS = 8;

function correction(label, method, request, key) {
  return action(
    label,
    async () => {
      await call(method, request());
      toast(t("Saved. The document has its new label."));
      redraw();
    },
    { "data-key": key },
  );
}

const verdict = (name, isReported, figure) =>
  h(
    "p.verdict",
    h("strong", name),
    isReported ? badge(t("Set by you"), "good") : h("span.figure", figure),
  );

function reasons(title, words, tone) {
  const chip = ({ word, weight }) => h(`span.chip.${tone}`, { title: weight.toFixed(2) }, word);
  return words.length > 0 && [note(title), chips(words.slice(0, MOST_REASONS).map(chip))];
}

export async function categoryVerdict({ id, category, category_score }, signal) {
  const [answer, { categories }] = await Promise.all([
    call("classify", { id }, signal),
    call("list_categories", {}, signal),
  ]);
  const names = [...new Set([...categories, category])]
    .filter(Boolean)
    .map((name) => [name, categoryName(name)]);
  const choice = select({ "aria-label": t("The right category") }, names, category);
  const rivals = answer.scores
    .filter((rival) => rival.category !== category && rival.score >= 0.01)
    .slice(0, 2);
  return [
    verdict(categoryName(category), answer.reported, percent(category_score)),
    meter(category_score),
    rivals.length > 0 &&
      ranking(
        rivals.map(({ category, score }) => ({
          label: categoryName(category),
          figure: percent(score),
          part: score,
        })),
      ),
    reasons(t("The words that weighed most"), answer.reasons, "plain"),
    h(
      "div.actions",
      choice,
      correction(
        t("Correct"),
        "report_category",
        () => ({ id, category: choice.value }),
        "category",
      ),
      answer.reported &&
        correction(t("Undo"), "report_category", () => ({ id, undo: true }), "category"),
    ),
  ];
}

export async function spamVerdict({ id, spam, spam_score }, signal) {
  const answer = await call("check_spam", { id }, signal);
  const [label, request] = answer.reported
    ? [t("Undo"), { undo: true }]
    : spam
      ? [t("This is not spam"), { verdict: "HAM" }]
      : [t("This is spam"), { verdict: "SPAM" }];
  return [
    verdict(
      spam ? t("Spam") : t("Not spam"),
      answer.reported,
      t("{share} spam", { share: percent(spam_score) }),
    ),
    meter(spam_score, "bad"),
    reasons(
      t("Words that speak for spam"),
      answer.reasons.filter(({ weight }) => weight > 0),
      "bad",
    ),
    reasons(
      t("Words that speak against it"),
      answer.reasons.filter(({ weight }) => weight < 0),
      "good",
    ),
    h(
      "div.actions",
      correction(label, "report_spam", () => ({ id, ...request }), "spam"),
    ),
  ];
}
