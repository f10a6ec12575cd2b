// The overlays' switches, and the kind of unit that pathing and portals are shown for.

import { el, section, swatch } from "../dom.js";
import { titled } from "../words.js";

export class OverlayList {
  #boxes = new Map();
  #note = el("p.note");
  #leadKind = null;

  constructor(viewer) {
    this.viewer = viewer;
    const switches = viewer.layers.map(({ name, title, colour, hint }, place) => {
      const box = el("input", {
        type: "checkbox",
        onchange: () => viewer.showLayer(name, box.checked),
      });
      this.#boxes.set(name, box);
      return el(
        "label.switch",
        { title: hint },
        box,
        swatch(colour, "line"),
        title,
        el("kbd", {}, place + 1),
      );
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
    this.node = section("Overlays", switches, this.picker, this.#note);
  }

  update() {
    const { world, shown, focus, inspector } = this.viewer;
    for (const [name, box] of this.#boxes) box.checked = shown.has(name);
    this.picker.hidden = !shown.has("pathing") && !shown.has("sectors");
    const row = world.table.rowOf(focus[0]);
    const kind = row < 0 ? null : world.kindOf(row);
    if (kind?.movement && kind !== this.#leadKind)
      this.picker.value = this.viewer.pathingKind = kind.name;
    this.#leadKind = kind;
    const lacksField = shown.has("flow") && !inspector.answers.flow;
    this.#note.textContent =
      inspector.answers.note ??
      (lacksField
        ? "Flow arrows need a selected unit that follows a field, as large groups do."
        : "");
  }
}
