// The two choices about what leaves this computer. Each is saved as it is made.

import { get, post } from "../shared/api.js";
import { $ } from "../shared/dom.js";

function show({ scope, contribute }) {
  $("#network-first").checked = scope === "network";
  $("#contribute").checked = contribute;
}

export async function offerChoices(saved = () => {}) {
  const save = async (choice) => {
    show(await post("/api/settings", choice));
    saved();
  };
  show(await get("/api/settings"));
  $("#network-first").onchange = ({ target }) => save({ scope: target.checked ? "network" : "local" });
  $("#contribute").onchange = ({ target }) => save({ contribute: target.checked });
}
