// A PDF as its real pages. The peer draws each one as it comes near; invisible words lie over it, to be selected.

import { documentPath, get } from "../shared/api.js";
import { fill, h, warning } from "../shared/dom.js";

const WIDEST = 868;
const ruler = Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), { font: "100px sans-serif" });
const percent = (share) => `${(100 * share).toFixed(3)}%`;

function markView([left, top, right, bottom]) {
  const style = { left: percent(left), top: percent(top), width: percent(right - left), height: percent(bottom - top) };
  return h("mark", { style });
}

function wordView([text, [left, top, right, bottom]], aspect) {
  const natural = (ruler.measureText(text.trim()).width / 100) * (bottom - top);
  const transform = `scaleX(${((right - left) * aspect) / natural || 1})`;
  const style = { left: percent(left), top: percent(top), fontSize: `${100 * (bottom - top)}cqh`, transform };
  return [h("span", { style }, text.replace(/[\r\n]+/g, "")), text.includes("\n") && h("br")];
}

/** It has the shape of `textView`. */
export async function pdfView(id, q, passages, signal) {
  const { pages } = await get(documentPath(id, "/pages"), {}, signal);
  const width = Math.round(Math.min(Math.max(devicePixelRatio, 1.5) * Math.min(innerWidth, WIDEST), 3000));
  const sheets = pages.map(([across, down], n) =>
    h("div.sheet", { role: "group", "aria-label": `Page ${n + 1}`, style: { aspectRatio: across / down } }));
  const drawings = new Map();

  async function draw(n) {
    const { png, words, matches } = await get(documentPath(id, `/pages/${n}`), { q, width }, signal);
    const marks = matches.map((boxes) => boxes.map(markView));
    const layer = h("div.words", words.map((word) => wordView(word, pages[n][0] / pages[n][1])));
    fill(sheets[n], h("img", { src: `data:image/png;base64,${png}`, alt: "" }), marks, layer);
    return marks;
  }

  function drawn(n) {
    const failed = (error) => {
      drawings.delete(n);
      fill(sheets[n], warning(error.message));
      return [];
    };
    if (!drawings.has(n)) drawings.set(n, draw(n).catch(failed));
    return drawings.get(n);
  }

  // Pages that only fly past are not drawn.
  const timers = new Map();
  const nearby = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      clearTimeout(timers.get(target));
      if (isIntersecting) timers.set(target, setTimeout(() => drawn(sheets.indexOf(target)), 80));
    }
  }, { rootMargin: "150% 0px" });
  sheets.forEach((sheet) => nearby.observe(sheet));
  signal.addEventListener("abort", () => nearby.disconnect());

  // A scan has matches in its recognised text and none on its page, so the page itself is shown.
  async function reveal(passage, n) {
    const page = Math.min(passage.page, sheets.length - 1);
    const before = passages.filter((other) => other.page === page && other.number < passage.number);
    sheets[page].scrollIntoView({ block: "nearest" });
    const marks = await drawn(page);
    const nth = before.reduce((sum, other) => sum + other.highlights.length, n);
    return (n < passage.highlights.length && (marks[nth] ?? marks.at(-1))) || [sheets[page]];
  }

  return { element: sheets, reveal };
}
