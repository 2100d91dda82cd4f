// Addresses of documents: in the reader, for a colleague, and outside SPINA.

import { address } from "./api.js";
import { copy } from "./dialogs.js";

export const readerLink = (id, parameters) => address(`/read/${encodeURIComponent(id)}`, parameters);

/** A document names its own address, so only these kinds are trusted to be what they seem. */
export const isWebAddress = (url) => /^https?:\/\//i.test(url);
export const isNetworkPath = (url) => /^(smb:\/\/|\\\\)/i.test(url);

export const copyPath = (path) => copy(path, "The path is copied.");

/** It holds no query. A colleague whose peer has another port pastes it into the search box. */
export function copyLink(id, at) {
  const message = "The link is copied. Any member can open it, or paste it into their search box.";
  return copy(location.origin + readerLink(id, { at }), message);
}

/** The place on this peer that another member's link stands for, if the text is one. */
export const pastedLink = (text) => text.trim().match(/^http:\/\/[^/\s]+(\/read\/[0-9a-f]+-[0-9a-f]{16}(\?at=\d+)?)$/)?.[1];
