// What the colours on this map mean.

import { el, section, swatch } from "../dom.js";

export function legend(viewer) {
  const entries = viewer.world.ruleset.legend(viewer);
  return section(
    "Legend",
    el(
      "ul.legend",
      {},
      entries.map(([colour, name, shape]) => el("li", {}, swatch(colour, shape), name)),
    ),
  );
}
