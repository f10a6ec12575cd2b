// One match in the lobby's list.

import { LIMITS } from "../client.js";
import { el, refill, swatch } from "../dom.js";
import { playerColour } from "../palette.js";
import { clockTime } from "../words.js";
import { heldSeat } from "./seats.js";

export function seatList(seats) {
  const seat = ({ name, state }, player) =>
    el(
      state === "free" ? "li.free" : "li",
      {},
      swatch(playerColour(player), "round"),
      el("bdi.name", {}, state === "free" ? "free seat" : name || `Player ${player}`),
      ["away", "gone"].includes(state) && el("span.you", {}, state),
    );
  return el("ul.seats", {}, seats.map(seat));
}

export class MatchCard {
  #about = el("p.about");
  #seats = el("div");
  #password = el("input", {
    type: "password",
    placeholder: "Password",
    ariaLabel: "Match password",
    maxLength: LIMITS.SECRET_MAX,
  });
  #watch = el("button", { type: "button" }, "Watch");
  #join = el("button.primary", { type: "button" });
  #token; // of a seat here that this browser holds

  /** `enter` is given `connect`'s options. */
  constructor({ id, name, locked }, enter) {
    const go = (options) => enter({ match: id, matchPassword: this.#password.value, ...options });
    this.#watch.onclick = () => go({ spectate: true });
    this.#join.onclick = () => go({ token: this.#token });
    this.#password.onkeydown = ({ key }) => {
      if (key === "Enter") (this.#join.disabled ? this.#watch : this.#join).click();
    };
    const title = el("h3", {}, el("bdi", {}, name || `Match ${id}`));
    const what = el("div.what", {}, title, this.#about, this.#seats);
    this.node = el("li.card", {}, what, locked && this.#password, this.#watch, this.#join);
  }

  update(match, isAdmin) {
    const { map, state, tick, seats, observers } = match;
    const stage = state === "lobby" ? "waiting for players" : `${state}, ${clockTime(tick)}`;
    this.#about.textContent = `${map} · ${stage}`;
    refill(this.#seats, seats, () => seatList(seats));
    this.#token = heldSeat(match)?.token;
    refill(this.#join, Boolean(this.#token), () => (this.#token ? "Rejoin" : "Take a seat"));
    const hasRoom = state === "lobby" && seats.some((seat) => seat.state === "free");
    allow(this.#join, hasRoom || this.#token, "No seat is free");
    // Its creator could see through the fog, but is not offered that while holding a seat.
    allow(
      this.#watch,
      observers || (isAdmin && !this.#token),
      "This match does not allow observers",
    );
  }

  highlight() {
    this.node.classList.add("invited");
    (this.#password.isConnected ? this.#password : this.#join).focus();
  }
}

function allow(button, isAllowed, whyNot) {
  Object.assign(button, { disabled: !isAllowed, title: isAllowed ? "" : whyNot });
}
