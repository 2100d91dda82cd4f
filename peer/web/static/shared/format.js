// Numbers and times, as people say them.

export const number = (value) => value.toLocaleString("en");
export const plural = (count, noun, nouns = `${noun}s`) => `${number(count)} ${count === 1 ? noun : nouns}`;

/** A document's date is a calendar day, which the reader's time zone must not shift. A year alone is stored as its first moment. */
export function day(seconds) {
  const date = new Date(seconds * 1000);
  if (seconds && date.toJSON()?.endsWith("-01-01T00:00:00.000Z")) return String(date.getUTCFullYear());
  const timeZone = seconds % 86_400 ? undefined : "UTC";
  return seconds && !isNaN(date) ? date.toLocaleDateString(undefined, { dateStyle: "medium", timeZone }) : "";
}

export function moment(seconds) {
  const date = new Date(seconds * 1000);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, { dateStyle: today ? undefined : "medium", timeStyle: "short" });
}

export const duration = (seconds) => (seconds < 120 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`);

export function size(bytes) {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 3);
  return `${+(bytes / 1000 ** power).toPrecision(3)} ${["bytes", "kB", "MB", "GB"][power]}`;
}

export const pageName = (label) => (/^\d+$/.test(label) ? `page ${label}` : label);

export function absence({ seen, mirrored }) {
  return `away${seen ? ` since ${moment(seen)}` : ""}${mirrored ? ", with a mirror answering" : ""}`;
}
