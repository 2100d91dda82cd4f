// Chooses a folder on this computer. A browser's own picker would not tell its path.

import { get } from "../shared/api.js";
import { ask } from "../shared/dialogs.js";
import { fill, h, icon } from "../shared/dom.js";

/** Resolves to a path, or to "" if none was chosen. */
export async function pickFolder(start) {
  const chosen = h("strong", { role: "status" });
  const list = h("ul.picker");
  const row = (name, label, onclick) => h("li", h("button.quiet", { type: "button", onclick }, icon(name), label));

  async function enter(place) {
    const { path, parent, entries } = await get("/api/browse", { folder: place });
    chosen.textContent = path;
    fill(list,
      parent !== path && row("up", "The folder above", () => enter(parent)),
      entries.map((entry) => entry.folder
        ? row("folder", entry.name, () => enter(entry.path))
        : row("file", entry.name, () => (chosen.textContent = entry.path))),
    );
    list.querySelector("button")?.focus();
  }

  await enter(start).catch(() => enter(""));
  return (await ask("Choose a folder", "Add this one", chosen, list)) ? chosen.textContent : "";
}
