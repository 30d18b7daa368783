// Builds elements. Strings only ever become text nodes and attribute values, never markup.

function fill(element, classes, parts) {
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  for (const child of present(parts)) element.append(child);
  return element;
}

const present = (children) => [children].flat(Infinity).filter((child) => child || child === 0);

/** As in h("a.chip", { href }, "text"). Arrays are flattened; false and null are left out. */
export function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag), classes, parts);
}

export function svg(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, parts);
}

/** Replaces an element's children. The focus goes back to whatever has the same `data-key`. */
export function swap(element, children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...present(children));
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** A link for a web address, and plain text for any other, such as `javascript:`. */
export function webLink(address, label = address) {
  if (!/^https?:\/\//i.test(address)) return h("span", label);
  return h("a.outward", { href: address, target: "_blank", rel: "noopener noreferrer" }, label);
}

/**
 * Text with `mark(piece, span)` for each span, and `plain(piece, start)` for what lies between.
 * Spans count code points, as the server does.
 */
export function withSpans(text, spans, mark, shift = 0, plain = (piece) => piece) {
  const characters = [...text];
  const pieces = [];
  let done = 0;
  for (const span of spans) {
    const start = Math.max(span.start - shift, done);
    const end = Math.min(span.end - shift, characters.length);
    if (start >= end) continue;
    pieces.push(
      plain(characters.slice(done, start).join(""), done),
      mark(characters.slice(start, end).join(""), span),
    );
    done = end;
  }
  return [...pieces, plain(characters.slice(done).join(""), done)];
}
