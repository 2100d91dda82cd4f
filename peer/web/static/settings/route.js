// A picture of one search: from this computer, through its ultra-peer, to the members.

import { h, svg } from "../shared/dom.js";
import { moment, plural } from "../shared/format.js";

const ROW = 30;
const MOST_OF_A_KIND = 12;
const [SELF, HUB, FAR_HUB, MEMBER] = [56, 220, 360, 490];

const clipped = (name) => (name.length > 22 ? `${name.slice(0, 21)}…` : name);
const curve = (x, y, toX, toY) => svg("path", { d: `M${x} ${y}C${(x + toX) / 2} ${y} ${(x + toX) / 2} ${toY} ${toX} ${toY}` });

function station(x, y, name) {
  return [svg("circle", { cx: x, cy: y, r: 8 }), svg("text", { x, y: y + 26, "text-anchor": "middle" }, clipped(name))];
}

function ends({ route, silent, offline, known, asked }, groupOf) {
  const kinds = [["answered", "answered", route], ["silent", "no answer", silent], ["away", "away", offline]];
  const rows = kinds.flatMap(([look, said, names]) => [
    ...names.slice(0, MOST_OF_A_KIND).map((name) => ({ look, said, name, group: look === "away" ? "" : groupOf(name) })),
    ...(names.length > MOST_OF_A_KIND ? [{ look, said, name: `${names.length - MOST_OF_A_KIND} more`, group: "" }] : []),
  ]);
  const spared = known - asked - offline.length;
  if (spared > 0) rows.push({ look: "spared", said: "not needed", name: plural(spared, "member"), group: "" });
  return rows.sort((a, b) => a.group.localeCompare(b.group));
}

/** `groupOf(name)` names a member's group, or is "" for this peer's own. */
export function routeView(network, hub, groupOf) {
  const rows = ends(network, groupOf);
  const height = Math.max(rows.length * ROW, 60) + 20;
  const middle = height / 2;
  const yOf = (row) => middle + ROW * (rows.indexOf(row) - (rows.length - 1) / 2);
  const far = new Map([...Map.groupBy(rows, ({ group }) => group)].filter(([group]) => group)
    .map(([group, members]) => [group, (yOf(members[0]) + yOf(members.at(-1))) / 2]));
  const label = rows.map(({ name, said }) => `${name}: ${said}`).join("; ") || "Nobody shares anything yet";
  const picture = svg("svg.route", { viewBox: `0 0 750 ${height}`, role: "img", "aria-label": label },
    curve(SELF, middle, HUB, middle),
    rows.map((row) => svg(`g.${row.look}`,
      row.group ? curve(FAR_HUB, far.get(row.group), MEMBER, yOf(row)) : curve(HUB, middle, MEMBER, yOf(row)),
      svg("circle", { cx: MEMBER, cy: yOf(row), r: 5 }),
      svg("text", { x: MEMBER + 13, y: yOf(row) + 4 }, clipped(row.name), svg("tspan", { dx: 8 }, row.said)),
    )),
    [...far].map(([group, y]) => [curve(HUB, middle, FAR_HUB, y), station(FAR_HUB, y, group)]),
    station(SELF, middle, "This computer"),
    station(HUB, middle, hub),
  );
  return [
    h("div.scrolls", { tabindex: 0, role: "group", "aria-label": "The route" }, picture),
    h("p.faint", `At ${moment(network.time)}. A member is asked only if it may hold one of the best hits.`),
  ];
}
