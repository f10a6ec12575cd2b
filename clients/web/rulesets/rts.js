// How the viewer shows and plays the real-time game.

import { CELL, FACING_STEPS, FINE } from "../codes.js";
import { Field } from "../draw/field.js";
import * as overlays from "../draw/overlays.js";
import { placed, turned } from "../footprints.js";
import { kindsOf } from "../kinds.js";
import { layer } from "../layers.js";
import { FieldCommander } from "../live/field-commander.js";
import * as palette from "../palette.js";
import { number } from "../words.js";

const { ALARM, GROUND, INK, ROUTE, TEAL, VIOLET } = palette;

const LAYERS = [
  layer(
    "route",
    "Route",
    ROUTE,
    -1,
    overlays.drawRoutes,
    "The selection's waypoints; dotted where the way is not yet planned",
  ),
  layer(
    "flow",
    "Flow arrows",
    TEAL,
    -3,
    overlays.drawFlow,
    "The flow field that the selected unit follows, if it follows one",
  ),
  layer(
    "pathing",
    "Pathing",
    GROUND,
    -5,
    overlays.drawPathing,
    "Hatches where a unit of the kind below does not fit",
  ),
  layer(
    "sectors",
    "Sectors and portals",
    VIOLET,
    -4,
    overlays.drawSectors,
    "The crossings that long routes use, for the kind below",
  ),
  layer(
    "hulls",
    "Hulls",
    VIOLET,
    -2,
    overlays.drawHulls,
    "Standing units as the selected unit would go round them",
  ),
  layer(
    "circles",
    "Collision circles",
    INK,
    1,
    overlays.drawCircles,
    "True radii; dotted while a unit passes through others",
  ),
  layer(
    "blockers",
    "Who blocks whom",
    ALARM,
    2,
    overlays.drawBlockers,
    "An arrow from each held-up unit to the one in its way",
  ),
  layer(
    "queue",
    "Route queue",
    VIOLET,
    3,
    overlays.drawQueue,
    "Each waiting unit's place in its team's queue",
  ),
];

const TERRAIN = [
  [palette.GROUND, "Ground"],
  [palette.ROUGH, "No building"],
  [palette.MIRE, "Costly"],
  [palette.SHALLOWS, "Shallows"],
  [palette.DEEPS, "Deep water"],
  [palette.ROCK, "Rock"],
  [palette.WALL, "No flying"],
];

function legend({ scene, world }) {
  const own = palette.playerColour(world.player ?? 0);
  const fog = world.fogged
    ? [[palette.mix(palette.GROUND, palette.FOG, palette.FOG_OPACITY), "Out of sight"]]
    : [];
  return [
    ...TERRAIN.filter(([colour]) => scene.terrain.colours.has(colour)),
    ...fog,
    [palette.TREE, "Tree", "round"],
    [palette.GOLD, "Gold"],
    [palette.NEUTRAL, "Neutral"],
    [own, "Building"],
    [own, "Unit", "round"],
    [own, "Flyer", "dart"],
  ];
}

function boundsOf({ width, height, origin: [west, south] = [0, 0] }) {
  return { west, south, east: west + width * CELL, north: south + height * CELL };
}

export const rts = {
  Scene: Field, // draws the ground and the units
  Commander: FieldCommander, // turns a player's clicks and keys into orders
  layers: LAYERS,
  legend, // [colour, name, shape] for each entry
  isLarge: true, // it has a minimap, and a player starts zoomed in on their base
  hasEconomy: true,
  strideMax: 200 * FINE, // a longer move in one tick is a jump, and is not drawn as a walk
  kinds: (scenario) => kindsOf(scenario.kinds),
  bounds: (scenario) => boundsOf(scenario.ground),
  hasFog: (scenario) => scenario.rules?.fog === true,
  activeUnit: () => 0, // the id of the unit whose turn it is
  tailOf: () => 0, // how far east a unit's body reaches from its point
  // The cells under a fixture, which a click on it must hit.
  cells: (footprint, facing, x, y, bounds) =>
    placed(turned(footprint, (facing * 360) / FACING_STEPS), x, y, bounds),
  // The first facts on a selected entity's card.
  facts: (kind, hp) => [`${number(hp)}/${number(kind.hp)} hp`],
};
