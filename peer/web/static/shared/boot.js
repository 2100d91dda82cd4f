// Runs before the first paint: it takes the pass out of the address bar, and sets the theme.
{
  const pass = location.hash.match(/^#pass=(\w+)$/);
  if (pass) {
    localStorage.setItem("pass", pass[1]);
    history.replaceState(null, "", location.pathname + location.search);
  }

  const root = document.documentElement;
  root.dataset.theme = localStorage.getItem("theme") ?? "";
  addEventListener("click", ({ target }) => {
    if (!target.closest("#theme")) return;
    const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
    root.dataset.theme = root.dataset.theme === opposite ? "" : opposite;
    localStorage.setItem("theme", root.dataset.theme);
    dispatchEvent(new Event("themechange"));
  });
}
