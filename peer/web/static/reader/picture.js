// A picture, below whatever was read from it.

import { documentPath, ticketed } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { textView } from "./text.js";

/** It has the shape of `textView`. */
export async function pictureView({ id, title, type }, passages) {
  const text = textView(passages, type);
  const picture = h("img.picture", { src: await ticketed(documentPath(id, "/raw")), alt: title });
  return { ...text, element: [passages.length && text.element, picture] };
}
