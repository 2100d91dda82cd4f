// The list of folders: adding, sharing, mirroring and removing.

import { post } from "../shared/api.js";
import { ask } from "../shared/dialogs.js";
import { $, fill, h, icon, iconButton, warning } from "../shared/dom.js";
import { number, plural, size } from "../shared/format.js";
import { refresh, watchStatus, whenChanged } from "../shared/status.js";
import { pickFolder } from "./picker.js";

const form = $("#add-folder");

const names = (label, list) => h("ul.names", { tabindex: 0, "aria-label": label }, list.map((name) => h("li", name)));
const change = (route, body) => post(`/api/folders${route}`, body).finally(refresh);

async function add(path) {
  await change("/add", { path });
  form.reset();
}

async function share({ path, shared, mirror, address }) {
  const { exposes } = await post("/api/folders", { path, shared: true, dry_run: true });
  const kept = [...exposes.private_inside, ...exposes.held];
  const answer = await ask(shared ? "How this folder is shared" : "Share this folder?", shared ? "Save" : "Share",
    h("div",
      h("p", `Every member can search, read and download ${plural(exposes.files, "file")} (${size(exposes.size)}), and those that you add later.`),
      exposes.files && names("Shared files", exposes.names),
      kept.length && [h("p", "These stay private:"), names("Private files", kept)],
    ),
    h("label.option",
      h("input", { type: "checkbox", name: "mirror", checked: mirror }),
      h("span", "Keep it searchable while this computer is off", h("small", "A copy is mirrored on an always-on member. Unsharing removes it.")),
    ),
    h("label.stack",
      h("span.faint", "Its address on a file server, if it has one, so that colleagues open the real files"),
      h("input", { name: "address", value: address, placeholder: "smb://server/share or \\\\server\\share", pattern: "(smb://|\\\\\\\\).+" }),
    ),
  );
  if (!answer) return;
  const chosen = { path, shared: true, mirror: answer.mirror.checked, address: answer.address.value.trim() };
  await change("", chosen);
}

async function remove({ path }) {
  const said = h("p", `The stored text of ${path} is erased. Its files are not touched.`);
  if (await ask("Stop indexing this folder?", "Remove", said)) await change("/remove", { path });
}

function heldView({ path, held, held_total }) {
  return h("details.whole",
    h("summary", `${plural(held_total, "file")} held back, for having tighter permissions than the folder`),
    names("Files held back", held),
    h("button", { onclick: () => change("/confirm", { path }) }, "Share them too"),
  );
}

function folderView(folder, holder) {
  const { path, shared, mirror, address, published } = folder;
  const state = !shared ? "Private" : !mirror ? "Shared" : holder ? `Shared, and mirrored on ${holder}` : "Shared, and waiting for a mirror";
  const notes = [state, published && `open to anyone on the portal, as “${published}”`, address, !folder.available && "unavailable"];
  return h("li",
    icon(shared ? "folder" : "lock"),
    h("div.grow", h("strong", path), h("p.faint", notes.filter(Boolean).join(" · "))),
    h("div.row",
      h("button", { onclick: () => share(folder) }, shared ? "Options…" : "Share…"),
      shared && h("button", { onclick: () => change("", { path }) }, "Make private"),
      iconButton("close", `Remove ${path}`, () => remove(folder)),
    ),
    folder.problems.map((problem) => h("div.whole", warning(problem))),
    folder.held_total && heldView(folder),
  );
}

const showFolders = whenChanged(([folders, holder]) => {
  const sorted = folders.toSorted((a, b) => a.path.localeCompare(b.path));
  fill($("#folders"), sorted.map((folder) => folderView(folder, holder)));
});

const showProgress = whenChanged(([indexing, documents, shared, problems]) => {
  const { files_done: done, files_total: total } = indexing ?? {};
  const busy = [
    h("span", total ? `Indexing: ${number(done)} of ${plural(total, "file")}` : "Looking for files…"),
    h("progress", { "aria-label": "Indexing", max: total || null, value: total ? done : null }),
  ];
  fill($("#progress"), indexing ? busy : documents && `Up to date: ${plural(documents, "document")}, ${number(shared)} shared.`, problems.map(warning));
});

watchStatus((status) => {
  showFolders([status.folders, status.mirror_holder]);
  showProgress([status.indexing, status.documents, status.shared_documents, status.problems]);
});

form.onsubmit = (event) => {
  event.preventDefault();
  add(form.path.value.trim());
};
$("#browse").onclick = async () => {
  const path = await pickFolder(form.path.value);
  if (path) await add(path);
};
