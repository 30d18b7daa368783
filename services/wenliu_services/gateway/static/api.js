// Calls the server, for the page's collection and in the reader's time zone.

import { mayRetryWithToken, storedToken } from "./access.js";
import { explained } from "./errors.js";
import { timeZone } from "./format.js";
import { t, withLabelsInEnglish } from "./i18n.js";
import { currentCollection } from "./route.js";

const DEFAULT_SECONDS = 30;
// How long the server may be silent. Some calls answer only when all their work is done.
const SECONDS = {
  status: 10,
  access: 10,
  watch: 6,
  preview_source: 60,
  list_topics: 120,
  propose_words: 120,
};
const UNLIMITED = new Set([
  "upload",
  "workbook",
  "reprocess",
  "retry_dead_letters",
  "configure_collection",
  "drop_collection",
]);
// The server refuses a field that a request does not have.
const WITHOUT_COLLECTION = new Set([
  "status",
  "list_collections",
  "list_categories",
  "list_dead_letters",
  "retry_dead_letters",
  "segment",
  "tag",
  "add_words",
  "remove_words",
  "dismiss_words",
  "list_words",
]);
const WITH_TIME_ZONE = new Set([
  "search",
  "complete_query",
  "correct_query",
  "watch",
  "add_alert",
  "list_stories",
  "get_story",
  "list_trends",
  "list_topics",
]);

const failure = ({ status, message }) =>
  Object.assign(new Error(explained(message, status)), { status, original: message });
const unreachable = (message) =>
  Object.assign(new Error(message), { status: "UNAVAILABLE", isSilence: true });

/** Gives up on a request whose next step takes too long. */
function deadline(name, leaving) {
  const seconds = SECONDS[name] ?? DEFAULT_SECONDS;
  const late = new AbortController();
  async function within(step) {
    const timer = !UNLIMITED.has(name) && setTimeout(() => late.abort(), seconds * 1000);
    try {
      return await step;
    } catch {
      leaving?.throwIfAborted();
      throw unreachable(
        late.signal.aborted
          ? t("The server has not answered for {n} seconds.", { n: seconds })
          : t("The server does not answer."),
      );
    } finally {
      clearTimeout(timer);
    }
  }
  return { within, signal: AbortSignal.any([late.signal, leaving].filter(Boolean)) };
}

/** Resolves to the response, and to `within`, through which its body must be read. */
export async function post(path, body, leaving) {
  const { within, signal } = deadline(path.match(/\/(\w+)/)[1], leaving);
  const token = storedToken();
  const headers = {
    ...(typeof body === "string" && { "Content-Type": "application/json" }),
    ...(token && { Authorization: `Bearer ${token}` }),
  };
  const response = await within(fetch(path, { method: "POST", headers, body, signal }));
  if (response.ok) return { response, within };
  if (response.status === 401 && (await mayRetryWithToken(token))) return post(path, body, leaving);
  // A proxy in between may answer in a way of its own.
  const answer = await within(response.json()).catch(() => ({}));
  throw answer.error ? failure(answer.error) : unreachable(`HTTP ${response.status}`);
}

export function completed(method, request) {
  const isQuestion = ["MATCH_ANY", "MATCH_MEANING"].includes(request.match);
  return {
    ...(!WITHOUT_COLLECTION.has(method) && { collection: currentCollection() }),
    ...(WITH_TIME_ZONE.has(method) && { time_zone: timeZone }),
    ...request,
    ...(request.query && !isQuestion && { query: withLabelsInEnglish(request.query) }),
    ...(request.filter && { filter: withLabelsInEnglish(request.filter) }),
  };
}

const send = (method, request, signal) =>
  post(`v1/${method}`, JSON.stringify(completed(method, request)), signal);

/** An integer that a number would round, such as a post's id, stays as its digits. */
const parse = (text) =>
  JSON.parse(text, (_, value, context) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source)
      ? context.source
      : value,
  );

export async function call(method, request = {}, signal = undefined) {
  const { response, within } = await send(method, request, signal);
  return parse(await within(response.text()));
}

export async function* stream(method, request, signal) {
  const { response, within } = await send(method, request, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const next = () => within(reader.read());
  let rest = "";
  try {
    for (let chunk = await next(); !chunk.done; chunk = await next()) {
      const lines = chunk.value.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop();
      for (const answer of lines.map(parse)) {
        if (answer.error) throw failure(answer.error);
        yield answer;
      }
    }
  } finally {
    // It frees the connection when the caller stops early.
    reader.cancel().catch(() => {});
  }
}

export const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
