// The table of kinds, with defaults filled in and the facts that drawing needs.

import { CELL, KIND_DEFAULTS } from "./codes.js";

export function kindsOf(given) {
  return Object.entries(given).map(([name, fields], index) => {
    const kind = { ...KIND_DEFAULTS, ...fields, name, index };
    kind.isDeck = kind.footprint.some((row) => row.includes("="));
    kind.isWorker = kind.gold_load + kind.lumber_load > 0;
    kind.drawnRadius = Math.max(kind.radius, kind.movement === "air" ? CELL : CELL / 4);
    return kind;
  });
}
