// Follows a standing query across broken connections, without starving the browser's other tabs.

import { sleep, stream } from "./api.js";

// How long a broken connection can be mended with no gap.
const KEEP_SECONDS = 300;
const HEARTBEAT_SECONDS = 1;
const RECONNECT_SECONDS = 1;
// A browser has six connections to a server for all its tabs. So only the tab that was used last
// holds one open, and each other tab collects its matches this often.
const POLL_SECONDS = 4;

function takeTurn(signal) {
  const own = String(Math.random());
  const take = () => localStorage.setItem("watcher", own);
  take();
  addEventListener("focus", take, { signal });
  return () => localStorage.getItem("watcher") === own;
}

/** `onAnswer` gets each response, heartbeats too. `onFailure` is told whether it has given up. */
export async function follow(search, cursor, signal, onAnswer, onFailure) {
  const hasTurn = takeTurn(signal);
  const request = { ...search, keep_seconds: KEEP_SECONDS, heartbeat_seconds: HEARTBEAT_SECONDS };
  while (!signal.aborted) {
    let pause = RECONNECT_SECONDS;
    try {
      let until;
      for await (const answer of stream("watch", { ...request, cursor }, signal)) {
        cursor = answer.cursor;
        onAnswer(answer);
        until ??= Date.now() + 500 * HEARTBEAT_SECONDS;
        if (hasTurn() || Date.now() < until) continue;
        pause = POLL_SECONDS;
        break;
      }
      if (pause !== POLL_SECONDS) onFailure({}, false);
    } catch (error) {
      if (signal.aborted) return;
      const hasExpired = error.status === "NOT_FOUND" && Boolean(cursor);
      const isFinal = !hasExpired && error.status !== "UNAVAILABLE";
      if (hasExpired) cursor = "";
      onFailure({ error, hasExpired }, isFinal);
      if (isFinal) return;
    }
    await sleep(pause);
  }
}
