import { offerChoices } from "../settings/choices.js";
import { reportView } from "../settings/history.js";
import { modelView, pendingView } from "../settings/model.js";
import { download, get, post } from "../shared/api.js";
import { ask, toast } from "../shared/dialogs.js";
import { $, facts, fill, h, iconButton, worded } from "../shared/dom.js";
import { moment, plural } from "../shared/format.js";
import { forgetAll, resend } from "../shared/report.js";

const STEP = 30;
let limit = STEP;
let retention;

function pageView({ url, title, time }) {
  const erase = () => post("/api/pages/erase", { url }).then(show);
  return h("li", h("div.grow", h("strong", title || url), facts(url, moment(time))), iconButton("close", `Erase ${url}`, erase));
}

async function show() {
  const [history, model, pending, { pages }] = await Promise.all([
    get("/api/history", { limit }),
    get("/api/history/model"),
    get("/api/history/pending"),
    get("/api/pages"),
  ]);
  $("#paused").checked = history.paused;
  $("#retention").days.value = retention = history.retention_days;
  $("#more").hidden = history.total <= limit;
  const reports = history.reports.map((report) => reportView(report, () => post("/api/history/erase", { report_id: report.id }).then(show)));
  const noPages = "None. The extension adds pages to your private index from sites that you choose; `spina extension` says how to load it.";
  fill($("#reports"), reports.length ? reports : h("li.faint", "Nothing is recorded."));
  fill($("#model"), modelView(model));
  fill($("#pending"), pendingView(pending, show));
  fill($("#pages"), pages.length ? pages.map(pageView) : h("li", h("p.faint", worded(noPages))));
}

$("#paused").onchange = ({ target }) => post("/api/history/settings", { paused: target.checked }).finally(show);
$("#export").onclick = () => download("/api/history/export");
$("#more").onclick = () => {
  limit += STEP;
  show();
};

$("#retention").onsubmit = async (event) => {
  event.preventDefault();
  const days = event.target.days.valueAsNumber;
  const warned = h("p", `What is older than ${plural(days, "day")} is erased now.`);
  if (days < retention && !(await ask("Keep less?", "Erase and save", warned))) return show();
  await post("/api/history/settings", { retention_days: days });
  toast(`The record is kept for ${plural(days, "day")}.`);
  await show();
};

$("#erase").onclick = async () => {
  const what = h("p", "Your searches, visits, bookmarks and the extension’s pages are removed from the files on this computer. This cannot be undone.");
  if (!(await ask("Erase everything?", "Erase", what))) return;
  forgetAll();
  const { note } = await post("/api/history/erase", { everything: true });
  fill($("#erased"), `Erased. ${note}`);
  await show();
};

offerChoices(show);
resend().then(show);
