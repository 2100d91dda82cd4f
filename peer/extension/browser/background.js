// Takes visits from the sites that are on, and passes them to the peer. They wait in memory while it is stopped.

import { isPeerThere, sendVisit } from "./peer.js";
import { enabledSites, registerScripts } from "./sites.js";

const waiting = chrome.storage.session;
let queue = Promise.resolve();
const inTurn = (work) => (queue = queue.then(work).catch(console.warn));

async function pass(visit) {
  const { [visit.report_id]: earlier } = await waiting.get(visit.report_id);
  const visits = { ...(await waiting.get()), [visit.report_id]: { ...earlier, ...visit } };
  if (await isPeerThere()) {
    for (const [id, each] of Object.entries(visits)) {
      if (!(await sendVisit(each))) continue;
      delete visits[id];
      await waiting.remove(id);
    }
  }
  await waiting.set(visits);
}

chrome.runtime.onMessage.addListener((visit, { origin, tab }, respond) => {
  enabledSites().then((sites) => {
    const on = !tab.incognito && sites.includes(origin) && new URL(visit.url).origin === origin;
    if (on) inTurn(() => pass(visit));
    chrome.action.setBadgeText({ tabId: tab.id, text: on ? "on" : "" }).catch(() => {});
    respond(on);
  });
  return true;
});

const register = () => inTurn(registerScripts);
chrome.runtime.onInstalled.addListener(register);
chrome.storage.local.onChanged.addListener(register);
chrome.permissions.onAdded.addListener(register);
chrome.permissions.onRemoved.addListener(register);
