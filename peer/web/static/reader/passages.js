// Fetches a document's text. A very long one comes a part at a time.

import { documentPath, get } from "../shared/api.js";

const BATCH = 200;
export const PART = 5 * BATCH;

/** The part that holds passage `at`. Each passage is given its `number`. */
export async function loadPart(id, q, at, signal) {
  const batch = (first) => get(documentPath(id, "/text"), { q, first }, signal);
  const first = at - (at % PART);
  const { passages, total } = await batch(first);
  if (first && !passages.length) return loadPart(id, q, 0, signal);
  const others = [];
  for (let next = first + BATCH; next < Math.min(first + PART, total); next += BATCH) others.push(batch(next));
  for (const other of await Promise.all(others)) passages.push(...other.passages);
  return { first, total, passages: passages.map((passage, n) => ({ ...passage, number: first + n })) };
}
