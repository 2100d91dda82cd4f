// Runs on a site that is on. Each address that the tab shows is one visit.

(() => {
  if (globalThis.spinaIsWatching) return;
  globalThis.spinaIsWatching = true;

  // A page that builds itself with scripts gets this long to do so. Later changes are not indexed.
  const SETTLING_MS = 15_000;
  const watching = new AbortController();
  let visit;

  // Only a fragment that looks like a route names another page.
  const address = () => location.href.replace(/#(?![/!]).*/, "");
  const words = () => (document.querySelector("main, [role=main]") ?? document.body)?.innerText.slice(0, 1_000_000) ?? "";
  const asksForPassword = () => [...document.querySelectorAll("[type=password]")].some((field) => field.checkVisibility());

  function begin() {
    const [url, began] = [address(), Date.now()];
    const report_id = crypto.getRandomValues(new Uint32Array(4)).join("-");
    let sent;

    function report(reading) {
      const message = { report_id, url, reading: { ...reading, id: "page" } };
      if (url === address() && (sent === undefined || Date.now() - began < SETTLING_MS) && !asksForPassword()) {
        const text = words();
        if (text !== sent) Object.assign(message, { title: document.title.slice(0, 500).toWellFormed(), text: (sent = text).toWellFormed() });
      }
      if (sent !== undefined && !watching.signal.aborted && chrome.runtime?.id) {
        chrome.runtime.sendMessage(message).then((on) => on || end(), () => {});
      }
    }

    visit = { url, monitor: new SpinaMonitor(report) };
  }

  function end() {
    watching.abort();
    visit.monitor.stop();
    globalThis.spinaIsWatching = false;
  }

  function follow() {
    if (address() === visit.url) return;
    visit.monitor.stop();
    begin();
  }

  const options = { signal: watching.signal };
  navigation.addEventListener("navigatesuccess", follow, options);
  addEventListener("click", ({ target }) => target.closest?.("a[download]") && visit.monitor.count("downloads"), options);
  begin();
})();
