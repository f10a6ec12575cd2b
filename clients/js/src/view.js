const STEPS_PER_WORLD_UNIT = 256;
const IDLE_FLAG = 1;
const QUEUE_PLACES = 32;
const ORDERS_WITH_A_KIND = [12, 13]; // build and train
const NO_RESOURCES = {
  gold: 0,
  lumber: 0,
  food_used: 0,
  food_cap: 0,
  gold_mined: 0,
  lumber_cut: 0,
  gold_spent: 0,
  lumber_spent: 0,
};

/** What a player knows at one tick. Later ticks do not change it. */
export class View {
  #kindNames;
  #queueRows;

  constructor(message, rows, names, queueRows = []) {
    this.tick = message.tick;
    this.events = message.events ?? [];
    this.resources = { ...NO_RESOURCES, ...message.resources };
    this.rows = rows;
    this.#kindNames = names;
    this.#queueRows = queueRows;
  }

  /** The team's queued orders, training and rally points, by entity and then by place. */
  queues() {
    return this.#queueRows.map(({ id, order, target, kind, x, y }) => ({
      entity: Math.floor(id / QUEUE_PLACES),
      place: id % QUEUE_PLACES,
      order,
      target,
      kind: ORDERS_WITH_A_KIND.includes(order) ? this.#kindNames[kind] : "",
      x: x / STEPS_PER_WORLD_UNIT,
      y: y / STEPS_PER_WORLD_UNIT,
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
        x: row.x / STEPS_PER_WORLD_UNIT,
        y: row.y / STEPS_PER_WORLD_UNIT,
        kind: names[row.kind],
        idle: (row.flags & IDLE_FLAG) !== 0,
      }));
  }
}
