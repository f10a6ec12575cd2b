// The overlays' switches, and the kind of unit that pathing and portals are shown for.

import { el, section } from "../dom.js";
import { MARKS, sample } from "../draw/marks.js";
import { titled } from "../words.js";

export class OverlayList {
  #boxes = new Map();
  #leadKind = null;

  constructor(viewer) {
    this.viewer = viewer;
    const switches = viewer.layers.map(({ name, title, meaning }, place) => {
      const box = el("input", {
        type: "checkbox",
        onchange: () => viewer.showLayer(name, box.checked),
      });
      this.#boxes.set(name, box);
      const key = el("kbd", {}, place + 1);
      return el("label.switch", { title: meaning }, box, sample(MARKS[name]), title, key);
    });
    const movers = viewer.world.kinds.filter((kind) => kind.movement);
    this.picker = el(
      "select",
      {
        ariaLabel: "Kind of unit for pathing",
        onchange: () => (viewer.pathingKind = this.picker.value),
      },
      movers.map(({ name, movement, radius }) =>
        el("option", { value: name }, `${titled(name)}: ${movement}, ${radius}`),
      ),
    );
    this.node = section("Overlays", switches, this.picker);
  }

  update() {
    const { world, shown, focus } = this.viewer;
    for (const [name, box] of this.#boxes) box.checked = shown.has(name);
    this.picker.hidden = !shown.has("pathing") && !shown.has("sectors");
    const kind = world.get(focus[0])?.kind;
    if (kind?.movement && kind !== this.#leadKind)
      this.picker.value = this.viewer.pathingKind = kind.name;
    this.#leadKind = kind;
  }
}
