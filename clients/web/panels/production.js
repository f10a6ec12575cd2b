// What the first selected building is making, with a way to cancel each entry.

import { CODES, QUEUES } from "../client.js";
import { el, refill, section } from "../dom.js";
import { spaced, titled } from "../words.js";

export class Production {
  #list = el("ol.production");
  #bar = el("progress", { max: 100, ariaLabel: "Progress" });
  node = section("Production", this.#list);

  constructor(viewer) {
    this.viewer = viewer;
  }

  update() {
    const { world, focus, commander } = this.viewer;
    const building = world.get(focus[0]);
    const isShown = building && !building.kind.movement && building.isDetailed;
    const entries = isShown ? this.#entries(building) : [];
    this.node.hidden = !entries.length;
    if (!entries.length) return;
    const { id, row, isOurs } = building;
    this.#bar.value = row.progress;
    const wait = row.wait ? `waiting for ${spaced(CODES.Wait[row.wait])}` : "";
    refill(this.#list, [id, entries, wait, isOurs], () =>
      entries.map(({ name, index }, place) => {
        const onclick = () => commander.give({ type: "cancel", units: [id], index });
        return el(
          "li",
          {},
          titled(name),
          place === 0 && (wait ? el("small", {}, wait) : this.#bar),
          isOurs && el("button", { onclick, ariaLabel: `Cancel ${spaced(name)}` }, "Cancel"),
        );
      }),
    );
  }

  /** An unfinished building is its own entry, with no index. A replay has only the first. */
  #entries(building) {
    const { world } = this.viewer;
    const { id, kind, row, order } = building;
    if (building.isUnfinished) return [{ name: kind.name }];
    const queued = world
      .queueOf(id)
      .filter((each) => each.place !== QUEUES.RALLY_PLACE && (each.kind || each.name));
    if (queued.length)
      return queued.map((each) => ({ name: each.kind || each.name, index: each.place }));
    const product = { train: world.kinds, research: world.tables.research }[order]?.[row.product];
    if (!product) return [];
    return [
      { name: product.name, index: 0 },
      ...(row.queued ? [{ name: `and ${row.queued} more` }] : []),
    ];
  }
}
