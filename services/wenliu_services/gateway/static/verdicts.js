// Why a document has its category, sentiment and spam score, and the buttons that correct them.

import { access, writeAction } from "./access.js";
import { call } from "./api.js";
import { meter, ranking } from "./charts.js";
import { toast } from "./dialogs.js";
import { h } from "./dom.js";
import { percent } from "./format.js";
import { categoryName, sentimentName, t } from "./i18n.js";
import { clause, redraw } from "./route.js";
import { badge, checkbox, chips, later, note, panel, select } from "./widgets.js";

const MOST_REASONS = 8;
const MOST_COPIES = 1000;
// Fewer than the browser's connections, so that the rest of the console still answers.
const REPORTS_AT_ONCE = 4;

async function copyIds({ id, duplicate_group: group }, signal) {
  if (!group) return [];
  const request = {
    filter: `${clause("group", group)} -${clause("id", id)}`,
    unfold: true,
    limit: MOST_COPIES,
  };
  return (await call("search", request, signal)).hits.map((hit) => hit.id);
}

/** Makes a panel's buttons. Unless its copies are corrected too, one of them takes a document's place. */
function corrector({ id }, copies, method) {
  const choice =
    copies.length > 0 &&
    checkbox(t("Also its copy|Also its {n} copies", { n: copies.length }), {
      checked: true,
      disabled: !access.may_write,
    });
  async function report(request) {
    const ids = [id, ...(choice?.control?.checked ? copies : [])];
    for (let at = 0; at < ids.length; at += REPORTS_AT_ONCE)
      await Promise.all(
        ids.slice(at, at + REPORTS_AT_ONCE).map((id) => call(method, { id, ...request })),
      );
    toast(t("Saved for {n} document.|Saved for {n} documents.", { n: ids.length }));
    redraw();
  }
  const button = (label, request) =>
    writeAction(label, () => report(request()), { "data-key": method });
  return { button, choice, undo: button(t("Undo"), () => ({ undo: true })) };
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

async function categoryVerdict({ id, category, category_score }, { button, choice, undo }, signal) {
  const [answer, { categories }] = await Promise.all([
    call("classify", { id }, signal),
    call("list_categories", {}, signal),
  ]);
  const names = [...new Set([...categories, category])]
    .filter(Boolean)
    .map((name) => [name, categoryName(name)]);
  const right = select(
    { "aria-label": t("The right category"), disabled: !access.may_write },
    names,
    category,
  );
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
      right,
      button(t("Correct"), () => ({ category: right.value })),
      answer.reported && undo,
    ),
    choice,
  ];
}

async function sentimentVerdict({ id, sentiment }, { button, choice, undo }, signal) {
  const answer = await call("check_sentiment", { id }, signal);
  const names = ["negative", "neutral", "positive"].map((name) => [name, sentimentName(name)]);
  const right = select(
    { "aria-label": t("The right sentiment"), disabled: !access.may_write },
    names,
    sentiment,
  );
  return [
    verdict(sentimentName(sentiment), answer.reported),
    answer.sentiment === sentiment &&
      reasons(t("The words that weighed most"), answer.reasons, "plain"),
    h(
      "div.actions",
      right,
      button(t("Correct"), () => ({ sentiment: right.value })),
      answer.reported && undo,
    ),
    choice,
  ];
}

async function spamVerdict({ id, spam, spam_score }, { button, choice }, signal) {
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
      button(label, () => request),
      choice,
    ),
  ];
}

export function verdictPanels(document, signal) {
  const copies = copyIds(document, signal);
  const lazy = (title, draw, method) =>
    panel(
      title,
      later(copies.then((ids) => draw(document, corrector(document, ids, method), signal))),
    );
  return [
    lazy(t("Category"), categoryVerdict, "report_category"),
    document.sentiment && lazy(t("Sentiment"), sentimentVerdict, "report_sentiment"),
    lazy(t("Spam filter"), spamVerdict, "report_spam"),
  ];
}
