// The list of hits, and which of them were really on screen.

import { $, fill } from "../shared/dom.js";
import { readerLink } from "../shared/links.js";
import { Report } from "../shared/report.js";
import { hitView } from "./hit.js";

// A list that was replaced or left sooner than this, with nothing opened, was not looked at.
const LOOKED_AT_MS = 2000;

export class HitList {
  hits = [];
  #seen = new Set();
  #seenSince = Infinity;
  #observer = new IntersectionObserver((entries) => this.#notice(entries), { threshold: 0.5 });

  /** `textOrder`, if given, holds the ids that this ranking is compared with. */
  constructor(wanted, scope, textOrder) {
    Object.assign(this, { wanted, textOrder, report: new Report(wanted.q, scope) });
    fill($("#hits"));
  }

  linkTo = (id, at) => readerLink(id, { q: this.wanted.q, at, report: this.report.id, scope: this.report.scope });

  /** Adds those that are not listed yet, and returns the first. The order may have changed since the last page. */
  extend(hits) {
    const listed = new Set(this.hits.flatMap((hit) => [...hit.locations, ...hit.drafts].map(({ id }) => id)));
    const views = hits.filter(({ id }) => !listed.has(id)).map((hit) => {
      const place = this.hits.push(hit) - 1;
      const before = this.textOrder?.indexOf(hit.id) ?? place;
      return hitView(hit, { linkTo: this.linkTo, wanted: this.wanted, risen: before < 0 ? Infinity : before - place });
    });
    $("#hits").append(...views);
    views.forEach((view) => this.#observer.observe(view));
    return views[0];
  }

  get seen() {
    return this.hits.map(({ id }) => id).filter((id) => this.#seen.has(id));
  }

  sendReport({ opening = false } = {}) {
    this.#notice(this.#observer.takeRecords());
    if (!opening && Date.now() - this.#seenSince < LOOKED_AT_MS) return;
    this.report.shown = this.seen;
    this.report.send();
  }

  close() {
    this.sendReport();
    this.#observer.disconnect();
  }

  #notice(entries) {
    for (const { intersectionRatio, target } of entries) {
      if (intersectionRatio < 0.5) continue;
      this.#seen.add(target.dataset.id);
      this.#seenSince = Math.min(this.#seenSince, Date.now());
    }
  }
}
