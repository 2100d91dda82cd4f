// The reader: any member's document, opened at the matching place, while the monitor measures the visit.

import "../monitor.js";
import { address, documentPath, get } from "../shared/api.js";
import { $, empty, facts, fill, h, icon, warning, worded } from "../shared/dom.js";
import { day, size } from "../shared/format.js";
import { go } from "../shared/navigation.js";
import { Report, delivered } from "../shared/report.js";
import { barActions, placeActions } from "./actions.js";
import { Stepper } from "./matches.js";
import { PART, loadPart } from "./passages.js";
import { pdfView } from "./pdf.js";
import { pictureView } from "./picture.js";
import { textView } from "./text.js";

const FAILURES = { 404: "This document is no longer there", 503: "This document cannot be reached now" };

const here = (changes) => address(location.pathname, { ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });

function bar({ q, scope }, title, details, ...controls) {
  const onclick = (event) => {
    if (history.state?.from !== "/") return;
    event.preventDefault();
    history.back();
  };
  const href = address("/", { q, scope: q && (scope || "local") });
  const back = h("a.button.quiet", { href, onclick, "aria-label": "Back to the search", title: "Back to the search" }, icon("back"));
  return h("div.bar", h("div", back, h("div.grow", h("h1", { tabindex: -1, dir: "auto", title }, title), details), controls));
}

async function viewOf(about, { q, view }, { passages }, signal) {
  if (/^(png|jpe?g|gif|webp)$/.test(about.type)) return pictureView(about, passages);
  if (about.type !== "pdf" || view === "text") return textView(passages, about.type);
  return pdfView(about.id, q, passages, signal).catch((error) => {
    signal.throwIfAborted();
    return { ...textView(passages, about.type), problem: `Only the text is shown. ${error.message}` };
  });
}

/** Another view or part of the document takes this one's place in the history, so Back still leads to the results. */
const turn = (label, changes) => h("button", { onclick: () => go(here({ ...changes, turned: "true" }), { replace: true }) }, label);

async function show(id, wanted, signal) {
  const { q = "" } = wanted;
  const report = new Report(q, wanted.scope === "network" ? "network" : "local", wanted.report);
  const [details, place, earlier] = await Promise.all([
    get(documentPath(id), { q }, signal),
    get(documentPath(id, "/place"), {}, signal),
    delivered().then(() => get(`/api/reports/${encodeURIComponent(report.id)}/${encodeURIComponent(id)}`, { same: wanted.turned }, signal)),
  ]);
  const about = { ...details, ...place, title: details.title || details.name.split("/").at(-1) };
  const at = /^\d{1,6}$/.test(wanted.at) ? Number(wanted.at) : about.snippet.passage;
  const part = await loadPart(id, q, at, signal);
  const view = await viewOf(about, wanted, part, signal);
  signal.throwIfAborted();

  let monitor;
  const count = (feature) => monitor?.count(feature);
  const stepper = new Stepper(part.passages, view, signal);
  const same = { report: report.id };
  const origin = facts(about.path ? "This computer" : about.peer, about.name !== about.title && about.name, about.author, day(about.date), about.size && size(about.size),
    about.private && h("span.tag", icon("lock"), "Private"));
  const otherView = wanted.view === "text" ? turn("Show the pages", { ...same, view: "" }) : turn("Show as text", { ...same, view: "text" });
  document.title = `${about.title} · SPINA`;
  fill($("#reader"),
    bar(wanted, about.title, origin, stepper.element, barActions(about, at, count)),
    h("div.about", h("div.row", placeActions(about, count), about.type === "pdf" && otherView), view.problem && warning(view.problem)),
    h("div.sheets",
      part.first && turn("The part before", { ...same, at: String(part.first - 1) }),
      view.element,
      part.first + PART < part.total && turn("The next part", { ...same, at: part.first + PART }),
    ),
  );
  $("#reader h1").focus();
  await stepper.start(part.passages[at - part.first]);
  signal.throwIfAborted();
  monitor = new SpinaMonitor((reading) => report.visit(id, reading), { downloads: 0, bookmarks: 0, external: 0, ...earlier });
  signal.addEventListener("abort", () => monitor.stop());
}

/** It is read until `signal` aborts. */
export async function openReader(id, signal) {
  const wanted = Object.fromEntries(new URLSearchParams(location.search));
  fill($("#reader"), bar(wanted, "Opening…"));
  scrollTo(0, 0);
  try {
    await show(id, wanted, signal);
  } catch (error) {
    if (signal.aborted) return;
    const why = error.status === 404 ? "Its owner has removed it, or does not share it." : error.message;
    const again = h("button", { onclick: () => go(location.href) }, "Try again");
    fill($("#reader"), bar(wanted, "Not opened"), empty(FAILURES[error.status] ?? "This document could not be opened", h("p", worded(why)), again));
    $("#reader h1").focus();
  }
}
