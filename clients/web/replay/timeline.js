// The controls under a replay, and its timeline with a mark for each finding.

import { ClockControls, iconButton } from "../clock-controls.js";
import { el, fill } from "../dom.js";
import { counted, number, spaced } from "../words.js";

const MARK_PLACES = 150; // findings nearer than one of these share a mark

export class Timeline {
  #marks = el("div.marks");
  #place = el("span.clock");

  constructor(playback, keys) {
    this.playback = playback;
    const step = (ticks) => playback.pauseAt(playback.tick + ticks);
    this.controls = new ClockControls(keys, "Replay", {
      toggle: () => playback.toggle(),
      step: () => step(1),
      setSpeed: (speed) => (playback.speed = speed),
    });
    this.slider = el("input", {
      type: "range",
      ariaLabel: "Tick",
      min: playback.first,
      max: playback.last,
    });
    this.slider.oninput = () => playback.seek(this.slider.valueAsNumber);
    this.node = el(
      "footer.timeline",
      {},
      iconButton("back", "Step back", () => step(-1)),
      this.controls.nodes,
      el("div.track", {}, this.#marks, this.slider),
      this.#place,
    );
    keys.add("Replay", [","], "One tick back", { ",": () => step(-1) });
    keys.add("Replay", ["<", ">"], "Ten ticks back or on", {
      "<": () => step(-10),
      ">": () => step(10),
    });
    keys.add("Replay", ["Home", "End"], "The first or last tick", {
      home: () => playback.seek(playback.first),
      end: () => playback.seek(playback.last),
    });
  }

  mark(findings, visit) {
    const { first, last } = this.playback;
    const share = ({ tick }) => (tick - first) / Math.max(last - first, 1);
    const groups = Map.groupBy(findings, (finding) => Math.round(share(finding) * MARK_PLACES));
    fill(
      this.#marks,
      [...groups.values()].map(([finding, ...more]) => {
        const others = more.length ? `, and ${counted(more.length, "other")}` : "";
        const title = `Tick ${finding.tick}: ${spaced(finding.kind)}${others}`;
        const mark = el("button.mark", { title, ariaLabel: title, onclick: () => visit(finding) });
        mark.style.left = `${100 * share(finding)}%`;
        return mark;
      }),
    );
  }

  update() {
    const { tick, last, speed, isPlaying } = this.playback;
    this.slider.value = tick;
    this.controls.update(isPlaying, speed);
    this.#place.textContent = `${number(tick)} / ${number(last)}`;
  }
}
