// What the colours on this map mean.

import { el, section, swatch } from "../dom.js";
import { FEATURE_COLOURS } from "../draw/board.js";
import * as palette from "../palette.js";
import { titled } from "../words.js";

const TERRAIN = [
  [palette.GROUND, "Ground"],
  [palette.ROUGH, "No building"],
  [palette.MIRE, "Costly"],
  [palette.SHALLOWS, "Shallows"],
  [palette.DEEPS, "Deep water"],
  [palette.ROCK, "Rock"],
  [palette.WALL, "No flying"],
];

function fieldEntries({ scene, world }) {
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

function boardEntries() {
  const features = Object.entries(FEATURE_COLOURS).map(([name, colour]) => [colour, titled(name)]);
  return [...features, [palette.GOLD, "Its turn", "round"], [palette.PAPER, "Defending", "round"]];
}

export function legend(viewer) {
  const entries = viewer.world.isHex ? boardEntries() : fieldEntries(viewer);
  return section(
    "Legend",
    el(
      "ul.legend",
      {},
      entries.map(([colour, name, shape]) => el("li", {}, swatch(colour, shape), name)),
    ),
  );
}
