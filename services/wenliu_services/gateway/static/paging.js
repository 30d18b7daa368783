// Lists that go on: by pages that the URL remembers, or by growing in place.

import { h, swap } from "./dom.js";
import { t } from "./i18n.js";
import { amended } from "./route.js";
import { action, note } from "./widgets.js";

/** Tokens only lead forward, so the URL holds those of all pages so far. */
export const pageToken = (params) => params.getAll("page").at(-1);

export function pager(params, nextToken) {
  const trail = params.getAll("page");
  const button = (label, page) =>
    h("a.button", { href: amended({ page }), "data-key": label }, label);
  return (
    (trail.length > 0 || nextToken) &&
    h(
      "nav.actions",
      { "aria-label": t("Result pages") },
      trail.length > 1 && button(t("First page"), []),
      trail.length > 0 && button(t("Previous page"), trail.slice(0, -1)),
      h("span.quiet", t("Page {n}", { n: trail.length + 1 })),
      nextToken && button(t("Next page"), [...trail, nextToken]),
    )
  );
}

/** Shows the first `size` of the items that `load(limit)` gives, and more on request up to `most`. */
export async function growing(size, load, draw, most = 1000) {
  const place = h("div.stack");
  async function show(count) {
    // One beyond those shown tells whether there are more.
    const items = await load(Math.min(count + 1, most));
    const more =
      items.length > count
        ? action(t("Show more"), () => show(Math.min(4 * count, most)), {
            class: "more",
            "data-key": "more",
          })
        : items.length === most && note(t("Only the first {n} can be shown.", { n: most }));
    swap(place, [await draw(items.slice(0, count)), more]);
  }
  await show(size);
  return place;
}

/** The same for items that are all at hand. */
export const unfolding = (size, items, draw) => growing(size, () => items, draw, Infinity);
