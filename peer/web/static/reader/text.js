// A document as clean text.

import { h, highlighted } from "../shared/dom.js";
import { pageName } from "../shared/format.js";

const FIXED_WIDTH = /^(xls.?|ods|[ct]sv|jsonl?|xml|ya?ml|toml|log|py|js|ts|c|h|cpp|rs|go|java|r|m|sh|sql)$/;

/** A view has an `element`, and `reveal(passage, n)` resolves to the marks of a passage's nth match, or to its place. */
export function textView(passages, type) {
  const element = h(FIXED_WIDTH.test(type) ? "article.prose.fixed" : "article.prose");
  const spans = new Map();
  let paragraph;
  passages.forEach((passage, n) => {
    const turned = passage.page !== passages[n - 1]?.page;
    if (turned && passage.label) element.append(h("h2", pageName(passage.label)));
    if (turned) paragraph = element.appendChild(h("p"));
    spans.set(passage, paragraph.appendChild(h("span", highlighted(passage.text, passage.highlights))));
  });
  if (!passages.some(({ text }) => text.trim())) element.append(h("p", "SPINA found no text in this file, and knows it only by its name."));
  const reveal = async (passage, n) => [spans.get(passage).querySelectorAll("mark")[n] ?? spans.get(passage)];
  return { element, reveal };
}
