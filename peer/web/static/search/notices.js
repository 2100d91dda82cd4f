// What is said above the hits: who was searched, who was not, and what to try when nothing is found.

import { get } from "../shared/api.js";
import { empty, h, warning, worded } from "../shared/dom.js";
import { absence, number, plural } from "../shared/format.js";
import { refine, searchLink } from "./asking.js";

const NAMED = 5;

export function summary(count, { more, scope, network }) {
  const found = more ? `The first ${number(count)} results` : plural(count, "result");
  if (scope === "local") return `${found} on this computer`;
  const asked = `${network.answered} of ${network.asked} answered`;
  return `${found} from the network${network.asked ? ` · ${asked}` : ""}`;
}

// Sleeping laptops are ordinary, so this is no warning.
function whoIsAway(names) {
  const said = (members) => {
    const lines = names.slice(0, NAMED).map((name) => `${name} is ${absence({ seen: members.find((each) => each.name === name)?.seen })}`);
    const others = names.length > NAMED ? `, and so are ${names.length - NAMED} more` : "";
    return `${lines.join("; ")}${others}. What they share was not searched.`;
  };
  const notice = h("p.notice", said([]));
  get("/api/members").then(({ members }) => (notice.textContent = said(members)), () => {});
  return notice;
}

function nothingFound(wanted, { network, hint, scope }, enrolled) {
  const widen = enrolled && scope === "local" && wanted.scope === "local";
  return empty(
    network.complete ? "Nothing matches" : "Nothing matches in what could be searched",
    h("p", worded(hint || "Try fewer or other words, or take a filter away.")),
    widen && h("button", { onclick: () => refine({ scope: "network" }) }, "Search the network too"),
  );
}

const undoable = (text, label, changes) => h("p.notice", h("span", text), h("button.quiet", { onclick: () => refine(changes) }, label));

export function notices(wanted, reply, enrolled) {
  const { network, did_you_mean: better } = reply;
  const { like, unlike } = wanted;
  const opinions = [like.length && `more like ${like.length}`, unlike.length && `less like ${unlike.length}`].filter(Boolean);
  return [
    network.reasons.filter((reason) => !reason.startsWith("Offline")).map(warning),
    network.offline.length && whoIsAway(network.offline),
    better && h("p", "Did you mean ", h("a", { href: searchLink(better) }, h("bdi", better)), "?"),
    wanted.stall && undoable(`Only the stall “${wanted.stall}”.`, "Show all", { stall: "" }),
    wanted.diverse && undoable("Moving past what you have seen and read.", "Back to the best", { diverse: "", seen: [] }),
    opinions.length && undoable(`Steered by you: ${opinions.join(" and ")} that you marked.`, "Undo", { like: [], unlike: [] }),
    reply.hits.length ? reply.hint && h("p.notice", reply.hint) : nothingFound(wanted, reply, enrolled),
  ];
}

/** Below the empty search box. */
export function welcome(status) {
  const tips = ['"an exact phrase"', "-without", "photosyn*", "type:pdf", "after:2025", "author:name"];
  return [
    status.problems.map(warning),
    !status.introduced && h("p.notice", "A few choices are still yours to make. ", h("a", { href: "/welcome" }, "Set up SPINA")),
    h("p.faint", `${plural(status.documents, "document")} on this computer${status.indexing ? " so far" : ""}. `,
      !status.documents && h("a", { href: "/folders" }, "Add a folder")),
    h("p.tips.faint", tips.map((tip) => h("code", tip))),
  ];
}
