// The button's window: this site, and the others that are on.

import { isPeerThere, peerAddress } from "./peer.js";
import { enabledSites, patternOf, setSite } from "./sites.js";

function siteView(origin, checked) {
  const box = Object.assign(document.createElement("input"), { type: "checkbox", checked });
  box.onchange = async () => {
    const access = { origins: [patternOf(origin)] };
    // The browser's question may close this window, so the wish is stored without waiting for the answer.
    setSite(origin, box.checked);
    if (box.checked) box.checked = await chrome.permissions.request(access);
    else chrome.permissions.remove(access).catch(() => {}); // The peer's own host cannot be given up.
  };
  const label = document.createElement("label");
  label.append(box, origin);
  return label;
}

const [[tab], sites, peer] = await Promise.all([
  chrome.tabs.query({ active: true, currentWindow: true }),
  enabledSites(),
  peerAddress().catch(() => ""),
]);
const here = /^https?:/.test(tab?.url) ? new URL(tab.url).origin : "";
const listed = new Set([here, ...sites].filter((origin) => origin && origin !== peer));
document.querySelector("#sites").append(...[...listed].map((origin) => siteView(origin, sites.includes(origin))));
document.querySelector("#state").textContent = (await isPeerThere())
  ? "Connected to your peer."
  : "Your peer does not answer. Start it; if its port has changed, run “spina extension” again.";
