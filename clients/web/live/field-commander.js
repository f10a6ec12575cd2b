// A player's orders in the real-time game: right clicks, keys, buttons, and the signs of each.

import { FLAGS } from "../client.js";
import { circle, paint, trace } from "../draw/pen.js";
import { drawSite } from "../draw/plans.js";
import { contains, placed } from "../footprints.js";
import { ALARM, ROUTE, VIOLET, faded, playerColour } from "../palette.js";
import { CommandCard, nameOf } from "./command-card.js";
import { ABILITY_KEYS, ACTIONS, STANCES, commandsFor } from "./commands.js";
import { ordersFor } from "./intent.js";
import { blockedCells } from "./sites.js";

const SIGN_MS = { given: 400, refused: 1500 };
const NEVER_QUEUED = ["rally", "stance", "autocast", "train", "research"];

export class FieldCommander {
  #card = new CommandCard((command, event) => this.#press(command, event.shiftKey));
  #commands = [];
  #aimed = null; // the name of the command that the next click completes
  #sign = null; // of the last order with a place
  #sites = new Map(); // by builder: the site that it is walking to, which its row does not give
  node = this.#card.node;

  constructor(viewer, match) {
    Object.assign(this, { viewer, match, world: viewer.world });
    const { keys } = viewer;
    const bind = (letters, meaning) => {
      const press = (key) => (event) => this.#pressKey(key, event.shiftKey);
      keys.add(
        "Order",
        letters,
        meaning,
        Object.fromEntries(letters.map((key) => [key.toLowerCase(), press(key)])),
      );
    };
    keys.add("Select", ["I"], "The next idle worker", { i: () => this.#selectIdleWorker() });
    keys.add("Order", ["Right click"], "Move, harvest, attack, repair, follow or rally");
    keys.add("Order", ["Shift"], "Queue the order behind the others");
    for (const { key, label } of ACTIONS) bind([key], label);
    bind(Object.values(STANCES), `Stance: ${Object.keys(STANCES).join(", ")}`);
    if (this.world.tables.abilities.length) bind(ABILITY_KEYS, "Cast an ability");
  }

  get isAiming() {
    return Boolean(this.#aiming);
  }

  /** Differs whenever `draw` would. */
  get drawingKey() {
    return `${this.#signLeft} ${this.#aimed && this.#aimed + this.viewer.pointer.at}`;
  }

  /** A right click. */
  command(click) {
    if (this.cancel()) return;
    const orders = ordersFor(this.world, this.#ours, click);
    if (!orders.length) this.#refuse(click.point, "Select something of yours that takes orders.");
    for (const order of orders) this.give(order, click);
  }

  /** A left click while it is aiming. */
  aim(click) {
    const { order, aim, units } = this.#aiming;
    const { point, target } = click;
    if (aim === "entity" && !target) return this.#refuse(point, "Click a unit or a building.");
    const where =
      aim === "entity" ? { target } : { [order.kind || order.name ? "at" : "to"]: point };
    this.give({ ...order, units: units(click), ...where }, click);
    if (!click.queue) this.cancel();
  }

  /** Returns whether there was anything to cancel. */
  cancel() {
    const wasAiming = this.isAiming;
    this.#aimWith(null);
    return wasAiming;
  }

  /** Orders are partial, since a unit may die while one is on its way. */
  async give(order, { point = null, queue = false } = {}) {
    if (point && !contains(this.world.bounds, ...point))
      return this.#refuse(point, "That is off the map.");
    const isQueued = queue && !NEVER_QUEUED.includes(order.type);
    const site = order.type === "build" ? this.#siteOf(order.kind, point) : null;
    if (point) this.#showSign("given", point);
    const isTaken = await this.match.order({ ...order, partial: true, ...(isQueued && { queue }) });
    if (!isTaken && point) this.#showSign("refused", point, site);
    else if (site && !isQueued) this.#sites.set(order.units[0], { site, tick: this.world.tick });
  }

  update() {
    this.#commands = this.world.view ? commandsFor(this.world, this.#ours) : [];
    if (!this.#aiming) this.#aimed = null;
    this.#card.show(
      this.#commands,
      this.#aimed ? `${this.#aimed}: click the map. Esc cancels.` : "",
    );
    this.viewer.screen.node.classList.toggle("aiming", this.isAiming);
    this.#followBuilders();
  }

  draw(pen, camera) {
    const colour = playerColour(this.world.player);
    for (const { site } of this.#sites.values()) drawSite(pen, camera, site, colour);
    const { point } = this.viewer.pointer;
    const { aim, order, area } = this.#aiming ?? {};
    if (point && aim === "site") this.#drawSite(pen, camera, this.#siteOf(order.kind, point));
    if (point && area) {
      const style = { fill: faded(VIOLET, 0.15), stroke: VIOLET, dash: [4, 4] };
      paint(pen, style, () => circle(pen, ...camera.toScreen(point), area * camera.scale));
    }
    if (this.#signLeft) this.#drawSign(pen, camera);
  }

  get #ours() {
    return this.viewer.selection.entities.filter(({ isOurs }) => isOurs);
  }

  get #aiming() {
    return this.#aimed && this.#commands.find((command) => nameOf(command) === this.#aimed);
  }

  /** From 1 down to 0. */
  get #signLeft() {
    const sign = this.#sign;
    return sign ? Math.max(1 - (performance.now() - sign.at) / SIGN_MS[sign.type], 0) : 0;
  }

  #pressKey(key, queue) {
    this.update(); // the selection may be newer than the last frame
    const command = this.#commands.find((each) => each.key === key);
    if (command) this.#press(command, queue);
  }

  #press(command, queue) {
    if (command.aim) this.#aimWith(nameOf(command));
    else this.give({ ...command.order, units: command.units() }, { queue });
  }

  #aimWith(name) {
    this.#aimed = name;
    this.update();
  }

  #siteOf(kind, point) {
    return placed(this.world.kindNamed(kind).footprint, ...point, this.world.bounds);
  }

  /** Forget a site once it is begun or given up, and point one out if its order failed. */
  #followBuilders() {
    const { world } = this;
    for (const [id, { site, tick }] of this.#sites) {
      const builder = world.get(id);
      if (world.tick === tick || (builder?.order === "build" && !builder.row.target)) continue;
      this.#sites.delete(id);
      const { west, south, east, north } = site.whole;
      if (world.recent.some(({ type, entity }) => type === "order_failed" && entity === id))
        this.#showSign("refused", [(west + east) / 2, (south + north) / 2], site);
    }
  }

  #refuse(point, why) {
    this.#showSign("refused", point);
    this.viewer.shell.toast(why);
  }

  #showSign(type, point, site = null) {
    this.#sign = { type, point, site, at: performance.now() };
  }

  #drawSite(pen, camera, site) {
    const blocked = blockedCells(this.world, this.viewer.scene.terrain, site);
    drawSite(pen, camera, site, playerColour(this.world.player), blocked);
  }

  #drawSign(pen, camera) {
    const { type, point, site } = this.#sign;
    const [x, y] = camera.toScreen(point);
    if (site) this.#drawSite(pen, camera, site);
    paint(pen, { stroke: type === "given" ? ROUTE : ALARM, width: 2, halo: true }, () => {
      if (type === "given") circle(pen, x, y, 3 + 14 * this.#signLeft);
      else
        for (const dy of [-7, 7])
          trace(pen, [
            [x - 7, y - dy],
            [x + 7, y + dy],
          ]);
    });
  }

  #selectIdleWorker() {
    const { world, viewer } = this;
    const idle = world.units.filter(
      (unit) => unit.isOurs && unit.kind.isWorker && unit.has(FLAGS.IDLE),
    );
    const next = idle.find(({ id }) => id > viewer.selection.ids[0]) ?? idle[0];
    if (!next) return viewer.shell.toast("No worker is idle.");
    viewer.selection.set([next.id]);
    return viewer.lookAt(next.id);
  }
}
