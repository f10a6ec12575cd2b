// The list of matches, and the form that makes one.

import { el, refill, swatch } from "../dom.js";
import { playerColour } from "../palette.js";
import { clockTime, titled } from "../words.js";

const REFRESH_MS = 1000;
const NAME_MAX = 64;

const field = (text, input) => el("label.field", {}, el("span", {}, text), input);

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

export class Lobby {
  #name = el("input", {
    maxLength: NAME_MAX,
    placeholder: "Optional",
    value: localStorage.getItem("name") ?? "",
  });
  #matches = el("ul.matches");
  #maps = el("select");
  #timer = 0;

  /** `enter` is given the request that joins or watches. */
  constructor(shell, connection, enter) {
    Object.assign(this, { shell, connection, enter });
    this.#name.oninput = () => localStorage.setItem("name", this.name);
    const heading = el("header", {}, el("h1", {}, "Matches"), field("Your name", this.#name));
    this.node = el(
      "div.lobby",
      {},
      heading,
      this.#matches,
      el("h1", {}, "New match"),
      this.#form(),
    );
  }

  get name() {
    return this.#name.value.trim().toWellFormed();
  }

  show() {
    this.hide();
    if (!this.node.isConnected) this.shell.show(this.node);
    this.#timer = setInterval(() => this.#refresh(), REFRESH_MS);
    this.#refresh();
  }

  hide() {
    clearInterval(this.#timer);
  }

  async #refresh() {
    const listing = await this.connection.ask({ type: "list" }).catch(() => null);
    if (!listing) return;
    const { matches, maps } = listing;
    const sorted = matches.toSorted((one, other) => one.open - other.open);
    refill(this.#maps, maps, () => [
      el("option", { value: "" }, "The server's own"),
      maps.map((name) => el("option", { value: name }, name)),
    ]);
    refill(
      this.#matches,
      sorted.map((match) => ({ ...match, tick: 0 })),
      () => sorted.map((match) => this.#row(match)),
    );
    sorted.forEach(({ map, state, tick }, place) => {
      const stage = state === "lobby" ? "waiting for players" : `${state}, ${clockTime(tick)}`;
      this.#matches.children[place].querySelector(".about").textContent = `${map} · ${stage}`;
    });
  }

  #row(match) {
    const password = el("input", {
      type: "password",
      placeholder: "Password",
      ariaLabel: "Match password",
    });
    const button = (name, type, text, disabled, title) =>
      el(
        name,
        {
          disabled,
          title: disabled ? title : "",
          onclick: () => this.enter({ type, match: match.id, password: password.value }),
        },
        text,
      );
    const isFull = match.state !== "lobby" || match.seats.every((seat) => seat.state !== "free");
    return el(
      "li.card",
      {},
      el(
        "div.what",
        {},
        el("h3", {}, el("bdi", {}, match.name || `Match ${match.id}`)),
        el("p.about"),
        seatList(match.seats),
      ),
      match.locked && password,
      button(
        "button",
        "spectate",
        "Watch",
        !match.observers,
        "This match does not allow observers",
      ),
      button("button.primary", "join", "Take a seat", isFull, "No seat is free"),
    );
  }

  #form() {
    const name = el("input", { maxLength: NAME_MAX, placeholder: "Optional" });
    const seats = el("input", { type: "number", min: 1, max: 24, placeholder: "All" });
    const password = el("input", {
      type: "password",
      maxLength: 256,
      placeholder: "Optional",
      autocomplete: "new-password",
    });
    const observers = el("input", { type: "checkbox" });
    const onsubmit = async (event) => {
      event.preventDefault();
      const terms = {
        name: name.value,
        map: this.#maps.value,
        players: Number(seats.value) || null,
      };
      try {
        const { match } = await this.connection.ask({
          type: "create",
          ...terms,
          password: password.value,
          observers: observers.checked,
        });
        this.enter({ type: "join", match: match.id, password: password.value });
      } catch (refusal) {
        this.shell.toast(`${titled(refusal.message)}.`);
      }
    };
    return el(
      "form.card.create",
      { onsubmit },
      [
        field("Match name", name),
        field("Map", this.#maps),
        field("Seats", seats),
        field("Password", password),
      ],
      el("label.switch", {}, observers, "Allow observers, who see through fog"),
      el("button.primary", {}, "Create and join"),
    );
  }
}
