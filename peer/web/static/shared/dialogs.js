// Telling and asking. Importing it also makes any failed call show its reason.

import { ApiError } from "./api.js";
import { $, fill, h } from "./dom.js";

let fading;

export function toast(message) {
  fill($("#toast"), h("p", message.replaceAll("`", "")));
  clearTimeout(fading);
  fading = setTimeout(() => fill($("#toast")), 3000 + 50 * message.length);
}

/** Resolves to the dialog's form if the user agrees, and otherwise to null. */
export function ask(title, agree, ...content) {
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const buttons = h("div.row", cancel, h("button.primary", { value: "yes" }, agree));
  const form = h("form", { method: "dialog" }, h("h2", title), content, buttons);
  const dialog = document.body.appendChild(h("dialog", { "aria-label": title }, form));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes" ? form : null);
    };
  });
}

export async function copy(text, message) {
  const copied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
  if (copied) toast(message);
  else await ask("Copy this", "Done", h("input", { value: text, readonly: true, "aria-label": "Text to copy" }));
}

function explain(event, error) {
  if (error instanceof ApiError) toast(error.message);
  if (error instanceof ApiError || error?.name === "AbortError") event.preventDefault();
}

addEventListener("unhandledrejection", (event) => explain(event, event.reason));
addEventListener("error", (event) => explain(event, event.error));
