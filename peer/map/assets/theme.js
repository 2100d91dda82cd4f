// The web app passes its theme in the address. Otherwise the system's holds.
document.documentElement.dataset.theme = new URLSearchParams(location.search).get("theme") ?? "";
