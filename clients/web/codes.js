// The protocol's numbers. docs/protocol.md defines them, and a test compares them with the server's.

export const PROTOCOL = 1;
export const CELL = 32;
export const TILE = 4;
export const SECTOR = 16;
export const FINE = 256;
export const TICKS_PER_SECOND = 10;
export const FACING_STEPS = 256;
export const SELECTION_MAX = 16384;

export const CHANNEL = { NO_WALK: 0x02, NO_FLY: 0x04, NO_BUILD: 0x08, NO_SWIM: 0x40 };
export const FLAG = {
  IDLE: 1,
  HIDDEN: 2,
  UNFINISHED: 4,
  REMEMBERED: 8,
  PASSING: 16,
  NO_PATHING: 32,
  AGGRESSIVE: 64,
  PASSIVE: 128,
};

export const RESOURCES = ["none", "gold", "lumber"];
export const PHASES = [
  "none",
  "moving",
  "chasing",
  "fighting",
  "following",
  "holding",
  "to_mine",
  "at_mine",
  "in_mine",
  "to_tree",
  "chopping",
  "returning",
  "to_site",
  "working",
  "training",
  "choosing",
  "defending",
];
export const PHASE = Object.fromEntries(PHASES.map((name, code) => [name.toUpperCase(), code]));

export const COLUMNS = {
  id: "Uint32",
  x: "Int32",
  y: "Int32",
  hp: "Int32",
  amount: "Int32",
  target: "Uint32",
  blocker: "Uint32",
  goal_x: "Int32",
  goal_y: "Int32",
  z: "Int16",
  kind: "Uint8",
  owner: "Int8",
  facing: "Uint8",
  flags: "Uint8",
  carrying: "Uint8",
  order: "Uint8",
  phase: "Uint8",
  wait: "Uint8",
  router: "Uint8",
  queue_place: "Uint8",
  reload_tick: "Uint32",
  queued: "Uint16",
  product: "Uint8",
  progress: "Uint8",
};

// A kind's fields at their defaults are left out of a scenario. These are the ones that we read.
export const KIND_DEFAULTS = {
  hp: 100,
  sight: 0,
  radius: 0,
  movement: null,
  footprint: [],
  gate_reach: 0,
  damage: 0,
  gold: 0,
  lumber: 0,
  food: 0,
  builds: [],
  trains: [],
  gold_load: 0,
  lumber_load: 0,
  accepts: [],
  resource: null,
};
export const CREATURE_DEFAULTS = { hp: 10, speed: 5, flies: false, wide: false };
export const FEATURES = ["obstacle", "moat", "quicksand", "fire_wall"];
