import { get, post } from "../shared/api.js";
import { $, empty, fill, h, icon, iconButton } from "../shared/dom.js";
import { day } from "../shared/format.js";
import { readerLink } from "../shared/links.js";

function bookmarkView({ id, title, time }) {
  const remove = async () => show(await post("/api/bookmarks/remove", { id }));
  return h("li",
    icon("bookmark"),
    h("div.grow", h("a", { href: readerLink(id) }, title || id), h("p.faint", day(time))),
    iconButton("close", `Remove the bookmark “${title}”`, remove),
  );
}

function show({ bookmarks }) {
  const none = empty("No bookmarks yet", h("p", "Open a document, and press the bookmark in the bar above it."));
  fill($("#bookmarks"), bookmarks.length ? h("ul.rows", bookmarks.map(bookmarkView)) : none);
}

get("/api/bookmarks").then(show);
