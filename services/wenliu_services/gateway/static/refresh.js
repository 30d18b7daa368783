// A view that keeps itself current, and says how old it is when it cannot.

import { h, swap } from "./dom.js";
import { distance } from "./format.js";
import { t } from "./i18n.js";
import { failure } from "./widgets.js";

// A view is called stale when an update is this late.
const GRACE_SECONDS = 4;
// An update would clear a selection, so it waits this long for the text to be copied.
const COPY_SECONDS = 4;

const secondsSince = (time) => (Date.now() - time) / 1000;

/** Draws itself again and again while it can be seen. `draw` gets a function that does so at once. */
export async function refreshing(seconds, signal, draw, staleNotice = ageNotice) {
  const [notice, view] = [h("div"), h("div.stack")];
  let [turn, isAsking, askedAt, answeredAt, shownAt, outage] = [0, false, 0, 0, 0, null];
  let showsData = false;

  function isInUse() {
    const selection = getSelection();
    const isSelected = !selection.isCollapsed && view.contains(selection.anchorNode);
    return (
      view.matches(":active") || (isSelected && secondsSince(shownAt) < seconds + COPY_SECONDS)
    );
  }

  async function refresh() {
    const own = ++turn;
    [isAsking, askedAt] = [true, Date.now()];
    let error = null;
    const children = await draw(refresh).catch((thrown) => failure((error = thrown)));
    if (own !== turn || signal.aborted) return;
    [isAsking, answeredAt] = [false, Date.now()];
    outage = showsData && error?.status === "UNAVAILABLE" ? error : null;
    if (!outage && !(shownAt && isInUse())) {
      swap(view, children);
      [shownAt, showsData] = [Date.now(), !error];
    }
    showAge();
  }

  function showAge() {
    const isLate = isAsking && secondsSince(askedAt) > GRACE_SECONDS;
    const isStale = showsData && Boolean(outage || isLate);
    view.classList.toggle("stale", isStale);
    swap(notice, isStale && staleNotice(shownAt, outage));
  }

  await refresh();
  const timer = setInterval(() => {
    if (signal.aborted) return clearInterval(timer);
    if (!isAsking && !document.hidden && secondsSince(answeredAt) >= seconds) refresh();
    showAge();
  }, 250);
  return h("div.stack.refreshing", notice, view);
}

const ageNotice = (shownAt, outage) =>
  h(
    "p.problem",
    outage?.message ?? t("The server is slow to answer."),
    " ",
    t("Last updated {when}.", { when: distance(shownAt) }),
  );
