import "../settings/folders.js";
import { get, post } from "../shared/api.js";
import { toast } from "../shared/dialogs.js";
import { $, fill, h, worded } from "../shared/dom.js";
import { refresh, watchStatus, whenChanged } from "../shared/status.js";

const STEP = 100;
const MOST = 10_000;
let limit = STEP;

function skipView({ name, path, key, reason, detail, advice }) {
  return h("li",
    h("div.grow", h("strong", { title: path }, key ? `${name} (${key})` : name), h("p.faint", detail && `${detail[0].toUpperCase()}${detail.slice(1)}. `, worded(advice))),
    h("span.tag", reason),
  );
}

const showSkipped = whenChanged(({ total, skipped }) => {
  fill($("#skipped"), total ? skipped.map(skipView) : h("li.faint", "None. Every file could be read."));
  $("#more").hidden = Math.min(total, MOST) <= limit;
});

watchStatus(async () => showSkipped(await get("/api/skipped", { limit })));

$("#more").onclick = () => {
  limit += STEP;
  refresh();
};
$("#rescan").onclick = async () => {
  await Promise.all([post("/api/folders/rescan"), refresh()]);
  toast("Up to date.");
  refresh();
};
