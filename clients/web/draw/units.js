// Units: drawn one by one or, in a crowd, stamped from small pictures.

import { FACING_STEPS, FLAG, RESOURCES } from "../codes.js";
import { GOLD, HEALTHY, INK, PAPER, PLANKS, mix, playerColour } from "../palette.js";
import { circle, label, paint, trace } from "./pen.js";
import { Stamps } from "./stamps.js";

const CROWD_MIN = 150;
const FACINGS = 32;
const OWNERS = 32; // more than a match can have
const RING_PIXELS = 2;
const SELECTED = { fill: PAPER, stroke: INK, width: 1.25 };
const RADIUS_PIXELS_MIN = 2.75;
const DETAIL_PIXELS_MIN = 4.5; // of radius, before facing and cargo are drawn
const LETTER_PIXELS_MIN = 7;
const CARGO = { gold: GOLD, lumber: PLANKS };

export const radiusOnScreen = (kind, camera) =>
  Math.max(kind.drawnRadius * camera.scale, RADIUS_PIXELS_MIN);

export class Units {
  #stamps = new Stamps();

  draw(pen, camera, world, selectedRows) {
    const [rows, selected] = [inView(camera, world), new Set(selectedRows)];
    const isCrowd = rows.length >= CROWD_MIN;
    if (isCrowd) this.#stamps.begin(pen.canvas, camera.scale * devicePixelRatio);
    const { facing, owner, carrying } = world.table;
    for (const row of rows) {
      const kind = world.kindOf(row);
      const radius = radiusOnScreen(kind, camera);
      const x = camera.left(world.drawnX(row));
      const y = camera.top(world.drawnY(row));
      const turns = radius >= DETAIL_PIXELS_MIN || kind.movement === "air";
      const step = turns ? Math.round((facing[row] * FACINGS) / FACING_STEPS) % FACINGS : 0;
      const draw = (brush) => {
        const look = {
          kind,
          radius,
          colour: playerColour(owner[row]),
          cargo: CARGO[RESOURCES[carrying[row]]],
        };
        if (selected.has(row))
          paint(brush, SELECTED, () => circle(brush, 0, 0, radius + RING_PIXELS));
        drawUnit(brush, look, (-2 * Math.PI * step) / FACINGS);
      };
      if (isCrowd) {
        const key =
          (((kind.index * OWNERS + owner[row] + 1) * FACINGS + step) * RESOURCES.length +
            carrying[row]) *
          2;
        const isSelected = selected.has(row);
        this.#stamps.stamp(
          key + isSelected,
          x,
          y,
          radius + (isSelected ? 2 * RING_PIXELS : 1),
          draw,
        );
      } else {
        pen.save();
        pen.translate(x, y);
        draw(pen);
        pen.restore();
      }
    }
    if (isCrowd) this.#stamps.finish(pen);
  }
}

/** The rows of the units on the screen, with flyers last. */
export function inView(camera, world) {
  const { west, south, east, north } = camera.area;
  const [walkers, flyers] = [[], []];
  for (const row of world.units) {
    const { drawnRadius: radius, movement } = world.kindOf(row);
    const x = world.drawnX(row);
    const y = world.drawnY(row);
    const isOff =
      x + radius < west || x - radius > east || y + radius < south || y - radius > north;
    if (!isOff && !(world.table.flags[row] & FLAG.HIDDEN))
      (movement === "air" ? flyers : walkers).push(row);
  }
  return walkers.concat(flyers);
}

function drawUnit(pen, { kind, radius, colour, cargo }, angle) {
  const at = (turn, share) => [
    Math.cos(angle + turn) * radius * share,
    Math.sin(angle + turn) * radius * share,
  ];
  if (kind.movement === "air") {
    const dart = [at(0, 1), at(2.3, 1), at(Math.PI, 0.3), at(-2.3, 1)];
    paint(pen, { fill: colour, stroke: PAPER, width: 1.2 }, () => trace(pen, dart, true));
    return;
  }
  const rim = Math.min(radius / 5, 1);
  paint(pen, { fill: colour, stroke: mix(colour, INK, 0.6), width: rim }, () =>
    circle(pen, 0, 0, radius - rim / 2),
  );
  if (cargo) paint(pen, { fill: cargo }, () => circle(pen, 0, 0, radius * 0.45));
  if (radius < DETAIL_PIXELS_MIN) return;
  paint(pen, { fill: PAPER }, () =>
    trace(pen, [at(0, 0.95), at(0.42, 0.62), at(-0.42, 0.62)], true),
  );
  if (radius >= LETTER_PIXELS_MIN && !cargo)
    label(pen, kind.name[0].toUpperCase(), 0, 0, radius * 0.95, PAPER);
}

/** A bar over whatever is hurt or unfinished. Its length tells as much as its colour. */
export function drawHealth(pen, camera, world) {
  const { table } = world;
  for (let row = 0; row < table.count; row++) {
    const kind = world.kindOf(row);
    if (table.hp[row] >= kind.hp || kind.resource || table.flags[row] & FLAG.HIDDEN) continue;
    const core = kind.movement ? null : world.cellsOf(table.id[row]).core;
    const half = (core ? (core.east - core.west) * 0.4 : kind.drawnRadius) * camera.scale;
    if (half < DETAIL_PIXELS_MIN) continue;
    const left = camera.left(world.drawnX(row)) - half;
    const top = camera.top(core ? core.north : world.drawnY(row) + kind.drawnRadius) - 6;
    const share = table.hp[row] / kind.hp;
    pen.fillStyle = INK;
    pen.fillRect(left - 0.5, top - 0.5, 2 * half + 1, 3.5);
    pen.fillStyle = share < 1 / 3 ? GOLD : HEALTHY;
    pen.fillRect(left, top, 2 * half * share, 2.5);
  }
}

export function drawSelectedFixtures(pen, camera, world, rows) {
  paint(pen, { stroke: INK, width: 1.25, halo: true }, () => {
    for (const row of rows.filter((each) => !world.kindOf(each).movement)) {
      const [left, top, width, height] = camera.rect(world.cellsOf(world.table.id[row]).core);
      pen.roundRect(left - 3, top - 3, width + 6, height + 6, 6);
    }
  });
}
