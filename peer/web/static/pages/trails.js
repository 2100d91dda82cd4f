import { call, get, ticketed } from "../shared/api.js";
import "../shared/dialogs.js";
import { $, fill, h } from "../shared/dom.js";

const DISTANCE = "/api/map/distance";

async function showMap() {
  // Replacing keeps a spent ticket out of the history.
  $("#map").contentWindow.location.replace(await ticketed("/map", { theme: document.documentElement.dataset.theme }));
}

function showDistance({ applied, before, after, raised, lowered }) {
  const button = (label, method) => {
    const onclick = async ({ target }) => {
      target.disabled = true;
      showDistance(await call(method, DISTANCE).finally(() => (target.disabled = false)));
    };
    return h("button", { onclick }, label);
  };
  const said = [
    "Your searches use a distance between documents that is fitted to your paths.",
    before !== null && after !== null && `Roughness went from ${before.toFixed(2)} to ${after.toFixed(2)}.`,
    raised.length && `Words that count more: ${raised.join(", ")}.`,
    lowered.length && `Less: ${lowered.join(", ")}.`,
  ];
  const offer = "SPINA can refit how much each word counts, so that what you read in a row lies close together, and rank by that.";
  fill($("#distance"), applied ? said.filter(Boolean).join(" ") : offer);
  fill($("#distance-actions"), button(applied ? "Refit" : "Refit and apply", "POST"), applied && button("Withdraw", "DELETE"));
}

addEventListener("themechange", showMap);
showMap();
get(DISTANCE).then(showDistance);
