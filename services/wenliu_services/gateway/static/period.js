// The query and the dates that stories and trends are asked for.

import { h } from "./dom.js";
import { t } from "./i18n.js";
import { queryBox } from "./querybox.js";

export const periodOf = (params) => ({
  query: params.get("q"),
  after: params.get("after"),
  before: params.get("before"),
});

export function periodControls(params) {
  const date = (name, label) =>
    h(
      "label.inline",
      label,
      h("input", { name, type: "date", value: params.get(name), "data-key": name }),
    );
  const dates = [date("after", t("From")), date("before", t("Before"))];
  return h(
    "div.period",
    queryBox(params.get("q"), t("Apply"), t("All documents, or those that match"), dates),
  );
}
