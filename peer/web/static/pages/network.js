import "../settings/joining.js";
import { routeView } from "../settings/route.js";
import { get, post } from "../shared/api.js";
import { ask } from "../shared/dialogs.js";
import { $, facts, fill, h, warning } from "../shared/dom.js";
import { absence, plural } from "../shared/format.js";
import { refresh, watchStatus, whenChanged } from "../shared/status.js";

const ROLES = { ultrapeer: "Ultra-peer", standby: "Standby" };

function section(selector, content) {
  fill($(selector), content);
  $(selector).closest("section").hidden = !$(selector).hasChildNodes();
}

function memberView(member, own) {
  const { id, name, person, role, online, documents } = member;
  return h("li",
    h(online ? "span.dot.online" : "span.dot"),
    h("div.grow", h("strong", name), facts(person, online ? "online" : absence(member), documents && `${plural(documents, "document")} shared`)),
    id === own && h("span.tag.accent", "This computer"),
    ROLES[role] && h("span.tag", ROLES[role]),
  );
}

function groupView({ name, documents, fit, mine }) {
  const move = async () => {
    if (!(await ask(`Move to ${name}?`, "Move", h("p", "Its ultra-peer will see your network searches, and get what you contribute.")))) return;
    await post("/api/groups/move", { group: name });
    refresh();
  };
  return h("li",
    h("div.grow", h("strong", name), facts(plural(documents, "document"), `${Math.round(100 * fit)}% fit`)),
    mine ? h("span.tag.accent", "Your group") : h("button", { onclick: move }, "Move here"),
  );
}

const showProblems = whenChanged((problems) => fill($("#problems"), problems.map(warning)));

const showMembers = whenChanged(([members, own, route]) => {
  const current = members.filter(({ revoked }) => !revoked).sort((a, b) => b.online - a.online || a.name.localeCompare(b.name));
  const mine = members.find(({ id }) => id === own)?.group;
  const hubOf = (group) => members.find((member) => member.group === group && member.role === "ultrapeer")?.name ?? "Ultra-peer";
  const groupOf = (name) => {
    const group = members.find((member) => member.name === name)?.group ?? mine;
    return group === mine ? "" : hubOf(group);
  };
  section("#members", current.map((member) => memberView(member, own)));
  section("#route", route && routeView(route, hubOf(mine), groupOf));
});

// Working out the fit reads the whole vocabulary, so it is done only when the groups or this peer's own change.
const showGroups = whenChanged(async ([groups]) => {
  section("#groups", groups.length > 1 && (await get("/api/groups")).groups.map(groupView));
});

watchStatus(async ({ connected, enrolled, id, problems }) => {
  showProblems(problems);
  const { members } = connected ? await get("/api/members") : { members: [] };
  showMembers([members, id, enrolled && JSON.parse(localStorage.getItem("route"))]);
  const groups = new Set(members.filter(({ online }) => online).map(({ group }) => group));
  await showGroups([[...groups].sort(), members.find((member) => member.id === id)?.group]);
});
