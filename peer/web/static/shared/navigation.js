// Changes of address within one document.

let listener;
let shown;

function tell(again) {
  // A jump to an anchor is not a new view.
  if (!again && shown === location.pathname + location.search) return;
  shown = location.pathname + location.search;
  listener({ again });
}

/** `show` is called now and at each change. `again` is false when the user went back or forward. */
export function onNavigation(show) {
  listener = show;
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => tell(false));
  tell(true);
}

export function go(url, { replace = false } = {}) {
  if (replace) history.replaceState(history.state, "", url);
  else if (new URL(url, location).href !== location.href) history.pushState({ from: location.pathname }, "", url);
  tell(true);
}
