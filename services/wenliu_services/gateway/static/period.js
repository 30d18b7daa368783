// The query and the dates that stories and trends are asked for.

import { h } from "./dom.js";
import { t } from "./i18n.js";
import { queryBox } from "./querybox.js";
import { amended, go } from "./route.js";

export const periodOf = (params) => ({ query: params.get("q"), after: params.get("after"), before: params.get("before") });

export function periodControls(params) {
  const date = (name, label) => h("label.inline", label, h("input", { name, type: "date", value: params.get(name) }));
  function onsubmit(event) {
    event.preventDefault();
    go(amended(Object.fromEntries(new FormData(event.target))));
  }
  const isSet = params.has("after") || params.has("before");
  return h(
    "div.period",
    queryBox(params.get("q"), t("Narrow"), t("All documents, or those that match")),
    h(
      "form.actions",
      { onsubmit },
      date("after", t("From")),
      date("before", t("Before")),
      h("button", { "data-key": "period" }, t("Apply")),
      isSet && h("a.button", { href: amended({ after: "", before: "" }) }, t("Latest")),
    ),
  );
}
