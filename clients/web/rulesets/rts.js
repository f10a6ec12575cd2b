// How the viewer shows and plays the real-time game.

import { CELL, FINE } from "../client.js";
import { drawProjectile, drawShot } from "../draw/effects.js";
import { Field } from "../draw/field.js";
import { fixtureColour } from "../draw/fixtures.js";
import * as overlays from "../draw/overlays.js";
import { drawFlag } from "../draw/plans.js";
import { drawRegions } from "../draw/regions.js";
import { SIGNS } from "../draw/status.js";
import { placed, turned } from "../footprints.js";
import { FieldCommander } from "../live/field-commander.js";
import * as palette from "../palette.js";
import { kindsOf } from "../tables.js";
import { number, spaced, titled } from "../words.js";

// The lowest `depth` is drawn first, and units at 0. `isEmpty` is given the server's answers and
// the world, and `empty` is said when it is true.
const LAYERS = [
  {
    name: "route",
    title: "Route",
    meaning: "The selection's waypoints; dotted where not yet planned",
    depth: -1,
    atFirst: true,
    draw: overlays.drawRoutes,
    needsUnit: true,
    isEmpty: ({ routes, goals }) => !routes && !goals,
    empty: "The selection has no route.",
  },
  {
    name: "flow",
    title: "Flow arrows",
    meaning: "The field that the selected unit follows",
    depth: -3,
    draw: overlays.drawFlow,
    needsUnit: true,
    isEmpty: ({ flow }) => !flow,
    empty: "It follows no field. Large groups do.",
  },
  {
    name: "pathing",
    title: "Pathing",
    meaning: "Where the chosen kind does not fit",
    depth: -5,
    draw: overlays.drawPathing,
    isEmpty: ({ pathing }) => !pathing,
    empty: "This match has no kind of unit.",
  },
  {
    name: "sectors",
    title: "Sectors and portals",
    meaning: "Crossings that the chosen kind's long routes use",
    depth: -4,
    draw: overlays.drawSectors,
    isEmpty: ({ portals }) => !portals,
    empty: "There is no portal in view.",
  },
  {
    name: "hulls",
    title: "Hulls",
    meaning: "Standing units, as the selected one would go round them",
    depth: -2,
    draw: overlays.drawHulls,
    needsUnit: true,
    isEmpty: ({ hulls }) => !hulls,
    empty: "No unit stands near it.",
  },
  {
    name: "circles",
    title: "Collision circles",
    meaning: "True radii; dotted while passing through others",
    depth: 1,
    draw: overlays.drawCircles,
    isEmpty: (_, world) => !world.units.length,
    empty: "There is no unit.",
  },
  {
    name: "blockers",
    title: "Who blocks whom",
    meaning: "From a held-up unit to the one in its way",
    depth: 2,
    draw: overlays.drawBlockers,
    isEmpty: ({ blockers }) => !blockers,
    empty: "No unit is held up.",
  },
  {
    name: "queue",
    title: "Route queue",
    meaning: "A unit's place in its team's queue for routes",
    depth: 3,
    draw: overlays.drawQueue,
    isEmpty: ({ queue }) => !queue,
    empty: "No unit waits for a route.",
  },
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

// Puts any box in the middle of a sample.
const SAMPLE_CAMERA = { rect: () => [-10, -6, 20, 12] };

function legend({ scene, world }) {
  const { kinds, tables, fogged } = world;
  const own = palette.playerColour(world.player ?? 0);
  const sources = tables.resources.flatMap(
    ({ name }) => kinds.find((kind) => kind.resource === name) ?? [],
  );
  return [
    ...TERRAIN.filter(([colour]) => scene.terrain.colours.has(colour)),
    fogged && [palette.mix(palette.GROUND, palette.FOG, palette.FOG_OPACITY), "Out of sight"],
    ...sources.map((kind) => [
      fixtureColour(world, { kind }),
      titled(kind.resource),
      kind.isTree ? "round" : "square",
    ]),
    [palette.NEUTRAL, "Neutral"],
    [own, "Building"],
    [own, "Unit", "round"],
    [own, "Flyer", "dart"],
    [(pen) => drawFlag(pen, [-4, 8], own), "Rally point"],
    [(pen) => drawShot(pen, [-9, 4], [9, -4]), "Shot, blow"],
    kinds.some((kind) => kind.projectile_speed) && [
      (pen) => drawProjectile(pen, [6, 0], 0, own, 3.5),
      "Projectile",
    ],
    [(pen) => SIGNS.aggressive(pen, 0, 0), "Aggressive"],
    [(pen) => SIGNS.passive(pen, 0, 0), "Passive"],
    tables.buffs.length > 0 && [(pen) => SIGNS.buffed(pen, 0, 0), "Buff"],
    tables.regions.length > 0 && [
      (pen) => drawRegions(pen, SAMPLE_CAMERA, [{ name: "" }]),
      "Region",
    ],
  ].filter(Boolean);
}

function facts(entity) {
  const { kind, row, cargo, isDetailed } = entity;
  return [
    kind.resource
      ? `${number(row.amount)} ${spaced(kind.resource)}`
      : `${number(row.hp)}/${number(entity.hpMax)} hp`,
    isDetailed && kind.energy && `${number(row.energy)} energy`,
    cargo && `carrying ${row.amount} ${spaced(cargo.name)}`,
    isDetailed && kind.movement && kind.damage && entity.stance,
    ...entity.buffs.map(({ name }) => spaced(name)),
  ];
}

function boundsOf({ width, height, origin: [west, south] = [0, 0] }) {
  return { west, south, east: west + width * CELL, north: south + height * CELL };
}

export const rts = {
  Scene: Field, // draws the ground and the units
  Commander: FieldCommander, // turns a player's clicks and keys into orders
  layers: LAYERS,
  legend, // for each entry: a colour or a function that draws a sample, a name, and a shape
  isLarge: true, // it has a minimap, and a player starts zoomed in on their base
  hasEconomy: true,
  strideMax: 200 * FINE, // a longer move in one tick is a jump, and is not drawn as a walk
  kinds: (scenario) => kindsOf(scenario.kinds),
  sides: (scenario) => scenario.players ?? [{}, {}], // by player, each perhaps with `team` and `seat`
  bounds: (scenario) => boundsOf(scenario.ground),
  hasFog: (scenario) => scenario.rules?.fog === true,
  activeUnit: () => 0, // the id of the unit whose turn it is
  tailOf: () => 0, // how far east a unit's body reaches from its point
  // The cells under a fixture, which a click on it must hit.
  cells: (footprint, degrees, point, bounds) =>
    placed(turned(footprint, degrees), ...point, bounds),
  facts, // the first on a selected entity's card; any that is falsy is left out
};
