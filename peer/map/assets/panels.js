// The lists beside a map, and its tooltip. Queries and titles only ever become text nodes.
"use strict";

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const named = (query) => query || "(no query)";

function listPeaks(log, choose) {
  const through = (peak) => log.streams.findIndex(({ points }) =>
    points.some((point, step) => point.query === peak.query && points[step + 1]?.query === peak.to));
  const items = log.peaks.map((peak, i) => element("li", {}, element("button", { type: "button", onclick: () => choose(through(peak)) },
    element("b", {}, String(i + 1)),
    element("span", {}, named(peak.query), element("small", {}, `→ ${named(peak.to)}`)),
    element("small", { title: `Height, from ${counted(peak.jumps, "jump")}` }, peak.height.toFixed(2)))));
  log.section.querySelector(".peaks").replaceChildren(...items.length ? items : [element("li", { className: "hint" }, "No query stands out.")]);
}

function listPaths(log, inApp, choose) {
  const query = (text) => inApp && text ? element("a", { href: `/?q=${encodeURIComponent(text)}`, target: "_top" }, text) : named(text);
  log.items = log.streams.map(({ points, time }, number) => {
    const day = inApp ? `${new Date(time * 1000).toLocaleDateString(undefined, { dateStyle: "medium" })} · ` : "";
    const onclick = (event) => {
      event.preventDefault();
      choose(log.chosen === number ? -1 : number);
    };
    return element("li", {}, element("details", {},
      element("summary", { onclick }, element("span", {}, named(points[0].query)), element("small", {}, day + counted(points.length, "click"))),
      element("ol", {}, ...points.map((point) => element("li", {}, query(point.query), element("small", {}, point.title))))));
  });
  log.section.querySelector(".paths").replaceChildren(...log.items);
}

function updatePaths(log, find) {
  log.items.forEach((item, number) => {
    item.hidden = !log.streams[number].points.some((point) => point.words.includes(find));
    item.firstChild.open = number === log.chosen;
  });
  const drawn = log.streams.length < log.total ? `The latest ${log.streams.length} of ${counted(log.total, "path")} are drawn. The surface is fitted to all.` : "";
  log.section.querySelector(".shown").textContent = log.items.every((item) => item.hidden) ? "No path that is drawn matches." : drawn;
}

function showTip(point) {
  const tip = document.getElementById("tip");
  tip.hidden = !point;
  if (!point) return;
  const next = point.jump === null ? "the path ends here" : `then a jump of ${point.jump.toFixed(2)}`;
  tip.replaceChildren(element("b", {}, named(point.query)), element("p", {}, point.title), element("small", {}, `Step ${point.step + 1}, ${next}`));
}

function moveTip({ clientX, clientY }) {
  const [left, above] = [clientX > innerWidth / 2, clientY > innerHeight - 160];
  Object.assign(document.getElementById("tip").style, {
    left: left ? "auto" : `${clientX + 14}px`, right: left ? `${innerWidth - clientX + 14}px` : "auto",
    top: above ? "auto" : `${clientY + 14}px`, bottom: above ? `${innerHeight - clientY + 14}px` : "auto",
  });
}
