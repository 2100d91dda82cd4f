// One hit, with its reasons, its copies and its drafts.

import { facts, h, highlighted, icon } from "../shared/dom.js";
import { day, pageName, plural } from "../shared/format.js";
import { copyLink, copyPath, isNetworkPath, isWebAddress } from "../shared/links.js";
import { toggleOpinion } from "./asking.js";

const privateTag = () => h("span.tag", icon("lock"), "Private");

function reason({ effect, text }) {
  const [look, sign, said] = effect > 0 ? ["up", "↑", "Raised"] : effect < 0 ? ["down", "↓", "Lowered"] : ["level", "•", "Matched"];
  return h("li", h(`span.effect.${look}`, { role: "img", "aria-label": said }, sign), text);
}

function movement(places) {
  const far = places === Infinity ? "far" : Math.abs(places);
  return places && (places > 0 ? h("span.tag.accent", `↑ ${far} above text order`) : h("span.tag", `↓ ${far} below text order`));
}

/** `linkTo(id, passage)` addresses the reader. `risen` counts the places gained on the text order. */
export function hitView(hit, { linkTo, wanted, risen }) {
  const panels = [];
  const disclosure = (selector, label, items) => {
    const panel = h("ul.panel", { hidden: true }, items);
    panels.push(panel);
    const onclick = ({ currentTarget }) => (currentTarget.ariaExpanded = String(!(panel.hidden = !panel.hidden)));
    return h(selector, { "aria-expanded": false, onclick }, label);
  };
  const place = (copy) =>
    h("li", facts(h("a", { href: linkTo(copy.id) }, copy.name), copy.peer, copy.private && privateTag()));
  const opinion = (name, label) => {
    const attributes = { "aria-pressed": wanted[name].includes(hit.id), onclick: () => toggleOpinion(name, hit.id) };
    return h("button.quiet.extra", attributes, label);
  };
  const extra = (label, onclick) => h("button.quiet.extra", { onclick }, label);
  const learned = hit.why.some(({ source, effect }) => effect > 0 && /^(pp|pg|gg|group)/.test(source));
  const path = hit.locations.map(({ url }) => url).find(isNetworkPath);
  const name = isWebAddress(hit.name) ? hit.name.split("/")[2] : hit.name;

  return h("li.hit", { "data-id": hit.id },
    h("span.kind", { "data-type": hit.type, title: hit.type }, hit.type === "record" ? icon("record") : hit.type.slice(0, 4) || "file"),
    h("h2", h("a", { href: linkTo(hit.id, hit.passage), dir: "auto" }, hit.title), movement(risen)),
    facts(
      hit.own ? "This computer" : hit.peer,
      name !== hit.title && name,
      hit.author,
      day(hit.date),
      pageName(hit.page),
      hit.private && privateTag(),
    ),
    hit.snippet && h("p.snippet", { dir: "auto" }, highlighted(hit.snippet, hit.highlights)),
    h("div.actions",
      disclosure(learned ? "button.quiet.learned" : "button.quiet", "Why here?", hit.why.map(reason)),
      hit.locations.length > 1 && disclosure("button.quiet", `In ${hit.locations.length} places`, hit.locations.map(place)),
      hit.drafts.length && disclosure("button.quiet", plural(hit.drafts.length, "similar draft"), hit.drafts.map(place)),
      opinion("like", "More like this"),
      opinion("unlike", "Not this"),
      !hit.private && extra("Copy link", () => copyLink(hit.id, hit.passage)),
      path && extra("Copy path", () => copyPath(path)),
    ),
    panels,
  );
}
