// Which cells a footprint covers, once it is turned and centred on a point.

import { CELL } from "./client.js";

const UNTURNED = 270;
const SOLID = /[#X^*=]+/g;

/** A footprint's rows, north first, for an entity that faces this many degrees. */
export function turned(footprint, degrees = UNTURNED) {
  let rows = footprint;
  for (let left = Math.floor((degrees - UNTURNED) / 90 + 0.5) & 3; left > 0; left--) {
    const before = rows;
    rows = [...before[0]].map((_, column) => before.map((row) => row.at(-1 - column)).join(""));
  }
  return rows;
}

/** A footprint at a point: its whole box, its solid rectangles and the box round those. */
export function placed(rows, x, y, bounds) {
  const [columns, height] = [rows[0].length, rows.length];
  const west = bounds.west + CELL * Math.floor((x - bounds.west) / CELL - columns / 2 + 0.5);
  const south = bounds.south + CELL * Math.floor((y - bounds.south) / CELL - height / 2 + 0.5);
  const whole = { west, south, east: west + columns * CELL, north: south + height * CELL };
  const solids = [];
  let above = [];
  rows.forEach((row, down) => {
    const north = whole.north - down * CELL;
    if (row !== rows[down - 1]) {
      above = [...row.matchAll(SOLID)].map(({ index, 0: run }) => ({
        west: west + index * CELL,
        east: west + (index + run.length) * CELL,
        north,
      }));
      solids.push(...above);
    }
    for (const solid of above) solid.south = north - CELL;
  });
  return { rows, whole, solids, core: solids.length ? solids.reduce(union) : whole };
}

function union(one, other) {
  return {
    west: Math.min(one.west, other.west),
    south: Math.min(one.south, other.south),
    east: Math.max(one.east, other.east),
    north: Math.max(one.north, other.north),
  };
}

export function boxBetween([x, y], [toX, toY]) {
  return {
    west: Math.min(x, toX),
    south: Math.min(y, toY),
    east: Math.max(x, toX),
    north: Math.max(y, toY),
  };
}

export function contains(box, x, y) {
  return x >= box.west && x < box.east && y >= box.south && y < box.north;
}
