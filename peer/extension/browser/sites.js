// The sites that the user has turned on. No script of the extension runs on any other.

const FILES = ["monitor.js", "content.js"];

/** The port is spelt out, since a pattern without one matches every port. */
export function patternOf(origin) {
  const { protocol, hostname, port } = new URL(origin);
  return `${protocol}//${hostname}:${port || (protocol === "https:" ? 443 : 80)}/*`;
}

const permitted = (origin) => chrome.permissions.contains({ origins: [patternOf(origin)] });
const wanted = async () => (await chrome.storage.local.get({ sites: [] })).sites;

/** A site is on once it is both wanted and permitted. */
export async function enabledSites() {
  const sites = await wanted();
  const allowed = await Promise.all(sites.map(permitted));
  return sites.filter((_, n) => allowed[n]);
}

export async function setSite(origin, on) {
  const others = (await wanted()).filter((site) => site !== origin);
  await chrome.storage.local.set({ sites: on ? [...others, origin] : others });
}

/** Runs the monitor on the sites that are on, from now on and in the tabs that are open. */
export async function registerScripts() {
  const matches = (await enabledSites()).map(patternOf);
  await chrome.scripting.unregisterContentScripts();
  if (!matches.length) return;
  await chrome.scripting.registerContentScripts([{ id: "monitor", js: FILES, matches }]);
  const tabs = await chrome.tabs.query({ url: matches });
  await Promise.allSettled(tabs.map(({ id }) => chrome.scripting.executeScript({ target: { tabId: id }, files: FILES })));
}
