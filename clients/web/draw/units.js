// Units: drawn one by one or, in a crowd, stamped from small pictures.

import { FACING_STEPS } from "../client.js";
import { INK, PAPER, mix, playerColour } from "../palette.js";
import { circle, label, paint, trace } from "./pen.js";
import { Stamps } from "./stamps.js";

const CROWD_MIN = 150;
const FACINGS = 32;
const OWNERS = 32; // more than a match can have
const CARGOES = 16; // likewise
const RING_PIXELS = 2;
const SELECTED = { fill: PAPER, stroke: INK, width: 1.25 };
const RADIUS_PIXELS_MIN = 2.75;
export const DETAIL_PIXELS_MIN = 4.5; // of radius, before facing and cargo are drawn
const LETTER_PIXELS_MIN = 7;

export const radiusOnScreen = (kind, camera) =>
  Math.max(kind.drawnRadius * camera.scale, RADIUS_PIXELS_MIN);

export class Units {
  #stamps = new Stamps();

  draw(pen, camera, world, selection) {
    const [units, selected] = [inView(camera, world), new Set(selection)];
    const isCrowd = units.length >= CROWD_MIN;
    if (isCrowd) this.#stamps.begin(pen.canvas, camera.scale * devicePixelRatio);
    for (const unit of units) {
      const { kind, row } = unit;
      const radius = radiusOnScreen(kind, camera);
      const x = camera.left(unit.x);
      const y = camera.top(unit.y);
      const turns = radius >= DETAIL_PIXELS_MIN || kind.movement === "air";
      const step = turns ? Math.round((row.facing * FACINGS) / FACING_STEPS) % FACINGS : 0;
      const isSelected = selected.has(unit);
      const draw = (brush) => {
        const look = { kind, radius, colour: playerColour(row.owner), cargo: unit.cargo?.colour };
        if (isSelected) paint(brush, SELECTED, () => circle(brush, 0, 0, radius + RING_PIXELS));
        drawUnit(brush, look, (-2 * Math.PI * step) / FACINGS);
      };
      if (isCrowd) {
        const look =
          ((kind.index * OWNERS + row.owner + 1) * FACINGS + step) * CARGOES + row.carrying;
        const reach = radius + (isSelected ? 2 * RING_PIXELS : 1);
        this.#stamps.stamp(2 * look + isSelected, x, y, reach, draw);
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

/** The units on the screen, with flyers last. */
export function inView(camera, world) {
  const { west, south, east, north } = camera.area;
  const [walkers, flyers] = [[], []];
  for (const unit of world.units) {
    const { x, y } = unit;
    const { drawnRadius: radius, movement } = unit.kind;
    const isOff =
      x + radius < west || x - radius > east || y + radius < south || y - radius > north;
    if (!isOff && !unit.isHidden) (movement === "air" ? flyers : walkers).push(unit);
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

export function drawSelectedFixtures(pen, camera, selected) {
  paint(pen, { stroke: INK, width: 1.25, halo: true }, () => {
    for (const { cells } of selected.filter(({ kind }) => !kind.movement)) {
      const [left, top, width, height] = camera.rect(cells.core);
      pen.roundRect(left - 3, top - 3, width + 6, height + 6, 6);
    }
  });
}
