// The search page and the reader share one document, so that going back finds the list as it was left.

import { openReader } from "../reader/reader.js";
import { showSearch } from "../search/search.js";
import { $ } from "../shared/dom.js";
import { go, onNavigation } from "../shared/navigation.js";
import { resend } from "../shared/report.js";

let reading;

function show({ again }) {
  const id = location.pathname.match(/^\/read\/(.+)/)?.[1];
  reading?.abort();
  $("#search").hidden = Boolean(id);
  $("#reader").hidden = !id;
  if (id) openReader(decodeURIComponent(id), (reading = new AbortController()).signal);
  else showSearch({ again });
}

addEventListener("click", (event) => {
  const link = event.target.closest("main a[href]");
  const plain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey || event.defaultPrevented);
  if (!plain || link?.origin !== location.origin || !/^\/(read\/|$)/.test(link.pathname)) return;
  event.preventDefault();
  go(link.href);
});

resend();
onNavigation(show);
