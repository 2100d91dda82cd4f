// The search box and the controls around it.

import { get } from "../shared/api.js";
import { $, fill, h } from "../shared/dom.js";
import { pastedLink } from "../shared/links.js";
import { go } from "../shared/navigation.js";
import { currentTask } from "../shared/report.js";
import { asked, refine, searchLink } from "./asking.js";
import { closeCompletions } from "./completion.js";

const FILTERS = ["type", "after", "peer"];
const PERIODS = { "Past week": 7, "Past month": 31, "Past year": 365 };
const box = $("#q");

const filterPattern = (name) => new RegExp(`(?:^|\\s)${name}:(?:"([^"]*)"|(\\S+))`, "gi");
const option = (value, text = value) => h("option", { value }, text);
const chosenScope = () => $("#scope :checked")?.value;

function choose(select, value) {
  if (![...select.options].some((each) => each.value === value)) select.append(option(value));
  select.value = value;
}

// A filter is written into the query, where it can be seen, edited and learnt.
function setFilter(name, value) {
  const filter = value && ` ${name}:${/\s/.test(value) ? `"${value}"` : value}`;
  go(searchLink((box.value.replace(filterPattern(name), "") + filter).trim(), chosenScope()));
}

function sayWhoSees(enrolled) {
  const network = "Your ultra-peer sees the query. Members who are asked are not told by whom.";
  const join = !enrolled && [" ", h("a", { href: "/network" }, "Join a network")];
  fill($("#who-sees"), chosenScope() === "network" ? network : "Nobody else sees the query.", join);
}

export function showForm(wanted, status) {
  closeCompletions();
  $("#scope [value=network]").disabled = !status.enrolled;
  $(`#scope [value=${wanted.scope === "network" ? "network" : "local"}]`).checked = true;
  sayWhoSees(status.enrolled);
  for (const name of FILTERS) {
    const [, quoted, bare] = filterPattern(name).exec(wanted.q) ?? [];
    choose($(`#${name}`), quoted ?? bare ?? "");
  }
  for (const name of ["sort", "rank"]) choose($(`#${name}`), wanted[name]);
  $("#task").value = currentTask();
}

export async function offerChoices(status) {
  if (status.meaning) $("#rank").append(option("semantic", "By meaning"));
  const tasks = new Set([...status.tasks, ...(await get("/api/tasks")).tasks]);
  fill($("#tasks"), [...tasks].map((task) => option(task)));
}

export function offerOwners(names) {
  const known = new Set([...$("#peer").options].map((each) => each.value));
  $("#peer").append(...[...new Set(names)].filter((name) => !known.has(name)).map((name) => option(name)));
}

for (const [text, days] of Object.entries(PERIODS)) {
  $("#after").append(option(new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10), text));
}
for (const name of FILTERS) $(`#${name}`).onchange = ({ target }) => setFilter(name, target.value);
for (const name of ["sort", "rank"]) $(`#${name}`).onchange = ({ target }) => refine({ [name]: target.value, stall: "" });

$("#ask").onsubmit = (event) => {
  event.preventDefault();
  go(pastedLink(box.value) ?? searchLink(box.value.trim(), chosenScope()));
};
$("#scope").onchange = () => (asked().q ? $("#ask").requestSubmit() : sayWhoSees(true));
$("#task").onchange = ({ target }) => {
  localStorage.setItem("task", target.value.trim());
  if (asked().q) refine({});
};

addEventListener("keydown", (event) => {
  if ($("#search").hidden || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
  const titles = [...document.querySelectorAll(".hit h2 a")];
  const at = titles.indexOf(event.target.closest(".hit")?.querySelector("h2 a"));
  const target = { "/": box, j: titles[at + 1], k: titles[at - 1] }[event.key];
  if (!target) return;
  event.preventDefault();
  target.focus();
  target.select?.();
});
