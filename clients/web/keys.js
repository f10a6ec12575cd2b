// The keyboard, and the help that lists it.

import { el, fill } from "./dom.js";

const PAN_PIXELS_PER_MS = 0.9;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Keys {
  #actions = new Map();
  #help = new Map();
  #held = new Set();
  #dialog = el("dialog.help", { ariaLabel: "Keys and mouse", onclick: () => this.#dialog.close() });

  constructor() {
    document.body.append(this.#dialog);
    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("keyup", (event) => this.#held.delete(event.key));
    // After a mouse click, Space should be ours again and not press the same control.
    addEventListener(
      "click",
      (event) =>
        event.target.closest("button, [type=checkbox]") &&
        event.detail &&
        document.activeElement.blur(),
    );
    addEventListener("blur", () => this.#held.clear());
  }

  /** Add a line to the help. `actions` maps values of `event.key`, in lower case, to functions. */
  add(topic, keys, meaning, actions = {}) {
    this.#help.set(topic, [...(this.#help.get(topic) ?? []), [keys, meaning]]);
    for (const [key, action] of Object.entries(actions)) this.#actions.set(key, action);
  }

  /** How far the held arrow keys pan in this long. */
  panIn(ms) {
    const along = (axis) => [...this.#held].reduce((sum, key) => sum + ARROWS[key][axis], 0);
    return [0, 1].map((axis) => along(axis) * ms * PAN_PIXELS_PER_MS);
  }

  showHelp() {
    const line = ([keys, meaning]) => [
      el(
        "dt",
        {},
        keys.map((key) => el("kbd", {}, key)),
      ),
      el("dd", {}, meaning),
    ];
    const topics = [...this.#help].map(([topic, lines]) =>
      el("section", {}, el("h2", {}, topic), el("dl", {}, lines.map(line))),
    );
    fill(
      this.#dialog,
      el("header", {}, el("h1", {}, "Keys and mouse"), el("button", {}, "Close")),
      el("div.topics", {}, topics),
    );
    this.#dialog.showModal();
  }

  #press(event) {
    const { key, target } = event;
    const isTyping = target.matches("select, input:not([type=checkbox], [type=range])");
    const isForControl = key === " " && target.matches("button, input[type=checkbox]");
    if (
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      isTyping ||
      isForControl ||
      this.#dialog.open
    )
      return;
    if (Object.hasOwn(ARROWS, key) && !target.matches("[type=range]")) this.#held.add(key);
    else if (this.#actions.has(key.toLowerCase())) this.#actions.get(key.toLowerCase())(event);
    else return;
    event.preventDefault();
  }
}
