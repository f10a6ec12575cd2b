// The selected entities. The first leads: explanations and most overlays are about it.

import { FLAG, SELECTION_MAX } from "./codes.js";
import { contains } from "./footprints.js";

export class Selection {
  ids = []; // a new array at each change. The dead stay, since a replay can go back

  constructor(world) {
    this.world = world;
  }

  /** The rows of those that are in the table now. */
  get rows() {
    return this.ids.map((id) => this.world.table.rowOf(id)).filter((row) => row >= 0);
  }

  /** The living first, and with nothing selected, the unit whose turn it is. */
  get focus() {
    const { table, activeUnit } = this.world;
    const living = this.rows.map((row) => table.id[row]);
    if (living.length || this.ids.length) return living.length ? living : this.ids;
    return activeUnit ? [activeUnit] : [];
  }

  set(ids) {
    this.ids = [...new Set(ids)].filter(Boolean).slice(0, SELECTION_MAX);
  }

  toggle(id) {
    this.set(this.ids.includes(id) ? this.ids.filter((each) => each !== id) : [...this.ids, id]);
  }

  /** The ids of the units in a box: only our own, if any of those is there. */
  unitsIn(box, wanted = () => true) {
    const { world } = this;
    const { flags, id } = world.table;
    const rows = world.units.filter(
      (row) =>
        !(flags[row] & FLAG.HIDDEN) &&
        contains(box, world.drawnX(row), world.drawnY(row)) &&
        wanted(row),
    );
    return (rows.some(world.isOurs) ? rows.filter(world.isOurs) : rows).map((row) => id[row]);
  }
}
