// Questions and short notices.

import { h } from "./dom.js";
import { t } from "./i18n.js";

const TOAST_SECONDS = 6;
const UNDO_SECONDS = 20;

export function toast(message, { failed = false, undo = null } = {}) {
  function onclick() {
    note.remove();
    undo().catch(toastFailure);
  }
  const note = h(
    failed ? "p.toast.failed" : "p.toast",
    message,
    undo && h("button", { onclick }, t("Undo")),
  );
  document.getElementById("toasts").append(note);
  setTimeout(() => note.remove(), 1000 * (undo ? UNDO_SECONDS : TOAST_SECONDS));
}

export const toastFailure = (error) =>
  error.name === "AbortError" || toast(error.message, { failed: true });

/** Resolves to whether it was submitted. If `submit` throws, the dialog stays open and says why. */
export function ask(title, content, verb, submit) {
  const problem = h("p.problem", { role: "alert" });
  const confirm = h("button.primary", verb);

  async function onsubmit(event) {
    event.preventDefault();
    const values = Object.fromEntries(new FormData(event.target));
    confirm.disabled = true;
    confirm.ariaBusy = "true";
    try {
      await submit?.(values);
      dialog.close("submitted");
    } catch (error) {
      problem.textContent = error.message;
      confirm.disabled = false;
      confirm.ariaBusy = null;
    }
  }

  const cancel =
    submit && h("button", { type: "button", onclick: () => dialog.close() }, t("Cancel"));
  const form = h(
    "form",
    { onsubmit },
    h("h2", title),
    content,
    problem,
    h("footer", cancel, confirm),
  );
  const dialog = h("dialog", { "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "submitted");
    });
  });
}
