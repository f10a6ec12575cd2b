// What every page has: the top bar, the state of the connection, a banner and messages.

import { el, fill } from "./dom.js";

const TOAST_MS = 4000;
const TOASTS_MAX = 4;

export class Shell {
  middle = el("div.middle");
  tools = el("div.tools");
  #title = el("bdi.title");
  #state = el("span.state", { role: "status" });
  #labels = el("div.labels", { role: "note" });
  #content = el("div.content");
  #banner = el("div.banner", { role: "alert", hidden: true });
  #toasts = el("div.toasts", { ariaLive: "polite" });

  constructor() {
    const brand = el("span.brand", {}, el("img", { src: "web/icon.svg", alt: "" }), "Wayfield");
    const bar = el("header.bar", {}, brand, this.#title, this.middle, this.#state, this.tools);
    document.body.append(bar, this.#labels, this.#content, this.#banner, this.#toasts);
  }

  set title(text) {
    this.#title.textContent = text;
    document.title = `${text} · Wayfield`;
  }

  show(node) {
    fill(this.#content, node);
  }

  /** `tone` is good, waiting, bad or plain. */
  state(text, tone) {
    this.#state.textContent = text;
    this.#state.dataset.tone = tone;
  }

  /** A line under the bar that stays. */
  label(...children) {
    this.#labels.append(el("p", {}, children));
  }

  clearLabels() {
    fill(this.#labels);
  }

  banner(heading, ...body) {
    fill(
      this.#banner,
      el("h1", {}, heading),
      body.map((each) => (typeof each === "string" ? el("p", {}, each) : each)),
    );
    this.#banner.hidden = false;
  }

  clearBanner() {
    this.#banner.hidden = true;
  }

  toast(text) {
    const others = [...this.#toasts.children].filter((each) => each.textContent !== text);
    const note = el("p", {}, text);
    fill(this.#toasts, others.slice(1 - TOASTS_MAX), note);
    setTimeout(() => note.remove(), TOAST_MS);
  }
}

/** The fields after the # in the page's address. */
export const address = () => new URLSearchParams(location.hash.slice(1));

/** With `isNewEntry`, Back returns to what it was. */
export function setAddress(fields, { isNewEntry = false } = {}) {
  const hash = String(new URLSearchParams(fields));
  if (hash === location.hash.slice(1)) return;
  const url = location.pathname + location.search + (hash && `#${hash}`);
  history[isNewEntry ? "pushState" : "replaceState"](null, "", url);
}
