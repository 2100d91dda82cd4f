// Beside the list: the food court, words to add, and where to go next.

import { get } from "../shared/api.js";
import { $, fill, h } from "../shared/dom.js";
import { readerLink } from "../shared/links.js";
import { go } from "../shared/navigation.js";
import { asked, refine, searchLink } from "./asking.js";

const section = (heading, content) => [h("h2", heading), content];

function stallView({ label, size, exemplar, hits }, { wanted, linkTo }) {
  const chosen = wanted.stall === label;
  const narrow = () => refine({ stall: chosen ? "" : label });
  const samples = [exemplar, ...hits.filter(({ id }) => id !== exemplar.id)].slice(0, 3);
  return h("li.stall",
    h("button", { "aria-pressed": chosen, onclick: narrow }, h("bdi", label), h("span.tag", String(size))),
    h("ul", samples.map((hit) => h("li", h("a", { href: linkTo(hit.id, hit.passage), title: hit.snippet }, hit.title)))),
  );
}

export function showExploring({ stalls, related, hits }, list) {
  const { q } = list.wanted;
  const word = (text) => h("button", { onclick: () => go(searchLink(`${q} ${text}`)) }, `+ ${text}`);
  const focused = document.activeElement.closest(".stall") && document.activeElement.textContent;
  $(".explore").hidden = !hits.length;
  $("#show-stalls").ariaPressed = String(Boolean(list.wanted.stalls));
  fill($("#stalls"), stalls.length && section("Stalls", h("ul.stalls", stalls.map((stall) => stallView(stall, list)))));
  fill($("#related"), related.length && section("Words to add", h("div.chips", related.map(word))));
  fill($("#next"));
  [...document.querySelectorAll(".stall button")].find((button) => button.textContent === focused)?.focus();
}

export async function showWhereNext(q, signal) {
  const { queries, documents } = await get("/api/map/next", { q, limit: 3 }, signal);
  const links = [
    ...queries.map(({ query }) => h("a", { href: searchLink(query) }, `“${query}”`)),
    ...documents.filter(({ title }) => title).map(({ id, title }) => h("a", { href: readerLink(id) }, title)),
  ];
  fill($("#next"), links.length && section("Where to next", h("ul", links.map((link) => h("li", link)))));
}

$("#show-stalls").onclick = () => refine({ stalls: asked().stalls ? "" : "true", stall: "", diverse: "", seen: [] });
