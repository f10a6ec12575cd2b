// What a client knows at each tick, made from the server's `view` messages.

import { CODES, DEFAULTS, FLAGS, LIMITS, QUEUES } from "./protocol.js";
import { kindNames } from "./rulesets.js";
import { applyDelta } from "./table.js";

const { FINE } = LIMITS;
const ORDERS_WITH_A_KIND = ["build", "train"];

const withZeros = (resources) => ({ ...DEFAULTS.Resources, ...resources });

/** The amount of each named resource. Gold and lumber have fields of their own. */
export function stockOf({ gold = 0, lumber = 0, others = [] }, names) {
  const amounts = new Map([
    ["gold", gold],
    ["lumber", lumber],
    ...others.map(({ name, amount }) => [name, amount]),
  ]);
  return Object.fromEntries(names.map((name) => [name, amounts.get(name) ?? 0]));
}

/** Turns one match's `view` messages, given in order, into views. */
export class ViewReader {
  #names;
  #rows = [];
  #queueRows = [];
  #vars = {};

  constructor(scenario) {
    this.#names = {
      kinds: kindNames(scenario),
      resources: scenario.resources ?? DEFAULTS.Scenario.resources,
      research: Object.keys(scenario.research ?? {}),
      cast: Object.keys(scenario.abilities ?? {}),
    };
  }

  read(message) {
    this.#rows = applyDelta(this.#rows, message.entities);
    if (message.entities.keyframe) [this.#queueRows, this.#vars] = [[], {}];
    this.#vars = message.vars ?? this.#vars;
    if (message.queues) this.#queueRows = applyDelta(this.#queueRows, message.queues);
    return new View(message, {
      rows: this.#rows,
      names: this.#names,
      queueRows: this.#queueRows,
      vars: this.#vars,
    });
  }
}

/** One tick. Later ticks do not change it. */
export class View {
  tick;
  events;
  resources;
  stocks;
  hash;
  stock;
  vars;
  rows;
  #names; // of the kinds and resources, and of what each of the orders `research` and `cast` may name
  #queueRows;
  #projectileRows;

  constructor(message, { rows, names, queueRows, vars }) {
    this.tick = message.tick;
    this.events = message.events ?? [];
    this.resources = withZeros(message.resources);
    this.stock = stockOf(this.resources, names.resources);
    this.stocks = (message.stocks ?? []).map(withZeros);
    this.hash = message.hash ?? null;
    this.vars = vars;
    this.rows = rows;
    this.#names = names;
    this.#projectileRows = message.projectiles ? applyDelta([], message.projectiles) : [];
    this.#queueRows = queueRows;
  }

  /** The team's queued orders, training and rally points, by entity and then by place. */
  queues() {
    return this.#queueRows.map(({ id, order, target, kind, product, x, y }) => ({
      entity: Math.floor(id / QUEUES.PLACES),
      place: id % QUEUES.PLACES,
      order,
      target,
      kind: ORDERS_WITH_A_KIND.includes(CODES.OrderType[order]) ? this.#names.kinds[kind] : "",
      name: this.#names[CODES.OrderType[order]]?.[product] ?? "",
      x: x / FINE,
      y: y / FINE,
    }));
  }

  /** The shots in flight that are in sight. `kind` and `owner` are the shooter's. */
  projectiles() {
    return this.#projectileRows.map((row) => ({
      id: row.id,
      kind: this.#names.kinds[row.kind],
      owner: row.owner,
      target: row.target,
      ticks: row.amount,
      facing: row.facing,
      x: row.x / FINE,
      y: row.y / FINE,
      goal_x: row.goal_x / FINE,
      goal_y: row.goal_y / FINE,
    }));
  }

  /** The rows, or those of one kind, with `x` and `y` in world units, `kind` a name, and `idle`. */
  entities(kind) {
    const names = this.#names.kinds;
    if (kind !== undefined && !names.includes(kind)) {
      throw new RangeError(`this match has no kind named ${kind}`);
    }
    return this.rows
      .filter((row) => kind === undefined || names[row.kind] === kind)
      .map((row) => ({
        ...row,
        x: row.x / FINE,
        y: row.y / FINE,
        kind: names[row.kind],
        idle: (row.flags & FLAGS.IDLE) !== 0,
      }));
  }
}
