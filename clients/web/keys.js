// The keyboard, and the help that lists it.

import { el, fill } from "./dom.js";

const PAN_PIXELS_PER_MS = 0.9;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// The keys that a focused control needs for itself.
const CONTROL_KEYS = [
  ["input:not([type=checkbox], [type=range])", /./],
  ["select", /^(Arrow.*| |Enter|Home|End)$/],
  ["[type=range]", /^Arrow/],
  ["button, a, [type=checkbox]", /^( |Enter)$/],
];

export class Keys {
  onDigit = () => {}; // for 1 to 9, whatever is held with them
  #byMouse = true;
  #actions = new Map();
  #help = new Map();
  #held = new Set();
  #dialog = el("dialog.help", { ariaLabel: "Keys and mouse", onclick: () => this.#dialog.close() });

  constructor() {
    document.body.append(this.#dialog);
    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("keyup", (event) => this.#held.delete(event.key));
    // A control that was used with the mouse lets go of the keys: Space and the arrows are ours.
    addEventListener("pointerdown", () => (this.#byMouse = true));
    addEventListener("click", (event) => this.#release(event, "button, a, [type=checkbox]"));
    addEventListener("change", (event) => this.#release(event, "select"));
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

  #release({ target }, controls) {
    if (this.#byMouse) target.closest(controls)?.blur();
  }

  #press(event) {
    const { key, code, target } = event;
    this.#byMouse = false;
    const isTaken = CONTROL_KEYS.some(
      ([control, keys]) => target.matches(control) && keys.test(key),
    );
    if (isTaken || document.querySelector("dialog[open]")) return;
    const [, digit] = /^Digit([1-9])$/.exec(code) ?? [];
    if (digit) this.onDigit(Number(digit), event);
    else if (event.ctrlKey || event.metaKey || event.altKey) return;
    else if (Object.hasOwn(ARROWS, key)) this.#held.add(key);
    else if (this.#actions.has(key.toLowerCase())) this.#actions.get(key.toLowerCase())(event);
    else return;
    event.preventDefault();
  }
}
