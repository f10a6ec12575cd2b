// How the viewer shows and plays the hex battle.

import { CREATURE_DEFAULTS, FEATURES, PHASE } from "../codes.js";
import { Board, FEATURE_COLOURS, drawMove, drawNumbers, drawRange } from "../draw/board.js";
import { BOARD, tailOf } from "../hexes.js";
import { kindsOf } from "../kinds.js";
import { layer } from "../layers.js";
import { BoardCommander } from "../live/board-commander.js";
import { GOLD, INK, PAPER, ROUTE, TEAL } from "../palette.js";
import { counted, number, titled } from "../words.js";

const STACK_RADIUS = 24;

const LAYERS = [
  layer("route", "Route", ROUTE, -1, drawMove, "The stack's present or last move"),
  layer("range", "Range", TEAL, -3, drawRange, "Where the stack could end a move"),
  layer("numbers", "Hex numbers", INK, -2, drawNumbers, "As orders and explanations give them"),
];

function legend() {
  const features = Object.entries(FEATURE_COLOURS).map(([name, colour]) => [colour, titled(name)]);
  return [...features, [GOLD, "Its turn", "round"], [PAPER, "Defending", "round"]];
}

function kinds({ creatures }) {
  const stacks = Object.entries(creatures).map(([name, fields]) => [
    name,
    { ...CREATURE_DEFAULTS, ...fields, movement: "ground", radius: STACK_RADIUS },
  ]);
  return kindsOf(Object.fromEntries([...stacks, ...FEATURES.map((name) => [name, {}])]));
}

function activeUnit({ table: { phase, id }, units }) {
  return id[units.find((row) => [PHASE.CHOOSING, PHASE.MOVING].includes(phase[row]))] ?? 0;
}

export const hex = {
  Scene: Board,
  Commander: BoardCommander,
  layers: LAYERS,
  legend,
  isLarge: false,
  hasEconomy: false,
  strideMax: Infinity,
  kinds,
  bounds: () => BOARD,
  hasFog: () => false,
  activeUnit,
  tailOf,
  cells: () => undefined,
  facts: (kind, hp, amount) => [
    `${number(hp)} hp`,
    `${counted(amount, "creature")}, speed ${kind.speed}`,
  ],
};
