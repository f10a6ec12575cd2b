// What a client knows at each tick, made from the server's `view` messages.

import { CODES, DEFAULTS, FLAGS, LIMITS, QUEUES } from "./protocol.js";
import { kindNames } from "./rulesets.js";
import { applyDelta } from "./table.js";

const { FINE } = LIMITS;
const ORDERS_WITH_A_KIND = ["build", "train"];

const withZeros = (resources) => ({ ...DEFAULTS.Resources, ...resources });

/** Turns one match's `view` messages, given in order, into views. */
export class ViewReader {
  #kindNames;
  #rows = [];
  #queueRows = [];
  #vars = {};

  constructor(scenario) {
    this.#kindNames = kindNames(scenario);
  }

  read(message) {
    this.#rows = applyDelta(this.#rows, message.entities);
    if (message.entities.keyframe) [this.#queueRows, this.#vars] = [[], {}];
    this.#vars = message.vars ?? this.#vars;
    if (message.queues) this.#queueRows = applyDelta(this.#queueRows, message.queues);
    return new View(message, {
      rows: this.#rows,
      names: this.#kindNames,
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
  vars;
  rows;
  #kindNames;
  #queueRows;

  constructor(message, { rows, names, queueRows, vars }) {
    this.tick = message.tick;
    this.events = message.events ?? [];
    this.resources = withZeros(message.resources);
    this.stocks = (message.stocks ?? []).map(withZeros);
    this.hash = message.hash ?? null;
    this.vars = vars;
    this.rows = rows;
    this.#kindNames = names;
    this.#queueRows = queueRows;
  }

  /** The team's queued orders, training and rally points, by entity and then by place. */
  queues() {
    return this.#queueRows.map(({ id, order, target, kind, x, y }) => ({
      entity: Math.floor(id / QUEUES.PLACES),
      place: id % QUEUES.PLACES,
      order,
      target,
      kind: ORDERS_WITH_A_KIND.includes(CODES.OrderType[order]) ? this.#kindNames[kind] : "",
      x: x / FINE,
      y: y / FINE,
    }));
  }

  /** The rows, or those of one kind, with `x` and `y` in world units, `kind` a name, and `idle`. */
  entities(kind) {
    const names = this.#kindNames;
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
