// The buttons and keys that work a clock: a replay's, or a live match's for its admin.

import { el } from "./dom.js";

export const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16];

export const iconButton = (name, title, onclick) =>
  el(`button.icon.${name}`, { title, ariaLabel: title, onclick });

export class ClockControls {
  #play;
  #speeds = el("select", { ariaLabel: "Speed" });
  #other = el("option", { hidden: true }); // a speed that was set from elsewhere
  #speed = 1;

  constructor(keys, topic, { toggle, step, setSpeed }) {
    this.#play = iconButton("play", "Play", toggle);
    this.#speeds.append(
      ...SPEEDS.map((speed) => el("option", { value: speed }, `${speed}×`)),
      this.#other,
    );
    this.#speeds.onchange = () => setSpeed(Number(this.#speeds.value));
    this.nodes = [this.#play, iconButton("forward", "Step forward", step), this.#speeds];
    keys.add(topic, ["Space"], "Play or pause", { " ": toggle });
    keys.add(topic, ["."], "One tick on", { ".": step });
    keys.add(topic, ["[", "]"], "Slower or faster", {
      "[": () => setSpeed(SPEEDS.findLast((each) => each < this.#speed) ?? this.#speed),
      "]": () => setSpeed(SPEEDS.find((each) => each > this.#speed) ?? this.#speed),
    });
  }

  update(isPlaying, speed) {
    this.#speed = speed;
    Object.assign(this.#other, { value: speed, textContent: `${speed}×` });
    if (this.#speeds.value !== String(speed)) this.#speeds.value = speed;
    this.#play.classList.toggle("pause", isPlaying);
    this.#play.title = this.#play.ariaLabel = isPlaying ? "Pause" : "Play";
  }
}
