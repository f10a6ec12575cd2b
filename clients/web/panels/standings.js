// The top bar's middle: the clock, and each player with whatever we know of their stock.

import { el, refill, swatch } from "../dom.js";
import { playerColour } from "../palette.js";
import { clockTime, number, spaced, titled } from "../words.js";

export class Standings {
  #clock = el("span.clock");
  #players = el("ul.players");
  node = el("div.standings", {}, this.#clock, this.#players);

  constructor(world) {
    this.world = world;
  }

  update() {
    const { tick, stocks, names, sides, player } = this.world;
    this.#clock.textContent = tick === null ? "" : `${clockTime(tick)} · tick ${number(tick)}`;
    const seated = [...sides.keys()].filter((each) => sides[each].seat !== false);
    const ownFirst = seated.sort((one, other) => (other === player) - (one === player));
    refill(this.#players, [stocks, names], () => ownFirst.map((each) => this.#entry(each)));
  }

  #entry(player) {
    const { world } = this;
    const stock = world.ruleset.hasEconomy ? world.stocks[player] : null;
    const figure = (name, text) => el("span.figure", {}, el("b", {}, text), ` ${spaced(name)}`);
    return el(
      "li",
      {
        title: `Player ${player}${world.teams[player] < 0 ? "" : `, team ${world.teams[player]}`}`,
      },
      swatch(playerColour(player), "round"),
      el("bdi.name", {}, world.nameOf(player)),
      player === world.player && el("span.you", {}, "you"),
      stock && [
        Object.entries(world.stockOf(player)).map(([name, amount]) => figure(name, number(amount))),
        stock.food_used + stock.food_cap > 0 &&
          figure("food", `${number(stock.food_used)}/${number(stock.food_cap)}`),
        stock.research.length > 0 &&
          el(
            "span.figure",
            { title: stock.research.map(titled).join(", ") },
            el("b", {}, stock.research.length),
            " researched",
          ),
      ],
    );
  }
}
