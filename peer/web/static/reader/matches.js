// Steps from match to match.

import { h, iconButton } from "../shared/dom.js";
import { number } from "../shared/format.js";

export class Stepper {
  #matches;
  #view;
  #at = -1;
  #current = [];
  #output = h("output.faint");

  constructor(passages, view, signal) {
    this.#matches = passages.flatMap((passage) => {
      const points = passage.highlights.length && Array.from(passage.text);
      return passage.highlights.map((span, n) => ({ passage, n, word: points.slice(...span).join("").toLowerCase() }));
    });
    this.#view = view;
    this.element = h("div.row.stepper", { hidden: !this.#matches.length },
      this.#output,
      iconButton("up", "Previous match", () => this.step(-1)),
      iconButton("down", "Next match", () => this.step(1)),
    );
    addEventListener("keydown", ({ key, target, ctrlKey, metaKey }) => {
      const step = { n: 1, N: -1, p: -1 }[key];
      if (step && !ctrlKey && !metaKey && !target.closest("dialog")) this.step(step);
    }, { signal });
  }

  /** Goes to the passage's rarest match, which is what its snippet showed, or to the passage itself if it has none. */
  async start(passage) {
    const alike = Map.groupBy(this.#matches, ({ word }) => word);
    const here = this.#matches.filter((match) => match.passage === passage);
    const at = this.#matches.indexOf(here.sort((a, b) => alike.get(a.word).length - alike.get(b.word).length)[0]);
    this.#output.value = `${number(this.#matches.length)} in all`;
    if (at >= 0) await this.#goTo(at);
    else if (passage?.number) (await this.#view.reveal(passage, 0))[0].scrollIntoView({ block: "center" });
  }

  step(by) {
    const count = this.#matches.length;
    if (count) this.#goTo((Math.max(this.#at + by, -1) + count) % count);
  }

  async #goTo(at) {
    const { passage, n } = this.#matches[(this.#at = at)];
    this.#output.value = `${number(at + 1)} of ${number(this.#matches.length)}`;
    const marks = await this.#view.reveal(passage, n);
    if (this.#at !== at) return;
    this.#current.forEach((mark) => mark.classList.remove("current"));
    (this.#current = marks).forEach((mark) => mark.classList.add("current"));
    marks[0].scrollIntoView({ block: "center" });
  }
}
