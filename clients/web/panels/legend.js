// What the marks and colours on this map mean, and why an overlay shows nothing.

import { el, section, swatch } from "../dom.js";
import { MARKS, sample } from "../draw/marks.js";

export class Legend {
  #lines = new Map(); // by layer

  constructor(viewer) {
    this.viewer = viewer;
    for (const layer of viewer.layers) {
      const note = el("em");
      const text = el("span", {}, el("b", {}, `${layer.title}.`), ` ${layer.meaning}. `, note);
      this.#lines.set(layer, { node: el("li", {}, sample(MARKS[layer.name]), text), note });
    }
    const entries = viewer.world.ruleset
      .legend(viewer)
      .map(([look, name, shape]) =>
        el("li", {}, typeof look === "string" ? swatch(look, shape) : sample(look), name),
      );
    const lines = [...this.#lines.values()].map(({ node }) => node);
    this.node = section("Legend", el("ul.meanings", {}, lines), el("ul.legend", {}, entries));
  }

  update() {
    for (const [layer, { node, note }] of this.#lines) {
      node.hidden = !this.viewer.shown.has(layer.name);
      const text = node.hidden ? "" : this.#whyEmpty(layer);
      if (note.textContent !== text) note.textContent = text;
    }
  }

  #whyEmpty({ name, needsUnit, isEmpty, empty }) {
    const { inspector, focus, world } = this.viewer;
    if (needsUnit && !focus.length) return "Select a unit.";
    if (!isEmpty(inspector.answers, world)) return "";
    return inspector.noteOn(name) || (inspector.hasAnswered(name) ? empty : "Asking…");
  }
}
