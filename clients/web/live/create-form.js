// The form that makes a match.

import { DEFAULTS, LIMITS, protocol } from "../client.js";
import { el, field, refill } from "../dom.js";
import { titled } from "../words.js";

export function levelList() {
  const option = (value) =>
    el("option", { value, selected: value === DEFAULTS.Computer.level }, titled(value));
  return el("select", {}, protocol.LEVELS.map(option));
}

export class CreateForm {
  #maps = el("select");

  /** `create` is given the map and the terms. */
  constructor(create) {
    const name = el("input", { maxLength: LIMITS.NAME_MAX, placeholder: "Optional" });
    const seats = el("input", {
      type: "number",
      min: 1,
      max: LIMITS.PLAYERS_MAX,
      placeholder: "All",
    });
    const computers = el("input", {
      type: "number",
      min: 0,
      max: LIMITS.PLAYERS_MAX,
      placeholder: "None",
    });
    const level = levelList();
    const password = el("input", {
      type: "password",
      maxLength: LIMITS.SECRET_MAX,
      placeholder: "Optional",
      autocomplete: "new-password",
    });
    const observers = el("input", { type: "checkbox" });
    const onsubmit = (event) => {
      event.preventDefault();
      const count = Number(computers.value);
      create(this.#maps.value, {
        name: name.value.toWellFormed(),
        players: Number(seats.value) || null,
        ...(count && { computers: Array(count).fill({ level: level.value }) }),
        password: password.value,
        observers: observers.checked,
      });
    };
    this.node = el(
      "form.card.create",
      { onsubmit },
      [field("Match name", name), field("Map", this.#maps), field("Password", password)],
      [field("Seats", seats), field("Computer players", computers), field("Their level", level)],
      el("label.switch", {}, observers, "Allow observers, who see through fog"),
      el("button.primary", {}, "Create and join"),
    );
  }

  offer(maps) {
    refill(this.#maps, maps, () => [
      el("option", { value: "" }, "The server's own"),
      maps.map((name) => el("option", { value: name }, name)),
    ]);
  }
}
