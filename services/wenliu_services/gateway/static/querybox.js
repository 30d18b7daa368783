// The box in which a query is typed, with its suggestions.

import { call } from "./api.js";
import { h, swap } from "./dom.js";
import { number, t } from "./i18n.js";
import { amended, go } from "./route.js";

const TYPING_MILLISECONDS = 120;

/** Submitting it puts the query in the URL as `q`, with the values of any other `fields`. */
export function queryBox({ query, match, filter }, verb, placeholder, fields = []) {
  const list = h("ul.suggestions", {
    id: "suggestions",
    role: "listbox",
    "aria-label": t("Suggestions"),
  });
  const input = h("input", {
    id: "query",
    "data-key": "query",
    type: "search",
    value: query,
    placeholder,
    role: "combobox",
    autocomplete: "off",
    spellcheck: "false",
    "aria-label": t("Query"),
    "aria-controls": "suggestions",
    "aria-expanded": "false",
    oninput,
    onkeydown,
    onblur: close,
  });
  let suggestions = [];
  let chosen = -1;
  let timer;

  function show() {
    const option = ({ query, total }, place) =>
      h(
        "li",
        {
          id: `suggestion-${place}`,
          role: "option",
          "aria-selected": String(place === chosen),
          onpointerdown: () => submit(query),
        },
        h("span", query),
        h("span.figure", number(total)),
      );
    swap(list, suggestions.map(option));
    input.ariaExpanded = String(suggestions.length > 0);
    input.setAttribute("aria-activedescendant", chosen < 0 ? "" : `suggestion-${chosen}`);
  }

  function close() {
    clearTimeout(timer);
    [timer, suggestions, chosen] = [null, [], -1];
    show();
  }

  function oninput() {
    // Suggestions are counted in the query language, which a question is not in.
    if (!input.value.trim() || match !== "MATCH_ALL") return close();
    clearTimeout(timer);
    chosen = -1;
    const own = (timer = setTimeout(async () => {
      const answer = await call("complete_query", { query: input.value, filter }).catch(() => ({
        suggestions: [],
      }));
      if (own !== timer) return;
      suggestions = answer.suggestions;
      show();
    }, TYPING_MILLISECONDS));
  }

  function onkeydown(event) {
    // An input method has its own use for these keys.
    if (event.isComposing || !suggestions.length) return;
    const step = { ArrowDown: 1, ArrowUp: suggestions.length }[event.key];
    if (step) {
      chosen = ((chosen + 1 + step) % (suggestions.length + 1)) - 1;
      show();
    } else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  }

  function submit(text) {
    input.value = text;
    close();
    go(amended({ q: text.trim(), ...Object.fromEntries(new FormData(form)) }));
  }

  function onsubmit(event) {
    event.preventDefault();
    submit(suggestions[chosen]?.query ?? input.value);
  }

  const form = h(
    "form.query",
    { role: "search", onsubmit },
    h("div", input, list),
    h("button.primary", { "data-key": "submit" }, verb),
    fields,
  );
  return form;
}
