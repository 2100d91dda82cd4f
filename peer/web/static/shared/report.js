// A part of a report: the results that were seen, or one visit. It waits in the browser until the peer has it on disk.

import { call } from "./api.js";

const WAITING = "waiting ";
const newId = () => crypto.getRandomValues(new BigUint64Array(2)).reduce((id, part) => id + part.toString(36), "");

export const currentTask = () => localStorage.getItem("task") ?? "";

export class Report {
  shown = [];
  #visits = [];
  #key = WAITING + newId();
  #sent = "";

  constructor(query, scope, id = newId()) {
    Object.assign(this, { query, scope, id, task: currentTask() });
  }

  /** A visit is filed under the id of the very copy that was read: a private one then never counts for the group. */
  visit(id, reading) {
    this.#visits = [{ ...reading, id }];
    this.send();
  }

  send() {
    const { query, scope, task, shown } = this;
    const json = JSON.stringify({ report_id: this.id, query, scope, task, shown, visits: this.#visits });
    if (json === this.#sent || !(shown.length || this.#visits.length)) return;
    localStorage.setItem(this.#key, (this.#sent = json));
    deliver(this.#key);
  }
}

const waiting = () => Object.keys(localStorage).filter((key) => key.startsWith(WAITING));
const delivering = new Set();

function deliver(key) {
  const json = localStorage.getItem(key);
  if (!json) return; // Another tab has just delivered it.
  const delivery = call("POST", "/api/reports", JSON.parse(json), { keepalive: json.length < 20_000 })
    .then(() => true, (error) => error.status === 400)
    .then((settled) => settled && localStorage.getItem(key) === json && localStorage.removeItem(key))
    .finally(() => delivering.delete(delivery));
  delivering.add(delivery);
}

/** Resolves when the peer has answered about everything that was sent. */
export const delivered = () => Promise.all(delivering);

/** Sends what a closed tab, or a peer that was stopped, left waiting. */
export function resend() {
  waiting().forEach(deliver);
  return delivered();
}

export function forgetAll() {
  for (const key of [...waiting(), "task", "route"]) localStorage.removeItem(key);
}
