// One entity as the page knows it: its latest row, and where it is drawn between two ticks.

import { CODES, FINE, FLAGS } from "./client.js";

export class Entity {
  cells = null; // under a fixture
  #world;
  #fromX;
  #fromY;

  constructor(world, row) {
    this.#world = world;
    this.id = row.id;
    this.kind = world.kinds[row.kind];
    this.row = row;
    this.#fromX = row.x;
    this.#fromY = row.y;
  }

  /** Take the next tick's row. A longer stride than the ruleset's is a jump, not a walk. */
  update(row, strideMax) {
    const [x, y] = [this.x * FINE, this.y * FINE];
    const jumps = Math.abs(row.x - x) + Math.abs(row.y - y) > strideMax;
    this.#fromX = jumps ? row.x : x;
    this.#fromY = jumps ? row.y : y;
    this.row = row;
  }

  get x() {
    return (this.#fromX + (this.row.x - this.#fromX) * this.#world.blend) / FINE;
  }

  get y() {
    return (this.#fromY + (this.row.y - this.#fromY) * this.#world.blend) / FINE;
  }

  get point() {
    return [this.x, this.y];
  }

  get owner() {
    return this.row.owner;
  }

  get isOurs() {
    return this.row.owner === this.#world.player;
  }

  get isFriend() {
    const { player, teams } = this.#world;
    return player !== null && teams[this.row.owner] === teams[player];
  }

  /** Whether its row has the columns that only its own team is sent. */
  get isDetailed() {
    return this.#world.player === null || this.isFriend;
  }

  get isHidden() {
    return this.has(FLAGS.HIDDEN);
  }

  get isUnfinished() {
    return this.has(FLAGS.UNFINISHED);
  }

  get order() {
    return CODES.OrderType[this.row.order];
  }

  get phase() {
    return CODES.Phase[this.row.phase];
  }

  get stance() {
    if (this.has(FLAGS.AGGRESSIVE)) return "aggressive";
    return this.has(FLAGS.PASSIVE) ? "passive" : "guard";
  }

  get hpMax() {
    return Math.max(this.kind.hp + this.row.extra_hp, this.row.hp);
  }

  /** The resource in its load, if it has one. */
  get cargo() {
    return this.#world.tables.resourceAt[this.row.carrying];
  }

  /** The abilities whose effects are on it. */
  get buffs() {
    return this.#world.tables.buffs.filter((_, bit) => (this.row.buffs >>> bit) & 1);
  }

  has(flag) {
    return (this.row.flags & flag) !== 0;
  }

  isCooling(ability) {
    return this.#hasAbilityBit(this.row.cooling, ability);
  }

  autocasts(ability) {
    return this.#hasAbilityBit(this.row.autocast, ability);
  }

  #hasAbilityBit(bits, { name }) {
    return Boolean((bits >> this.kind.abilities.indexOf(name)) & 1);
  }
}
