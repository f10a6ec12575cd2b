// Over the map: the ways to win, and whatever a game's script makes public.

import { el, refill } from "../dom.js";
import { amounts, clockTime, number, spaced } from "../words.js";

const any = (kinds = []) => kinds.map(spaced).join(" or ");

const GOALS = {
  hold: ({ region, ticks }) => `Hold ${region} for ${clockTime(ticks)}`,
  reach: ({ region, count = 1, kinds }) => `Bring ${count} × ${any(kinds) || "unit"} to ${region}`,
  collect: ({ stock }) => `Collect ${amounts(stock)}`,
  own: ({ kinds, count = 1, ticks }) =>
    `Own ${count} × ${any(kinds)}${ticks > 1 ? ` for ${clockTime(ticks)}` : ""}`,
  destroy: ({ kinds }) => `Destroy every ${any(kinds)}`,
  protect: ({ kinds }) => `Protect your ${any(kinds)}`,
  survive: ({ ticks }) => `Survive until ${clockTime(ticks)}`,
};

export class Score {
  node = el("dl.score", { role: "region", ariaLabel: "Score" });

  constructor(world) {
    this.world = world;
  }

  update() {
    const vars = Object.entries(this.world.view?.vars ?? {}).map(([name, value]) => [
      name,
      typeof value === "number" ? number(value) : value,
    ]);
    const lines = [...vars, ...this.#goals()];
    this.node.hidden = !lines.length;
    refill(this.node, lines, () =>
      lines.map(([name, value]) => [
        el("dt", {}, el("bdi", {}, name)),
        el("dd", {}, el("bdi", {}, value)),
      ]),
    );
  }

  /** Each way to win that is open to us, with the best progress that we know of. */
  #goals() {
    const { tables, stocks, player } = this.world;
    return tables.wins.flatMap((win, place) => {
      if (player !== null && win.players?.length && !win.players.includes(player)) return [];
      const ticks = Math.max(
        0,
        ...Object.values(stocks).map((stock) => stock.win_ticks[place] ?? 0),
      );
      return [[GOALS[win.type]?.(win) ?? spaced(win.type), ticks ? clockTime(ticks) : ""]];
    });
  }
}
