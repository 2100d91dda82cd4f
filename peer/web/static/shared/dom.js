// Builds elements. A string is always a text node here, so nothing in a document or a query can become markup.

export const $ = (selector) => document.querySelector(selector);

const present = (children) => children.flat(Infinity).filter((child) => child);

function built(element, classes, [first, ...rest]) {
  const hasAttributes = first?.constructor === Object;
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(hasAttributes ? first : {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (name.startsWith("aria-") || (value !== false && value != null)) element.setAttribute(name, value);
  }
  for (const child of present(hasAttributes ? rest : [first, ...rest])) element.append(child);
  return element;
}

/** `h("a.button", {href}, "text", child)`. The attributes are optional, and empty children are left out. */
export function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  return built(document.createElement(tag), classes, content);
}

export function svg(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  return built(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, content);
}

export const fill = (element, ...children) => element.replaceChildren(...present(children));
export const icon = (name) => svg("svg.icon", { "aria-hidden": true }, svg("use", { href: `/static/icons.svg#${name}` }));
export const facts = (...items) => h("p.facts", present(items).map((item) => (item instanceof Node ? item : h("span", { title: item }, h("bdi", item)))));

export function iconButton(name, label, onclick) {
  return h("button.quiet", { "aria-label": label, title: label, onclick }, icon(name));
}

/** The API counts code points, and a JavaScript string counts UTF-16 units. */
export function highlighted(text, spans) {
  if (!spans.length) return [text];
  const points = Array.from(text);
  const between = (start, end) => points.slice(start, end).join("");
  const parts = spans.flatMap(([start, end], n) => [between(spans[n - 1]?.[1] ?? 0, start), h("mark", between(start, end))]);
  return [...parts, between(spans.at(-1)[1])];
}

/** The peer's messages put commands between backquotes. */
export const worded = (message) => message.split("`").map((part, n) => (n % 2 ? h("code", part) : part));
export const warning = (message) => h("p.notice.warning", worded(message));
export const empty = (heading, ...rest) => h("div.empty", h("h2", heading), rest);
