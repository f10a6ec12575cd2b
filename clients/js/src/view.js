const STEPS_PER_WORLD_UNIT = 256;
const IDLE_FLAG = 1;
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

  constructor(message, rows, names) {
    this.tick = message.tick;
    this.events = message.events ?? [];
    this.resources = { ...NO_RESOURCES, ...message.resources };
    this.rows = rows;
    this.#kindNames = names;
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
