// The reader's token, and what it allows.

import { ask } from "./dialogs.js";
import { h } from "./dom.js";
import { t } from "./i18n.js";
import { redraw } from "./route.js";
import { action, field } from "./widgets.js";

/** The one open question, which all calls wait for. After a refusal only "Sign in" asks again. */
let asking = null;

/** As the server said for `token`. `collections` is empty unless it may read only those. */
export const access = { token: undefined, may_write: true, collections: [] };

export const storedToken = () => sessionStorage.getItem("token");

function askForToken(wasWrong) {
  const token = h("input", {
    name: "token",
    type: "password",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
  });
  const hint = wasWrong
    ? t("That token was not accepted.")
    : t("It is kept until this tab is closed.");
  return ask(
    t("This server needs a token"),
    field(t("Token"), token, hint),
    t("Sign in"),
    (form) => {
      sessionStorage.setItem("token", form.token.trim());
      asking = null;
    },
  );
}

export async function mayRetryWithToken(refused) {
  if (refused !== storedToken()) return true;
  sessionStorage.removeItem("token");
  return (asking ??= askForToken(Boolean(refused)));
}

export async function signIn() {
  if (await askForToken(false)) redraw();
}

export function signOut() {
  // With the token go the matches that Live keeps.
  sessionStorage.clear();
  asking = Promise.resolve(false);
  redraw();
}

/** A button that changes something on the server. */
export const writeAction = (label, work, attributes = {}) =>
  action(label, work, {
    ...attributes,
    ...(!access.may_write && { disabled: true, title: t("Read-only") }),
  });

export const writeForm = (onsubmit, ...content) =>
  h("form", { onsubmit }, h("fieldset.adding", { disabled: !access.may_write }, content));

export const readOnlyNotice = () =>
  !access.may_write &&
  h(
    "p.notice",
    t("Your token is read-only. To make changes, sign out and use one that can write."),
  );
