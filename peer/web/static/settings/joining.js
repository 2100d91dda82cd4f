// Joining a network, and saying where this peer stands.

import { post } from "../shared/api.js";
import { $, fill } from "../shared/dom.js";
import { refresh, watchStatus } from "../shared/status.js";

const form = $("#join");

function standing({ enrolled, connected, name }) {
  if (!enrolled) return "This computer is in no network, and SPINA works well alone. To join one, ask whoever runs it for an invitation.";
  return `This computer is a member, as “${name}”. ${connected ? "It is connected." : "It cannot reach its ultra-peer now, and keeps trying."}`;
}

watchStatus((status) => {
  form.hidden = status.enrolled;
  if ($("#membership").textContent !== standing(status)) fill($("#membership"), standing(status));
});

form.onsubmit = async (event) => {
  event.preventDefault();
  const button = form.querySelector("button");
  button.disabled = true;
  await post("/api/network/join", { invitation: form.invitation.value }).finally(() => (button.disabled = false));
  form.reset();
  await refresh();
};
