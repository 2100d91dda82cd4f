// Turns one log and the page's state into plotly traces and a layout.
"use strict";

const LONGEST_CELL_EDGE = 0.3;
const LONGEST_LABEL = 30;

function palette() {
  const probe = document.body.appendChild(document.createElement("span"));
  const names = ["ink", "faint", "rule", "accent", "peak", "sea", "card", "land-1", "land-2", "land-3", "land-4", "land-5"];
  const colours = Object.fromEntries(names.map((name) => {
    probe.style.color = `var(--${name})`;
    return [name, getComputedStyle(probe).color];
  }));
  probe.remove();
  const land = [0.08, 0.35, 0.58, 0.78, 1].map((height, i) => [height, colours[`land-${i + 1}`]]);
  return { ...colours, terrain: [[0, colours.sea], [0.04, colours.sea], ...land] };
}

// Plotly reads tags in its labels, so a query must be escaped to stay text.
const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const shortened = (text, signs = [...text]) => signs.length > LONGEST_LABEL ? signs.slice(0, LONGEST_LABEL - 1).join("") + "…" : text;
const halo = (colours) => Array(4).fill(`0 0 3px ${colours.card}`).join(", ");
const at = ([x, y]) => ({ x, y });

function heightAt(log, heights, { x, y }) {
  const nearest = (value) => Math.round((value - log.axis[0]) / (log.axis.at(-1) - log.axis[0]) * (log.axis.length - 1));
  return heights[nearest(y)]?.[nearest(x)] ?? 0;
}

function cellEdges(log, step) {
  return (log.cells[step] ?? [])
    .flatMap(([a, b, c]) => [[a, b], [b, c], [c, a]])
    .map((edge) => edge.map((stream) => log.streams[stream].points[step]))
    .filter(([a, b]) => Math.hypot(a.x - b.x, a.y - b.y) < LONGEST_CELL_EDGE);
}

function traces(log, state, colours) {
  const flat = state.view === "map";
  const heights = state.refitted ? log.refitted_heights : log.heights;
  const lift = (point) => state.view === "layers" ? point.step + 1 : heightAt(log, heights, point) + 0.02;
  const scatter = (name, points, style) => ({
    name, type: flat ? "scatter" : "scatter3d", hoverinfo: "skip", ...style,
    x: points.map((point) => point?.x ?? null),
    y: points.map((point) => point?.y ?? null),
    z: flat ? undefined : points.map((point) => point ? lift(point) : null),
  });
  const lines = (name, runs, opacity, line) =>
    scatter(name, runs.flatMap((run) => [...run, null]), { mode: "lines", opacity, line: { ...line, width: line.width * (flat ? 1 : 2) } });
  const dots = (name, points, opacity, size, color) => scatter(name, points, {
    mode: "markers", hoverinfo: "none", customdata: points.map((point) => [point.stream, point.step]),
    marker: { size: flat ? size : size / 2, color, opacity, line: { width: size > 6 ? 1 : 0, color: colours.card } },
  });

  const soFar = (stream) => stream.points.slice(0, state.step || undefined);
  const paths = log.streams.map(soFar);
  const chosen = log.streams[log.chosen];
  const ahead = chosen && soFar(chosen).length === chosen.points.length && state.view !== "layers" ? chosen.ahead.map(at) : [];
  const marked = paths.flat().filter((point) => state.find ? point.words.includes(state.find) : point.step + 1 === state.step);
  const steps = state.step ? [state.step - 1] : state.view === "layers" ? [...log.cells.keys()] : [];
  const ground = { name: "surface", x: log.axis, y: log.axis, z: heights, colorscale: colours.terrain, showscale: false, hoverinfo: "skip" };
  const unmarked = { highlight: false };
  const peaks = state.view === "layers" ? [] : log.peaks;
  return [
    flat && { ...ground, type: "contour", zmin: 0, zmax: 1, contours: { start: 0.05, end: 1, size: 0.05 }, line: { width: 0, smoothing: 1 } },
    state.view === "relief" && { ...ground, type: "surface", cmin: 0, cmax: 1, contours: { x: unmarked, y: unmarked, z: unmarked }, lighting: { ambient: 0.85, diffuse: 0.3, specular: 0 } },
    lines("cells", steps.flatMap((step) => cellEdges(log, step)), steps.length > 1 ? 0.07 : 0.35, { color: colours.accent, width: 0.7 }),
    lines("paths", paths, chosen ? 0.12 : state.view === "layers" ? 0.4 : 0.2, { color: colours.ink, width: 0.8 }),
    dots("clicks", paths.flat(), chosen || marked.length ? 0.3 : 0.5, 4.5, colours.ink),
    dots("marked", marked, 1, 8, colours.accent),
    lines("chosen", chosen ? [soFar(chosen)] : [], 1, { color: colours.accent, width: 2.5 }),
    lines("ahead", [ahead], 1, { color: colours.accent, width: 2.5, dash: "dot" }),
    dots("chosen clicks", chosen ? soFar(chosen) : [], 1, 9, colours.accent),
    scatter("peaks", peaks.map((peak) => at(peak.position)), {
      mode: "markers+text", text: peaks.map((_, i) => `<b>${i + 1}</b>`), textposition: "middle right", textfont: { color: colours.peak, size: 13, shadow: halo(colours) },
      marker: { symbol: flat ? "triangle-up" : "diamond", size: flat ? 13 : 4, color: colours.peak, line: { width: 1, color: colours.card } },
    }),
  ].filter((trace) => trace && trace.x.length);
}

const label = (region, colours) => ({
  ...at(region.position), text: escaped(shortened(region.label)), showarrow: false, yshift: 19,
  font: { size: 12, color: colours.ink, shadow: halo(colours) },
});

// The busiest regions are named first. A name that would hide another, or a peak, waits until the map is zoomed in.
function labels(log, [xs, ys], { clientWidth, clientHeight }, colours) {
  const pen = Object.assign(document.createElement("canvas").getContext("2d"), { font: "12px system-ui" });
  const pixels = ([x, y]) => ({ x: (x - xs[0]) / (xs[1] - xs[0]) * clientWidth, y: (y - ys[0]) / (ys[1] - ys[0]) * clientHeight });
  const taken = log.peaks.map((peak) => ({ ...pixels(peak.position), width: 30, height: 14 }));
  const clear = (a, b) => Math.abs(a.x - b.x) > (a.width + b.width) / 2 || Math.abs(a.y - b.y) > (a.height + b.height) / 2;
  const inside = ({ y }) => y > 10 && y < clientHeight - 10;
  return log.regions.flatMap((region) => {
    const { x, y } = pixels(region.position);
    if (x < 0 || x > clientWidth) return [];
    const width = pen.measureText(shortened(region.label)).width + 16;
    const xshift = Math.min(Math.max(x, width / 2), clientWidth - width / 2) - x;
    const boxes = [18, -18, 30, -30].map((yshift) => ({ x: x + xshift, y: y + yshift, yshift, width, height: 22 }));
    const box = boxes.find((candidate) => inside(candidate) && taken.every((other) => clear(candidate, other)));
    if (!box || !region.label || taken.length > clientWidth * clientHeight / 13000 + log.peaks.length) return [];
    taken.push(box);
    return { ...label(region, colours), xshift, yshift: box.yshift };
  });
}

function layout(log, state, element, colours) {
  const hidden = { visible: false, showspikes: false };
  const common = {
    margin: { l: 0, r: 0, t: 0, b: 0 }, showlegend: false, hovermode: "closest", paper_bgcolor: colours.sea, plot_bgcolor: colours.sea,
    font: { family: "system-ui, sans-serif", color: colours.faint }, modebar: { bgcolor: "rgba(0,0,0,0)", color: colours.faint, activecolor: colours.ink },
  };
  if (state.view === "map") {
    const [x, y] = state.ranges.map((range) => ({ ...hidden, range: [...range] }));
    return { ...common, dragmode: "pan", xaxis: x, yaxis: y, annotations: labels(log, state.ranges, element, colours) };
  }
  const layered = state.view === "layers";
  const side = { ...hidden, range: [log.axis[0], log.axis.at(-1)] };
  const heights = state.refitted ? log.refitted_heights : log.heights;
  const named = [];
  for (const region of log.regions) {
    const apart = (other) => Math.hypot(other.position[0] - region.position[0], other.position[1] - region.position[1]) > (layered ? 0.5 : 0.3);
    if (region.label && named.every(apart)) named.push(region);
  }
  return {
    ...common,
    scene: {
      uirevision: state.view, xaxis: side, yaxis: { ...side },
      zaxis: layered ? { title: { text: "step" }, range: [0.5, state.layers + 0.5], gridcolor: colours.rule, tickformat: "d", dtick: Math.ceil(state.layers / 8), showspikes: false, showbackground: false } : { ...hidden, range: [0, 1.3] },
      aspectmode: "manual", aspectratio: layered ? { x: 1.3, y: 1.3, z: 1 } : { x: 1.7, y: 1.7, z: 0.2 },
      camera: { eye: { x: 0.3, y: layered ? -2 : -1.35, z: layered ? 0.5 : 1.15 }, center: { x: 0, y: 0, z: -0.2 } },
      annotations: named.map((region) => ({ ...label(region, colours), yshift: layered ? -16 : 19, z: layered ? 1 : heightAt(log, heights, at(region.position)) })),
    },
  };
}
