// What is being asked for. All of it is in the address, so a search can be reloaded, bookmarked and gone back to.

import { address } from "../shared/api.js";
import { go } from "../shared/navigation.js";

const SINGLE = ["q", "scope", "rank", "sort", "stalls", "stall", "diverse"];
const LISTS = ["like", "unlike", "seen"];

export function asked() {
  const query = new URLSearchParams(location.search);
  return Object.fromEntries([
    ...SINGLE.map((name) => [name, query.get(name) ?? ""]),
    ...LISTS.map((name) => [name, query.getAll(name).slice(-100)]),
  ]);
}

/** Other words keep the way of searching, and drop what was said about the old results. */
export function searchLink(q, scope = asked().scope) {
  const { rank, sort, stalls } = asked();
  return address("/", { q, scope, rank, sort, stalls });
}

export const refine = (changes) => go(address("/", { ...asked(), ...changes }));

export function toggleOpinion(name, id) {
  const before = asked();
  const without = (list) => before[list].filter((other) => other !== id);
  const opinions = { like: without("like"), unlike: without("unlike") };
  if (!before[name].includes(id)) opinions[name].push(id);
  refine({ ...opinions, rank: before.rank === "text" ? "" : before.rank, sort: "" });
}
