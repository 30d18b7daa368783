// English is written in place, and zh.js has the Chinese for each phrase.

import zh from "./zh.js";

export const language =
  localStorage.getItem("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en");
export const locale =
  language === "zh" ? "zh-CN" : navigator.language.startsWith("en") ? navigator.language : "en";

const numbers = new Intl.NumberFormat(locale, { maximumFractionDigits: 1 });

export const number = (value) => numbers.format(value);

/** A phrase with its {values}. One with a bar has a singular and a plural, which `n` chooses between. */
export function t(phrase, values = {}) {
  const forms = (language === "zh" ? (zh.phrases[phrase] ?? phrase) : phrase).split("|");
  const shown = (value) => (typeof value === "number" ? number(value) : value);
  return forms.at(values.n === 1 ? 0 : -1).replace(/\{(\w+)\}/g, (_, name) => shown(values[name]));
}

/** A user's own categories stay as they are. */
export const categoryName = (name) =>
  language === "zh" && Object.hasOwn(zh.categories, name) ? zh.categories[name] : name;

export const sentimentName = (name) =>
  ({ negative: t("Negative"), neutral: t("Neutral"), positive: t("Positive") })[name] ?? name;

const LABEL_CLAUSE =
  /"[^"]*"|“[^”]*”|(?<![\w.])(category|sentiment|language|lang)[:：](\([^()]*\)|["“「]?\p{sc=Han}+["”」]?)/gu;
const LABELS = {
  category: zh.categories,
  sentiment: zh.sentiments,
  language: zh.languages,
  lang: zh.languages,
};

/** A query may name a label as the Chinese console shows it. A user's own category may be called so too. */
export const withLabelsInEnglish = (query) =>
  query.replace(LABEL_CLAUSE, (whole, field, values) => {
    if (!field) return whole;
    const either = (value, chinese) => {
      const english = Object.keys(LABELS[field]).find((name) => LABELS[field][name] === chinese);
      if (!english || values.includes(english)) return value;
      return field === "category" ? `(${english} OR ${chinese})` : english;
    };
    return `${field}:${values.replace(/["“「]?(\p{sc=Han}+)["”」]?/gu, either)}`;
  });

export const languageName = (code) => ({ zh: t("Chinese"), en: t("English") })[code] ?? t("Other");

/** For a document's `lang` attribute, which picks its fonts and its line breaks. */
export const languageTag = (code) => ({ zh: "zh-CN", en: "en" })[code];

export const entityTypes = () => ({ PER: t("Person"), LOC: t("Place"), ORG: t("Organisation") });
