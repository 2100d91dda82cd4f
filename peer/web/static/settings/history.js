// One recorded search, with its visits.

import { facts, h, iconButton } from "../shared/dom.js";
import { duration, moment, plural } from "../shared/format.js";
import { readerLink } from "../shared/links.js";

const ACTS = {
  scroll_turns: ["turn"],
  selections: ["selection"],
  copies: ["copy", "copies"],
  prints: ["print"],
  downloads: ["download"],
  bookmarks: ["bookmark"],
  returns: ["return"],
};

function visitView(visit) {
  return h("li",
    h("a", { href: readerLink(visit.id), title: visit.snippet }, visit.title || visit.id),
    facts(
      "dwell_s" in visit && duration(visit.dwell_s),
      "scroll_depth" in visit && `${Math.round(100 * visit.scroll_depth)}% scrolled`,
      Object.entries(ACTS).map(([name, nouns]) => visit[name] && plural(Number(visit[name]), ...nouns)),
      visit.external && "opened elsewhere",
    ),
  );
}

export function reportView({ time, query, task, shown, visits, to_contribute }, erase) {
  const heading = query || "Opened without a search";
  return h("li",
    h("div.grow",
      h("strong", h("bdi", heading)),
      facts(moment(time), task && `task: ${task}`, shown.length && `${plural(shown.length, "result")} seen`,
        to_contribute && h("span.tag.accent", "To be contributed")),
    ),
    iconButton("close", `Erase “${heading}”`, erase),
    visits.length && h("ul.whole.visits", visits.map(visitView)),
  );
}
