// Where a building could not go, as far as this page knows. The server has the last word.

import { CELL, CHANNELS } from "../client.js";
import { contains } from "../footprints.js";

const UNBUILDABLE = CHANNELS.NO_BUILD | CHANNELS.NO_WALK;
const BUILDABLE_LETTERS = ".^";

const overlap = (one, other) =>
  one.west < other.east &&
  other.west < one.east &&
  one.south < other.north &&
  other.south < one.north;

function letterAt({ rows, whole }, x, y) {
  if (!contains(whole, x, y)) return ".";
  return rows[Math.floor((whole.north - y) / CELL)][Math.floor((x - whole.west) / CELL)];
}

/** The south-west corners of those cells of a placed footprint that something is in the way of. */
export function blockedCells(world, terrain, site) {
  const { bounds } = world;
  const fixtures = world.fixtures.filter(({ cells }) => overlap(cells.whole, site.whole));
  const strangers = world.units.filter(
    ({ isFriend, kind, x, y }) => !isFriend && kind.movement !== "air" && contains(site.core, x, y),
  );
  const isBlocked = (x, y) =>
    !contains(bounds, x, y) ||
    terrain.channelsAt(x, y) & UNBUILDABLE ||
    fixtures.some(({ cells }) => !BUILDABLE_LETTERS.includes(letterAt(cells, x, y))) ||
    strangers.some((unit) => Math.max(Math.abs(unit.x - x), Math.abs(unit.y - y)) <= CELL / 2);

  const blocked = [];
  for (let south = site.whole.south; south < site.whole.north; south += CELL) {
    for (let west = site.whole.west; west < site.whole.east; west += CELL) {
      const middle = [west + CELL / 2, south + CELL / 2];
      if (letterAt(site, ...middle) !== "." && isBlocked(...middle)) blocked.push([west, south]);
    }
  }
  return blocked;
}
