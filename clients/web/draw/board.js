// The hex battle's pictures: the board and its features, the stacks, a range and a route.

import { PLAYABLE, centre, corners, tailOf } from "../hexes.js";
import * as palette from "../palette.js";
import { number, titled } from "../words.js";
import { badge, circle, label, paint, trace } from "./pen.js";

const { INK, PAPER, ROUTE, faded, mix } = palette;
const DETAIL_SCALE_MIN = 0.4;

export const FEATURE_COLOURS = {
  obstacle: palette.ROCK,
  moat: palette.DEEPS,
  quicksand: palette.SAND,
  fire_wall: palette.FIRE,
};
// Lines on each feature, in world units from its centre, so that colour is not the only sign.
const wave = (y) => [-15, -9, -3, 3, 9, 15].map((x, place) => [x, y + (place % 2 ? 2 : -2)]);
const FEATURE_MARKS = {
  obstacle: [
    [
      [-16, -10],
      [-5, 12],
      [2, -1],
      [7, 6],
      [16, -10],
      [-16, -10],
    ],
  ],
  moat: [wave(6), wave(-6)],
  quicksand: [
    Array.from({ length: 40 }, (_, n) => [0.38 * n * Math.cos(n / 3), 0.38 * n * Math.sin(n / 3)]),
  ],
  fire_wall: [
    [
      [-9, -12],
      [-14, -2],
      [-10, 8],
      [-5, 1],
      [0, 15],
      [5, 1],
      [10, 8],
      [14, -2],
      [9, -12],
      [-9, -12],
    ],
  ],
};

const outline = (pen, camera, at, share) =>
  trace(pen, corners(at, share).map(camera.toScreen), true);

export class Board {
  constructor(world) {
    this.world = world;
  }

  update() {
    return [this.world.fixtures];
  }

  drawGround(pen, camera) {
    const hexes = (share) => () =>
      PLAYABLE.forEach((hex) => outline(pen, camera, centre(hex), share));
    paint(pen, { fill: mix(palette.ROUGH, INK, 0.15) }, hexes(1.06));
    paint(pen, { fill: palette.GROUND }, hexes(0.97));
    for (const { kind, x, y } of this.world.fixtures) {
      const colour = FEATURE_COLOURS[kind.name];
      paint(pen, { fill: colour }, () => outline(pen, camera, [x, y], 0.97));
      paint(pen, { stroke: mix(colour, INK, 0.4), width: 2 * camera.scale }, () => {
        for (const mark of FEATURE_MARKS[kind.name])
          trace(
            pen,
            mark.map(([dx, dy]) => camera.toScreen([x + dx, y + dy])),
          );
      });
    }
  }

  drawUnits(pen, camera, selected) {
    const { activeUnit, units } = this.world;
    for (const { point } of selected.filter(({ kind }) => !kind.movement))
      paint(pen, { stroke: INK, width: 1.5, halo: true }, () => outline(pen, camera, point, 0.9));
    for (const stack of units)
      this.#drawStack(pen, camera, stack, stack.id === activeUnit, selected.includes(stack));
  }

  #drawStack(pen, camera, stack, isActive, isSelected) {
    const [{ kind, owner }, { scale }] = [stack, camera];
    const [x, y] = camera.toScreen(stack.point);
    const [tail, radius] = [tailOf(stack) * scale, kind.radius * scale];
    const colour = palette.playerColour(owner);
    const body = (reach) => () =>
      pen.roundRect(
        x + Math.min(tail, 0) - reach,
        y - reach,
        Math.abs(tail) + 2 * reach,
        2 * reach,
        reach,
      );
    if (isActive) paint(pen, { fill: palette.GOLD, stroke: INK }, body(radius + 4.5 * scale));
    if (isSelected)
      paint(
        pen,
        { stroke: INK, width: 1.5, halo: true },
        body(radius + (isActive ? 7 : 3) * scale),
      );
    paint(pen, { fill: colour, stroke: mix(colour, INK, 0.5) }, body(radius));
    if (stack.phase === "defending")
      paint(pen, { stroke: PAPER, width: 1.5 }, body(radius - 3 * scale));
    if (scale < DETAIL_SCALE_MIN) return;
    const middle = x + tail / 2;
    const name = titled(kind.name);
    label(pen, tail ? name : name.slice(0, 3), middle, y - scale, 15 * scale, PAPER);
    if (kind.flies) {
      const wings = [
        [-8, -15],
        [-4, -17],
        [0, -13],
        [4, -17],
        [8, -15],
      ];
      paint(pen, { stroke: PAPER, width: 1.5 * scale }, () =>
        trace(
          pen,
          wings.map(([dx, dy]) => [middle + dx * scale, y + dy * scale]),
        ),
      );
    }
    badge(pen, number(stack.row.amount), middle, y + radius * 0.85, INK, Math.max(11 * scale, 9));
  }
}

export function drawRange({ pen, camera }, { range = [] }) {
  paint(pen, { fill: faded(palette.TEAL, 0.17), stroke: faded(palette.TEAL, 0.6) }, () => {
    for (const hex of range) outline(pen, camera, centre(hex), 0.95);
  });
}

export function drawMove({ pen, camera }, { move = [] }) {
  drawSteps(pen, camera, move);
}

/** A line through hex centres. A dashed one is a move that this turn cannot make. */
export function drawSteps(pen, camera, points, dashed = false) {
  const line = points.map(camera.toScreen);
  paint(pen, { stroke: ROUTE, width: 3, halo: true, dash: dashed ? [2, 9] : [] }, () =>
    trace(pen, line),
  );
  paint(pen, { fill: ROUTE, stroke: PAPER, width: 1.5 }, () =>
    line.forEach((at) => circle(pen, ...at, 5)),
  );
}

export function drawNumbers({ pen, camera }) {
  for (const hex of PLAYABLE) {
    const [x, y] = centre(hex);
    label(
      pen,
      String(hex),
      ...camera.toScreen([x, y + 21]),
      Math.max(9 * camera.scale, 8),
      faded(INK, 0.6),
      400,
    );
  }
}

export function drawHover(pen, camera, hex) {
  paint(pen, { stroke: INK, width: 2 }, () => outline(pen, camera, centre(hex), 0.94));
}
