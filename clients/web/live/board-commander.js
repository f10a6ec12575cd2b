// A player's turn in a hex battle: the route to the hex under the mouse, and the order to take it.

import { el, refill, section } from "../dom.js";
import { drawHover, drawSteps } from "../draw/board.js";
import { centre, hexAt } from "../hexes.js";

const ACTIONS = [
  { type: "wait", key: "W", text: "Wait" },
  { type: "defend", key: "D", text: "Defend" },
];

export class BoardCommander {
  #card = el("div");
  #stack = 0; // ours, while it is choosing
  #preview = { key: "", points: [] };
  #isAsking = false;
  node = section("Orders", this.#card);

  constructor(viewer, match) {
    Object.assign(this, { viewer, match, world: viewer.world });
    viewer.keys.add("Order", ["Right click"], "Move to a hex, or strike the enemy on it");
    for (const { type, key, text } of ACTIONS) {
      viewer.keys.add("Order", [key], text, { [key.toLowerCase()]: () => this.#give({ type }) });
    }
  }

  get drawingKey() {
    return `${this.#stack} ${this.#hovered} ${this.#preview.key} ${this.#isAsking}`;
  }

  command({ point, target }) {
    const other = this.world.get(target);
    const hex = hexAt(...point);
    if (other?.kind.movement && !other.isOurs) this.#give({ type: "attack", target });
    else if (hex !== null) this.#give({ type: "hex_move", hex });
    else this.viewer.shell.toast("That is off the board.");
  }

  isAiming = false;
  cancel = () => false;

  update() {
    const active = this.world.get(this.world.activeUnit);
    const stack = active?.isOurs && active.phase === "choosing" ? active.id : 0;
    if (stack && stack !== this.#stack) this.viewer.selection.set([]); // so that its range shows
    this.#stack = stack;
    refill(this.#card, stack, () => [
      el("p", {}, stack ? "Your turn. Right-click a hex or an enemy." : "Wait for your turn."),
      el(
        "div.grid",
        {},
        ACTIONS.map(({ type, key, text }) =>
          el(
            "button.command",
            { disabled: !stack, onclick: () => this.#give({ type }) },
            el("span", {}, text),
            el("kbd", {}, key),
          ),
        ),
      ),
    ]);
  }

  draw(pen, camera) {
    const hex = this.#hovered;
    if (!this.#stack || hex === null) return;
    drawHover(pen, camera, hex);
    const [key, start] = [
      `${this.#stack} ${this.world.pointOf(this.#stack)} ${hex}`,
      this.world.pointOf(this.#stack),
    ];
    if (key !== this.#preview.key) this.#askRoute(key, hex);
    else if (this.#preview.points.length) {
      const { range } = this.viewer.inspector.answers;
      const isTooFar = Boolean(range) && !range.includes(hexAt(...this.#preview.points.at(-1)));
      drawSteps(pen, camera, [start, ...this.#preview.points], isTooFar);
    }
  }

  get #hovered() {
    const { point } = this.viewer.pointer;
    return point && hexAt(...point);
  }

  async #askRoute(key, hex) {
    if (this.#isAsking) return;
    this.#isAsking = true;
    const points = await this.match.game.route(this.#stack, centre(hex)).catch(() => []);
    [this.#preview, this.#isAsking] = [{ key, points }, false];
  }

  #give(order) {
    if (this.#stack) this.match.order({ ...order, units: [this.#stack] });
    else this.viewer.shell.toast("It is not your turn.");
  }
}
