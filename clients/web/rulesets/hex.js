// How the viewer shows and plays the hex battle.

import { DEFAULTS, HEX_FEATURES } from "../client.js";
import { Board, FEATURE_COLOURS, drawMove, drawNumbers, drawRange } from "../draw/board.js";
import { boxBetween } from "../footprints.js";
import { BOARD, tailOf } from "../hexes.js";
import { BoardCommander } from "../live/board-commander.js";
import { GOLD, PAPER } from "../palette.js";
import { kindsOf } from "../tables.js";
import { counted, number, titled } from "../words.js";

const STACK_RADIUS = 24;

const LAYERS = [
  {
    name: "route",
    title: "Route",
    meaning: "The stack's present or last move",
    depth: -1,
    atFirst: true,
    draw: drawMove,
    needsUnit: true,
    isEmpty: ({ move }) => !move,
    empty: "It has no move to show.",
  },
  {
    name: "range",
    title: "Range",
    meaning: "Where the stack could end its move",
    depth: -3,
    atFirst: true,
    draw: drawRange,
    needsUnit: true,
    isEmpty: ({ range }) => !range,
    empty: "It has no range to show.",
  },
  {
    name: "numbers",
    title: "Hex numbers",
    meaning: "As orders and explanations give them",
    depth: -2,
    atFirst: true,
    draw: drawNumbers,
    isEmpty: () => false,
  },
];

function legend() {
  const features = Object.entries(FEATURE_COLOURS).map(([name, colour]) => [colour, titled(name)]);
  return [...features, [GOLD, "Its turn", "round"], [PAPER, "Defending", "round"]];
}

function kinds({ creatures }) {
  const stacks = Object.entries(creatures).map(([name, fields]) => [
    name,
    { ...DEFAULTS.Creature, ...fields, movement: "ground", radius: STACK_RADIUS },
  ]);
  return kindsOf(Object.fromEntries([...stacks, ...HEX_FEATURES.map((name) => [name, {}])]));
}

function facts({ kind, row }) {
  if (!kind.movement) return ["part of the battlefield"];
  return [`${number(row.hp)} hp`, `${counted(row.amount, "creature")}, speed ${kind.speed}`];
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
  sides: () => [{}, {}],
  bounds: () => BOARD,
  hasFog: () => false,
  activeUnit: ({ units }) =>
    units.find(({ phase }) => ["choosing", "moving"].includes(phase))?.id ?? 0,
  tailOf,
  cells: (_footprint, _degrees, [x, y]) => ({
    core: boxBetween([x - STACK_RADIUS, y - STACK_RADIUS], [x + STACK_RADIUS, y + STACK_RADIUS]),
  }),
  facts,
};
