// Under the map, for a match's admin: pause, step, speed and end.

import { ClockControls } from "../clock-controls.js";
import { choose } from "../dialogs.js";
import { el } from "../dom.js";
import { sentence } from "../words.js";

export class AdminBar {
  #controls;

  constructor({ shell, keys }, game, adminToken) {
    const admin = game.admin(adminToken);
    const attempt = (request) =>
      request.catch(({ text }) => {
        if (!game.result) shell.toast(sentence(text));
        this.update(game.match);
      });
    this.#controls = new ClockControls(keys, "Admin", {
      toggle: () => attempt(game.match.state === "paused" ? admin.resume() : admin.pause()),
      step: () => attempt(admin.step()),
      setSpeed: (speed) => attempt(admin.setSpeed(speed)),
    });
    const end = async () => {
      if (await choose("End the match?", "It ends for everyone, and nobody wins.", ["End it"]))
        attempt(admin.end());
    };
    this.node = el(
      "footer.timeline",
      { role: "region", ariaLabel: "Admin" },
      this.#controls.nodes,
      el("small.track", {}, "You are this match's admin."),
      el("button", { onclick: end }, "End the match"),
    );
  }

  update({ state, speed }) {
    this.node.inert = !["running", "paused"].includes(state);
    this.#controls.update(state !== "paused", speed);
  }
}
