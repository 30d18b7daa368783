// The server's messages are in English. This explains them to a reader of Chinese.

import { language } from "./i18n.js";
import { causes, messages } from "./zh-errors.js";

const literal = (text) => text.replace(/[.*+?^$()|[\]\\]/g, "\\$&");

const PATTERNS = Object.entries(messages).map(([template, chinese]) => [
  new RegExp(`^${literal(template).replace(/\{(\w+)\}/g, "(?<$1>.*?)")}$`, "s"),
  chinese,
]);

/** A message with no translation follows a Chinese sentence on its kind of failure. */
export function explained(message, status = undefined) {
  if (language !== "zh" || !message) return message;
  for (const [pattern, chinese] of PATTERNS) {
    const found = message.match(pattern);
    const part = (_, name) =>
      name === "reason" ? explained(found.groups.reason) : found.groups[name];
    if (found) return chinese.replace(/\{(\w+)\}/g, part);
  }
  return status ? `${causes[status] ?? causes.INTERNAL}（${message}）` : message;
}
