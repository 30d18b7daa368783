// Calls the server. When that wants a token, the reader is asked for it.

import { ask } from "./dialogs.js";
import { h } from "./dom.js";
import { t } from "./i18n.js";
import { field } from "./widgets.js";

/** The one open question, which all calls wait for. After a refusal only a reload asks again. */
let asking = null;

const failure = ({ status, message }) => Object.assign(new Error(message), { status });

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

async function post(method, request, signal) {
  const token = sessionStorage.getItem("token");
  const headers = {
    "Content-Type": "application/json",
    ...(token && { Authorization: `Bearer ${token}` }),
  };
  const body = JSON.stringify(request);
  const response = await fetch(`v1/${method}`, { method: "POST", headers, body, signal }).catch(
    () => {
      signal?.throwIfAborted();
      throw failure({ status: "UNAVAILABLE", message: t("The server does not answer.") });
    },
  );
  if (response.ok) return response;
  if (response.status === 401) {
    const isNew = token !== sessionStorage.getItem("token");
    if (isNew || (await (asking ??= askForToken(Boolean(token)))))
      return post(method, request, signal);
  }
  // A proxy in between may answer in a way of its own.
  const answer = await response.json().catch(() => ({}));
  throw failure(answer.error ?? { status: "UNAVAILABLE", message: `HTTP ${response.status}` });
}

export async function call(method, request = {}, signal = undefined) {
  return (await post(method, request, signal)).json();
}

export async function* stream(method, request, signal) {
  const reader = (await post(method, request, signal)).body
    .pipeThrough(new TextDecoderStream())
    .getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop();
    for (const answer of lines.map((line) => JSON.parse(line))) {
      if (answer.error) throw failure(answer.error);
      yield answer;
    }
  }
}

export const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
