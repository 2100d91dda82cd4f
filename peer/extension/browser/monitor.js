// Measures how a page is read. The app's reader and the extension both run this file.
// It is a classic script because a content script cannot be a module.

globalThis.SpinaMonitor ??= class {
  static TICK_MS = 1000;
  static ASLEEP_MS = 4000; // A longer wait between two ticks means that the computer slept.
  static IDLE_MS = 90_000;
  static REPORT_MS = 5000;
  static TURN_PIXELS = 40;

  #reading;
  #report;
  #reported = { at: 0, json: "" };
  #stopped = new AbortController();
  #timer;
  #visible = document.visibilityState === "visible";
  #ticked = Date.now();
  #touched = Date.now();
  #scroll;
  #selected = "";

  /** `report` is given the measures so far, which only ever grow. They go on from `earlier`. */
  constructor(report, earlier = {}) {
    const counts = ["dwell_s", "scroll_depth", "scroll_turns", "selections", "copies", "prints"];
    this.#reading = { ...Object.fromEntries(counts.map((name) => [name, 0])), ...earlier };
    this.#report = report;
    const on = (types, listener) => {
      const options = { capture: true, passive: true, signal: this.#stopped.signal };
      for (const type of types) addEventListener(type, (event) => event.isTrusted && listener(event), options);
    };
    on(["pointermove", "pointerdown", "keydown", "wheel"], () => this.#touch());
    on(["scroll"], ({ target }) => this.#scrolled(target === document ? document.scrollingElement : target));
    on(["pointerup", "keyup"], () => this.#noteSelection());
    on(["copy"], () => String(getSelection()) && this.count("copies"));
    on(["beforeprint"], () => this.count("prints"));
    on(["visibilitychange", "pagehide"], () => this.flush());
    this.#timer = setInterval(() => this.#tick(), SpinaMonitor.TICK_MS);
    this.#scrolled(document.scrollingElement);
    this.flush();
  }

  count(name) {
    this.#reading[name] = (this.#reading[name] ?? 0) + 1;
    this.flush();
  }

  flush() {
    this.#addTime();
    const { dwell_s, scroll_depth } = this.#reading;
    const reading = { ...this.#reading, dwell_s: +dwell_s.toFixed(1), scroll_depth: +scroll_depth.toFixed(3) };
    const json = JSON.stringify(reading);
    if (json !== this.#reported.json) this.#report(reading);
    this.#reported = { at: Date.now(), json };
  }

  stop() {
    this.flush();
    clearInterval(this.#timer);
    this.#stopped.abort();
  }

  #tick() {
    this.#addTime();
    if (Date.now() - this.#reported.at >= SpinaMonitor.REPORT_MS) this.flush();
  }

  #touch() {
    this.#touched = Date.now();
  }

  #addTime() {
    const now = Date.now();
    const passed = now - this.#ticked;
    const awake = passed > 0 && passed < SpinaMonitor.ASLEEP_MS;
    if (this.#visible && awake && now - this.#touched < SpinaMonitor.IDLE_MS) this.#reading.dwell_s += passed / 1000;
    const visible = document.visibilityState === "visible";
    if (visible && !this.#visible) this.#touch();
    this.#visible = visible;
    this.#ticked = now;
  }

  // Depth is the stretch that was scrolled over, so opening at a match on the last page is not reading to the end.
  #scrolled(area) {
    if (!area || area.clientHeight < innerHeight / 2) return;
    this.#touch();
    const top = area.scrollTop;
    if (this.#scroll?.area !== area) this.#scroll = { area, least: top, most: top, farthest: top, direction: 0 };
    const scroll = this.#scroll;
    scroll.least = Math.min(scroll.least, top);
    scroll.most = Math.max(scroll.most, top);
    const height = Math.max(area.scrollHeight, 1);
    const depth = Math.min((scroll.most - scroll.least + area.clientHeight) / height, 1);
    this.#reading.scroll_depth = Math.max(this.#reading.scroll_depth, depth);

    const moved = top - scroll.farthest;
    if (Math.sign(moved) !== scroll.direction) {
      if (Math.abs(moved) < SpinaMonitor.TURN_PIXELS) return;
      if (scroll.direction) this.#reading.scroll_turns += 1;
      scroll.direction = Math.sign(moved);
    }
    scroll.farthest = top;
  }

  // Growing or trimming a selection is still one selection.
  #noteSelection() {
    const [before, now] = [this.#selected, String(getSelection()).trim()];
    if (now && !(before && (now.includes(before) || before.includes(now)))) this.#reading.selections += 1;
    this.#selected = now;
  }
};
