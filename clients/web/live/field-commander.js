// A player's orders in the real-time game: right clicks, keys, and the buttons that build and train.

import { FLAG } from "../codes.js";
import { el, refill, section } from "../dom.js";
import { circle, paint } from "../draw/pen.js";
import { contains, placed } from "../footprints.js";
import { INK, ROUTE, faded, playerColour } from "../palette.js";
import { spaced, titled } from "../words.js";
import { ordersFor } from "./intent.js";

const PULSE_MS = 400;
const ACTIONS = [
  { type: "attack_move", key: "A", text: "Attack-move", aimed: true },
  { type: "patrol", key: "P", text: "Patrol", aimed: true },
  { type: "stop", key: "S", text: "Stop" },
  { type: "hold", key: "H", text: "Hold" },
];

export class FieldCommander {
  #card = el("div");
  #aiming = null; // the order that the next click completes
  #pulse = { point: null, until: 0 };
  node = section("Orders", this.#card);

  constructor(viewer, match) {
    Object.assign(this, { viewer, match, world: viewer.world });
    const { keys } = viewer;
    keys.add("Select", ["I"], "The next idle worker", { i: () => this.#selectIdleWorker() });
    keys.add("Order", ["Right click"], "Move, harvest, attack, repair, follow or rally");
    keys.add("Order", ["Shift"], "Queue the order behind the others");
    for (const action of ACTIONS) {
      keys.add("Order", [action.key], action.text, {
        [action.key.toLowerCase()]: (event) => this.#act(action, event.shiftKey),
      });
    }
  }

  /** Differs whenever `draw` would. */
  get drawingKey() {
    const left = Math.max(this.#pulse.until - performance.now(), 0);
    return `${left} ${this.#aiming?.kind && this.#aiming.kind + this.viewer.pointer.at}`;
  }

  /** A right click. */
  command(click) {
    if (this.cancel()) return;
    for (const order of ordersFor(this.world, this.#rows(), click)) this.#give(order, click);
  }

  /** A left click. Returns whether an order was waiting for it. */
  aim(click) {
    if (!this.#aiming) return false;
    const { type, kind } = this.#aiming;
    const units = kind
      ? this.#ids((each) => each.builds.includes(kind)).slice(0, 1)
      : this.#ids((each) => each.movement);
    this.#give(
      kind ? { type, units, kind, at: click.point } : { type, units, to: click.point },
      click,
    );
    if (!click.queue) this.cancel();
    return true;
  }

  /** Returns whether there was anything to cancel. */
  cancel() {
    const wasAiming = Boolean(this.#aiming);
    this.#aimAt(null);
    return wasAiming;
  }

  update() {
    const { world } = this;
    const kinds = [...new Set(this.#rows().map(world.kindOf))];
    const made = (list) => [...new Set(kinds.flatMap((kind) => kind[list]))].map(world.kindNamed);
    const [moves, builds, trains] = [
      kinds.some((kind) => kind.movement),
      made("builds"),
      made("trains"),
    ];
    const isIdle = !moves && !trains.length;
    if (isIdle) this.#aiming = null;
    this.node.hidden = isIdle;
    this.viewer.screen.node.classList.toggle("aiming", Boolean(this.#aiming));
    const aimed =
      this.#aiming &&
      `Click the map to ${spaced(this.#aiming.kind ? `place the ${this.#aiming.kind}` : this.#aiming.type)}. Esc cancels.`;
    const facts = [
      moves,
      aimed,
      [...builds, ...trains].map((kind) => [kind.name, this.#canAfford(kind)]),
    ];
    refill(this.#card, facts, () => [
      el("div.grid", {}, [
        moves &&
          ACTIONS.map((action) =>
            el(
              "button.action",
              { onclick: () => this.#act(action) },
              action.text,
              el("kbd", {}, action.key),
            ),
          ),
        builds.length > 0 && el("small.group", {}, "Build"),
        builds.map((kind) =>
          this.#product("Build", kind, () => this.#aimAt({ type: "build", kind: kind.name })),
        ),
        trains.length > 0 && el("small.group", {}, "Train"),
        trains.map((kind) => this.#product("Train", kind, () => this.#train(kind))),
      ]),
      aimed && el("p.note", {}, aimed),
    ]);
  }

  draw(pen, camera) {
    const { world } = this;
    const { point } = this.viewer.pointer;
    if (this.#aiming?.kind && point) {
      const { whole, solids } = placed(
        world.kindNamed(this.#aiming.kind).footprint,
        ...point,
        world.bounds,
      );
      paint(pen, { stroke: INK, dash: [4, 4] }, () => pen.rect(...camera.rect(whole)));
      paint(pen, { fill: faded(playerColour(world.player), 0.45) }, () =>
        solids.forEach((box) => pen.rect(...camera.rect(box))),
      );
    }
    const left = (this.#pulse.until - performance.now()) / PULSE_MS;
    if (left > 0)
      paint(pen, { stroke: ROUTE, width: 2, halo: true }, () =>
        circle(pen, ...camera.toScreen(this.#pulse.point), 3 + 14 * left),
      );
  }

  #rows = () => this.viewer.selection.rows.filter(this.world.isOurs);

  #ids(isWanted) {
    return this.#rows()
      .filter((row) => isWanted(this.world.kindOf(row)))
      .map((row) => this.world.table.id[row]);
  }

  #give(order, { point = null, queue = false } = {}) {
    if (!order.units.length || (point && !contains(this.world.bounds, ...point))) return;
    this.match.order(queue && order.type !== "rally" ? { ...order, queue } : order);
    if (point) this.#pulse = { point, until: performance.now() + PULSE_MS };
  }

  #aimAt(order) {
    this.#aiming = order;
    this.update();
  }

  #act({ type, aimed }, queue = false) {
    if (aimed) this.#aimAt({ type });
    else this.#give({ type, units: this.#ids((kind) => kind.movement) }, { queue });
  }

  #train({ name }) {
    this.#give({
      type: "train",
      units: this.#ids((kind) => kind.trains.includes(name)),
      kind: name,
    });
  }

  #canAfford({ gold, lumber }) {
    const stock = this.world.stocks[this.world.player];
    return gold <= (stock?.gold ?? 0) && lumber <= (stock?.lumber ?? 0);
  }

  #product(verb, kind, onclick) {
    const costs = ["gold", "lumber", "food"]
      .filter((each) => kind[each])
      .map((each) => `${kind[each]} ${each}`);
    const properties = {
      onclick,
      ariaLabel: `${verb} ${spaced(kind.name)}`,
      title: costs.join(", "),
    };
    const button = el(
      "button.product",
      properties,
      titled(kind.name),
      el("small", {}, costs.slice(0, 2).join(", ")),
    );
    button.classList.toggle("dear", !this.#canAfford(kind));
    return button;
  }

  #selectIdleWorker() {
    const { world, viewer } = this;
    const { flags, id } = world.table;
    const idle = world.units.filter(
      (row) => world.isOurs(row) && world.kindOf(row).isWorker && flags[row] & FLAG.IDLE,
    );
    const next = id[idle.find((row) => id[row] > viewer.selection.ids[0]) ?? idle[0]];
    if (!next) return viewer.shell.toast("No worker is idle.");
    viewer.selection.set([next]);
    return viewer.lookAt(next);
  }
}
