// Finishes the word that is being typed. The words come from this computer's index, so typing sends nothing out.

import { get } from "../shared/api.js";
import { $, fill, h } from "../shared/dom.js";

const box = $("#q");
const list = $("#completions");
let asking;
let typed = "";
let chosen = -1;

function show(completions) {
  const pick = (text) => (event) => {
    event.preventDefault();
    box.value = text;
    box.form.requestSubmit();
  };
  fill(list, completions.map((text, n) => h("li", { id: `completion-${n}`, role: "option", onmousedown: pick(text) }, text)));
  list.hidden = !completions.length;
  box.ariaExpanded = String(!list.hidden);
  box.removeAttribute("aria-activedescendant");
  chosen = -1;
}

function move(step) {
  const options = [...list.children];
  chosen = ((chosen + 1 + step + options.length + 1) % (options.length + 1)) - 1;
  options.forEach((option, n) => (option.ariaSelected = String(n === chosen)));
  box.setAttribute("aria-activedescendant", options[chosen]?.id ?? "");
  box.value = options[chosen]?.textContent ?? typed;
}

export function closeCompletions() {
  asking?.abort();
  show([]);
}

box.oninput = () => {
  asking?.abort();
  asking = new AbortController();
  typed = box.value;
  get("/api/complete", { q: typed }, asking.signal).then(({ completions }) => show(completions), () => {});
};
box.onblur = closeCompletions;
box.onkeydown = (event) => {
  const action = { ArrowDown: () => move(1), ArrowUp: () => move(-1), Escape: closeCompletions }[event.key];
  if (list.hidden || !action || event.isComposing) return;
  event.preventDefault();
  action();
};
