// The JavaScript client, and short names for its tables.

import { protocol } from "../js/src/index.js";

export * from "../js/src/index.js";

export const { CHANNELS, CODES, DEFAULTS, FACING_STEPS, FLAGS, HEX_FEATURES, LIMITS, QUEUES } =
  protocol;
export const { CELL, FINE, TICKS_PER_SECOND, TILE } = LIMITS;
