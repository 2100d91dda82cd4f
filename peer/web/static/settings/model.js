// The fitted reading model, and the contribution that is made with it.

import { post } from "../shared/api.js";
import { toast } from "../shared/dialogs.js";
import { h } from "../shared/dom.js";
import { duration, plural } from "../shared/format.js";

const FEATURES = {
  dwell_s: ["Time reading", duration],
  scroll_depth: ["Depth scrolled", (share) => `${Math.round(100 * Math.min(share, 1))}%`],
  scroll_turns: ["Turns of scrolling", (count) => String(Math.round(count))],
};

const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;
const head = (...names) => h("thead", h("tr", names.map((name) => h("th", name))));

function featureView({ name, usual, low, high, weight }) {
  const [label, said] = FEATURES[name];
  const style = { left: `${50 + 50 * Math.min(weight, 0)}%`, width: `${50 * Math.abs(weight)}%` };
  return h("tr",
    h("th", { scope: "row" }, label),
    h("td", said(usual), h("span.faint", ` (${said(low)} to ${said(high)})`)),
    h("td", h("div.weight", h("div", h("i", { style })), signed(weight))),
  );
}

export function modelView({ visits, personal, features, travels }) {
  const sent = personal ? "a rounded form of it" : "the model that everyone starts with";
  return [
    h("p.faint", `Fitted to ${plural(visits, "visit")}. A visit counts as a close read when it goes beyond your usual, by these weights.`),
    h("table.chart", head("Feature", "Your usual visit", "Weight"), h("tbody", features.map(featureView))),
    h("p.faint", `A network search carries only ${sent}: `, h("code", travels.join(", "))),
  ];
}

function voteView({ pool, about, document, title, expected, opened, features }) {
  const figures = Object.entries(features).map(([name, value]) => `${name} ${signed(value)}`);
  return h("tr",
    h("td", h("code", pool), h("p.faint", about)),
    h("td", h("code", document), h("p.faint", title)),
    h("td", expected.toFixed(2)),
    h("td", opened ? figures.join(", ") || "yes" : "no"),
  );
}

export function pendingView({ contributing, votes }, sent) {
  if (!votes.length) return h("p.faint", contributing ? "Nothing is waiting to be sent." : "Contributing is off, so nothing is sent.");
  const send = async () => {
    toast(`Sent ${plural((await post("/api/contribute")).sent, "row")}.`);
    sent();
  };
  return [
    h("p.faint", `Exactly these ${plural(votes.length, "row")}, each signed so that members can be counted. The words and titles in grey are shown for you, and are not sent.`),
    h("div.scrolls", { tabindex: 0, role: "group", "aria-label": "Rows to be sent" },
      h("table", head("Hashed word", "Document", "Opens expected", "Opened"), h("tbody", votes.map(voteView)))),
    h("p", h("button", { onclick: send }, "Send now")),
  ];
}
