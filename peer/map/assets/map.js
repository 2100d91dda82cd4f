// The page's state and its controls. All the maps share one state, so they stay aligned.
"use strict";

const PLAY_MILLISECONDS = 700;
const WHOLE_MAP = [[-0.07, 1.07], [-0.07, 1.07]];
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

const logs = [...document.querySelectorAll(".log")].map((section, i) => {
  const { peaks, regions, streams: total } = data.logs[i];
  data.drawings[i].streams.forEach(({ points }, stream) => points.forEach((point, step) =>
    Object.assign(point, { stream, step, words: `${point.query} ${point.title}`.toLowerCase() })));
  return { ...data.drawings[i], peaks, regions, total, section, plot: section.querySelector(".plot"), chosen: -1, items: [] };
});
const state = { view: "map", step: 0, refitted: false, find: "", ranges: WHOLE_MAP, layers: Math.max(...logs.map((log) => log.cells.length)) };

function update(changes) {
  Object.assign(state, changes);
  byId("step").value = state.step;
  byId("step-name").value = state.step ? `Step ${state.step}` : "All steps";
  const colours = palette();
  const config = {
    responsive: true, scrollZoom: true, displaylogo: false, doubleClick: false, showTips: false,
    modeBarButtons: [state.view === "map" ? ["zoomIn2d", "zoomOut2d", wholeMap, "toImage"] : ["resetCameraLastSave3d", "toImage"]],
  };
  return Promise.all(logs.map((log) => {
    updatePaths(log, state.find);
    return Plotly.react(log.plot, traces(log, state, colours), layout(log, state, log.plot, colours), config);
  }));
}

const wholeMap = { name: "Whole map", title: "Whole map", icon: Plotly.Icons.home, click: () => update({ ranges: WHOLE_MAP }) };

function connect(log) {
  const choose = (stream) => {
    log.chosen = stream;
    return update();
  };
  listPeaks(log, choose);
  listPaths(log, data.inApp, choose);
  const pointOf = ({ points: [{ customdata }] }) => customdata && log.streams[customdata[0]].points[customdata[1]];
  log.plot.on("plotly_hover", (event) => showTip(pointOf(event)));
  log.plot.on("plotly_unhover", () => showTip(null));
  log.plot.on("plotly_click", (event) => {
    const point = pointOf(event);
    // A 3D scene reports its click again on each redraw, so redraw later, and only for a new path.
    if (!point || point.stream === log.chosen) return;
    setTimeout(() => choose(point.stream).then(() => log.items[point.stream].scrollIntoView({ block: "nearest" })));
  });
  log.plot.on("plotly_relayout", () => {
    if (state.view === "map") update({ ranges: [log.plot.layout.xaxis.range, log.plot.layout.yaxis.range] });
  });
}

let player = null;
function play(on) {
  clearInterval(player);
  const advance = () => update({ step: (state.step + 1) % (state.layers + 1) }).then(() => state.step || play(false));
  player = on ? setInterval(advance, PLAY_MILLISECONDS) : null;
  byId("play").textContent = on ? "Pause" : "Play";
  if (on) advance();
}

byId("step").max = state.layers;
byId("step").oninput = ({ target }) => update({ step: target.valueAsNumber });
byId("play").onclick = () => play(!player);
byId("view").onchange = ({ target }) => update({ view: target.value });
byId("refitted").onchange = ({ target }) => update({ refitted: target.checked });
byId("find").oninput = ({ target }) => update({ find: target.value.trim().toLowerCase() });
addEventListener("pointermove", moveTip, true);
matchMedia("(prefers-color-scheme: dark)").onchange = () => update();

update().then(() => {
  logs.forEach(connect);
  return update();
}).then(() => { document.body.dataset.ready = "true"; });
