// The overlays, in the order that they are listed. The lowest `depth` is drawn first, and units at 0.

import { drawMove, drawNumbers, drawRange } from "./draw/board.js";
import * as overlays from "./draw/overlays.js";
import { ALARM, GROUND, INK, ROUTE, TEAL, VIOLET } from "./palette.js";

const layer = (name, title, colour, depth, draw, hint) => ({
  name,
  title,
  colour,
  depth,
  draw,
  hint,
});

export const FIELD_LAYERS = [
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

export const BOARD_LAYERS = [
  layer("route", "Route", ROUTE, -1, drawMove, "The stack's present or last move"),
  layer("range", "Range", TEAL, -3, drawRange, "Where the stack could end a move"),
  layer("numbers", "Hex numbers", INK, -2, drawNumbers, "As orders and explanations give them"),
];

export const SHOWN_AT_FIRST = ["route", "range", "numbers"];
