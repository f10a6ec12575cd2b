// The top bar's middle: the clock, and each player with whatever we know of their stock.

import { el, refill, swatch } from "../dom.js";
import { playerColour } from "../palette.js";
import { clockTime, number } from "../words.js";

export class Standings {
  #clock = el("span.clock");
  #players = el("ul.players");
  node = el("div.standings", {}, this.#clock, this.#players);

  constructor(world) {
    this.world = world;
  }

  update() {
    const { tick, stocks, names, teams, player } = this.world;
    this.#clock.textContent = tick === null ? "" : `${clockTime(tick)} · tick ${number(tick)}`;
    const ownFirst = [...teams.keys()].sort((one, other) => (other === player) - (one === player));
    refill(this.#players, [stocks, names], () => ownFirst.map((each) => this.#entry(each)));
  }

  #entry(player) {
    const { world } = this;
    const stock = world.ruleset.hasEconomy ? world.stocks[player] : null;
    const figure = (name, text) => el(`span.figure.${name}`, {}, el("b", {}, text), ` ${name}`);
    return el(
      "li",
      { title: `Player ${player}, team ${world.teams[player]}` },
      swatch(playerColour(player), "round"),
      el("bdi.name", {}, world.nameOf(player)),
      player === world.player && el("span.you", {}, "you"),
      stock && [
        figure("gold", number(stock.gold)),
        figure("lumber", number(stock.lumber)),
        figure("food", `${number(stock.food_used)}/${number(stock.food_cap)}`),
      ],
    );
  }
}
