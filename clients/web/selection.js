// The selected entities. The first leads: explanations and most overlays are about it.

import { LIMITS } from "./client.js";
import { contains } from "./footprints.js";

export class Selection {
  ids = []; // a new array at each change. The dead stay, since a replay can go back

  constructor(world) {
    this.world = world;
  }

  /** Those that are in the table now. */
  get entities() {
    return this.ids.map(this.world.get).filter(Boolean);
  }

  /** The living, or else the dead, or with nothing selected the unit whose turn it is. */
  get focus() {
    const living = this.ids.filter(this.world.get);
    if (this.ids.length) return living.length ? living : this.ids;
    return [this.world.activeUnit].filter(Boolean);
  }

  set(ids) {
    this.ids = [...new Set(ids)].filter(Boolean).slice(0, LIMITS.SELECTION_MAX);
  }

  toggle(id) {
    this.set(this.ids.includes(id) ? this.ids.filter((each) => each !== id) : [...this.ids, id]);
  }

  /** The ids of the units in a box: only our own, if any of those is there. */
  unitsIn(box) {
    const inside = this.world.units.filter(
      (unit) => !unit.isHidden && contains(box, unit.x, unit.y),
    );
    const ours = inside.filter((unit) => unit.isOurs);
    return (ours.length ? ours : inside).map(({ id }) => id);
  }

  /** The ids of a model and of the others in a box with its kind and owner. */
  alike(model, box) {
    const others = [...this.world.entities.values()].filter(
      (each) =>
        each.kind === model.kind &&
        each.owner === model.owner &&
        !each.isHidden &&
        contains(box, each.x, each.y),
    );
    return [model, ...others].map(({ id }) => id);
  }
}
