// What can be done with the open document. `count(feature)` tells the monitor.

import { documentPath, download, get, post } from "../shared/api.js";
import { toast } from "../shared/dialogs.js";
import { h, icon, iconButton } from "../shared/dom.js";
import { copyLink, copyPath, isNetworkPath, isWebAddress } from "../shared/links.js";

function bookmarkButton({ id, title }, count) {
  const button = iconButton("bookmark", "Bookmark", async () => {
    const adding = button.ariaPressed !== "true";
    await post(adding ? "/api/bookmarks" : "/api/bookmarks/remove", { id, title });
    button.ariaPressed = String(adding);
    if (adding) count("bookmarks");
  });
  get("/api/bookmarks").then(({ bookmarks }) => (button.ariaPressed = String(bookmarks.some((each) => each.id === id))));
  return button;
}

export function barActions(about, at, count) {
  const save = () => download(documentPath(about.id, "/raw")).then(() => count("downloads"));
  return h("div.row",
    bookmarkButton(about, count),
    !about.private && iconButton("link", "Copy a link for a colleague", () => copyLink(about.id, at)),
    iconButton("download", "Download the original", save),
  );
}

export function placeActions({ id, url, path, opens, type }, count) {
  const button = (name, label, onclick) => h("button", { onclick }, icon(name), label);
  const outside = (label) => {
    const attributes = { href: url, target: "_blank", rel: "noreferrer", title: url, onclick: () => count("external") };
    return h("a.button", attributes, icon("outside"), label);
  };
  const open = async (what) => {
    await post(documentPath(id, "/open"), { what });
    if (what === "file") count("external");
    toast(`Opening the ${what}…`);
  };
  const file = type !== "record" && path;
  const copied = isNetworkPath(url) ? url : file;
  return h("div.row",
    opens && button("outside", "Open in its application", () => open("file")),
    file && button("folder", "Show in folder", () => open("folder")),
    isWebAddress(url) && outside("Open the web page"),
    !file && /^smb:/i.test(url) && outside("Open on the file server"),
    copied && button("copy", "Copy path", () => copyPath(copied)),
  );
}
