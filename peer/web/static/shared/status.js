// Keeps a page up to date with its peer.

import { get } from "./api.js";

const BUSY_MS = 700;
const CALM_MS = 4000;
const listeners = [];
let timer;

export async function refresh() {
  try {
    const status = await get("/api/status");
    await Promise.all(listeners.map((listener) => listener(status)));
    later(status.ready ? CALM_MS : BUSY_MS);
  } catch (error) {
    later(CALM_MS);
    throw error;
  }
}

function later(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(() => (document.hidden ? later(BUSY_MS) : refresh()), milliseconds);
}

export function watchStatus(listener) {
  listeners.push(listener);
  later(0);
}

/** Draws again only when the data is new, so that nothing moves under the pointer or loses the focus. */
export function whenChanged(draw) {
  let drawn;
  return (data) => {
    if (drawn !== (drawn = JSON.stringify(data))) return draw(data);
  };
}
