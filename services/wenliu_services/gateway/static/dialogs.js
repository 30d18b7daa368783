// Questions and short notices.

import { h } from "./dom.js";
import { t } from "./i18n.js";

const TOAST_SECONDS = 6;

export function toast(message, failed = false) {
  const note = h(failed ? "p.toast.failed" : "p.toast", message);
  document.getElementById("toasts").append(note);
  setTimeout(() => note.remove(), TOAST_SECONDS * 1000);
}

/** Resolves to whether it was submitted. If `submit` throws, the dialog stays open and says why. */
export function ask(title, content, verb, submit) {
  const problem = h("p.problem", { role: "alert" });
  const confirm = h("button.primary", verb);

  async function onsubmit(event) {
    event.preventDefault();
    const values = Object.fromEntries(new FormData(event.target));
    confirm.disabled = true;
    try {
      await submit?.(values);
      dialog.close("submitted");
    } catch (error) {
      problem.textContent = error.message;
      confirm.disabled = false;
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
