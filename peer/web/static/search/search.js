// Runs the search that the address asks for.

import { get } from "../shared/api.js";
import { $, fill, warning } from "../shared/dom.js";
import { currentTask, delivered } from "../shared/report.js";
import { asked, refine } from "./asking.js";
import { showExploring, showWhereNext } from "./explore.js";
import { offerChoices, offerOwners, showForm } from "./form.js";
import { HitList } from "./list.js";
import { notices, summary, welcome } from "./notices.js";

const PAGE = 10;
const MOST_HITS = 1000;
const COMPARED = 100;
// A network that answers sooner than this is waited for, so that the list does not flicker.
const PATIENCE_MS = 200;

let status;
let list;
let running;
let left;

function search(wanted, changes = {}) {
  const parameters = { ...wanted, task: currentTask(), fold: wanted.rank !== "text", limit: PAGE, ...changes };
  return get("/api/search", parameters, running.signal);
}

async function loadStatus() {
  const [now, { introduced }] = await Promise.all([get("/api/status"), get("/api/settings")]);
  if (!introduced && !now.enrolled && !now.folders.length && !location.search) location.replace("/welcome");
  if (!status) offerChoices(now);
  status = { ...now, introduced };
}

async function textOrder(wanted) {
  if (["", "text"].includes(wanted.rank)) return undefined;
  const { hits } = await search(wanted, { rank: "text", limit: COMPARED, stalls: "", stall: "", diverse: "" });
  return hits.map(({ id }) => id);
}

function present(wanted, reply, order) {
  const hadFocus = $("#results").contains(document.activeElement) && document.activeElement !== $("#rank");
  list?.close();
  list = new HitList(wanted, reply.scope, order);
  const first = list.extend(reply.hits);
  if (hadFocus) first?.querySelector("a").focus();
  offerOwners(reply.hits.flatMap((hit) => hit.locations.map(({ peer }) => peer)));
  showExploring(reply, list);
  $("#results").ariaBusy = "false";
}

function count(reply) {
  $("#count").textContent = summary(list.hits.length, reply);
  $("#more").hidden = !reply.more;
  fill($("#notices"), notices(list.wanted, reply, status.enrolled));
}

/** This computer's hits stand in while the network is slow. */
function standIn(wanted, isAnswered) {
  const early = search(wanted, { scope: "local", stalls: "", stall: "" });
  const { signal } = running;
  Promise.all([early, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]).then(([reply]) => {
    if (isAnswered() || signal.aborted) return;
    present(wanted, reply);
    fill($("#notices"));
    $("#count").textContent = `${summary(reply.hits.length, reply)} · asking the network…`;
  }, () => {});
}

async function run(wanted) {
  let answered = false;
  const whole = Promise.all([search(wanted), textOrder(wanted)]).finally(() => (answered = true));
  if (wanted.scope === "network" && list?.wanted.q !== wanted.q) standIn(wanted, () => answered);
  const [reply, order] = await whole;
  present(wanted, reply, order);
  count(reply);
  if (reply.scope === "network") localStorage.setItem("route", JSON.stringify({ ...reply.network, time: Date.now() / 1000 }));
  showWhereNext(wanted.q, running.signal).catch(() => {});
}

function fail(error) {
  if (error.name === "AbortError") return;
  // Reading changes the ranking, and with it the stalls.
  if (error.status === 400 && asked().stall) return refine({ stall: "" });
  list?.close();
  list = undefined;
  for (const part of ["#hits", "#count", "#stalls", "#related", "#next"]) fill($(part));
  $("#results").ariaBusy = "false";
  fill($($("#found").hidden ? "#start" : "#notices"), warning(error.message));
}

export async function showSearch({ again }) {
  const wanted = asked();
  document.title = wanted.q ? `${wanted.q} · SPINA` : "SPINA";
  if (!again && list && left?.address === location.href) {
    left.focused.focus({ preventScroll: true });
    return scrollTo(0, left.scroll);
  }
  left = undefined;
  running?.abort();
  const { signal } = (running = new AbortController());
  $("#q").value = wanted.q;
  $("#search").classList.toggle("blank", !wanted.q);
  $("#found").hidden = !wanted.q;
  $("#more").hidden = true;
  $("#results").ariaBusy = "true";
  if (!wanted.q) $("#q").focus();
  scrollTo(0, 0);
  try {
    await Promise.all([(!status || !wanted.q) && loadStatus(), delivered()]);
    signal.throwIfAborted();
    wanted.scope = status.enrolled ? wanted.scope || status.scope : "local";
    showForm(wanted, status);
    if (wanted.q) await run(wanted);
    else fill($("#start"), welcome(status));
  } catch (error) {
    fail(error);
  }
}

// The place is noted on the click, before the address changes. It also covers a hit that opens in another tab.
for (const type of ["click", "auxclick"]) {
  $("#found").addEventListener(type, ({ target }) => {
    const link = target.closest("a[href^='/read/']");
    if (!link) return;
    left = { address: location.href, scroll: scrollY, focused: link };
    list.sendReport({ opening: true });
  });
}

$("#more").onclick = async () => {
  const reply = await search(list.wanted, { limit: Math.min(list.hits.length + PAGE, MOST_HITS) });
  list.extend(reply.hits)?.querySelector("a").focus();
  count(reply);
};

$("#something-new").onclick = () => {
  const seen = [...new Set([...asked().seen, ...list.seen])].slice(-100);
  refine({ diverse: "default", seen, stalls: "", stall: "", sort: "" });
};

document.addEventListener("visibilitychange", () => document.hidden && list?.sendReport());
addEventListener("pagehide", () => list?.sendReport());
