// The overlays of routing and movement. Each takes the scene and the server's latest answers.

import { CELL, FLAGS, bytesOf } from "../client.js";
import {
  ALARM,
  AMBER,
  INK,
  OLIVE,
  PAPER,
  ROUTE,
  TEAL,
  VIOLET,
  channelsOf,
  faded,
} from "../palette.js";
import { arrow, badge, circle, gridImage, paint, trace } from "./pen.js";
import { inView, radiusOnScreen } from "./units.js";

export const SECTOR = 16; // cells along a side
const ARROW_PIXELS = 20;
const NO_ARROW = 4;
const [ILLEGAL, LEGAL] = [
  [0, 0, 0, 255],
  [0, 0, 0, 0],
];
const HATCH_PIXELS = 6;

/** It must be the first thing on the canvas, because it hatches whatever is there. */
export function drawPathing({ pen, camera }, { pathing: grid }) {
  if (!grid) return;
  if (!grid.image) {
    const nodes = bytesOf(grid.nodes);
    grid.image = gridImage(grid.width, grid.height, (x, y) =>
      nodes[y * grid.width + x] ? LEGAL : ILLEGAL,
    );
  }
  const [west, south] = grid.at.map((each) => each - CELL / 2);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(
    grid.image,
    ...camera.rect({
      west,
      south,
      east: west + grid.width * CELL,
      north: south + grid.height * CELL,
    }),
  );
  pen.imageSmoothingEnabled = true;
  pen.globalCompositeOperation = "source-in";
  pen.fillStyle = pen.createPattern(hatch(), "repeat");
  pen.fillRect(0, 0, camera.width, camera.height);
  pen.globalCompositeOperation = "source-over";
}

export function hatch() {
  const [line, gap] = [
    [...channelsOf(INK), 170],
    [...channelsOf(PAPER), 70],
  ];
  return gridImage(HATCH_PIXELS, HATCH_PIXELS, (x, y) => (x === y ? line : gap));
}

export function drawSectors({ pen, camera, terrain }, { portals = [] }) {
  terrain.drawGrid(pen, camera, SECTOR, faded(VIOLET, 0.4));
  paint(pen, { stroke: VIOLET, width: Math.min(Math.max(16 * camera.scale, 2), 5) }, () => {
    for (const [x, y, toX, toY] of portals)
      trace(
        pen,
        [
          [x, y],
          [toX, toY],
        ].map(camera.toScreen),
      );
  });
}

export function drawFlow({ pen, camera }, { flow: grid, flow_goal: goal }) {
  if (!grid) return;
  grid.codes ??= bytesOf(grid.nodes);
  const every = 2 ** Math.max(Math.ceil(Math.log2(ARROW_PIXELS / (CELL * camera.scale))), 0);
  const half = Math.min(every * CELL * camera.scale * 0.3, 10);
  paint(pen, { stroke: faded(TEAL, 0.6), width: 1.2 }, () => {
    for (let row = 0; row < grid.height; row += every) {
      for (let column = 0; column < grid.width; column += every) {
        const code = grid.codes[row * grid.width + column];
        if (code === NO_ARROW) continue;
        const [x, y] = camera.toScreen([grid.at[0] + column * CELL, grid.at[1] + row * CELL]);
        const angle = Math.atan2(1 - Math.floor(code / 3), (code % 3) - 1);
        const [dx, dy] = [half * Math.cos(angle), half * Math.sin(angle)];
        arrow(pen, [x - dx, y - dy], [x + dx, y + dy], half * 0.75);
      }
    }
  });
  paint(pen, { stroke: TEAL, width: 2, halo: true }, () =>
    circle(pen, ...camera.toScreen(goal), 7),
  );
}

export function drawHulls({ pen, camera }, { hulls = [] }) {
  paint(pen, { fill: faded(AMBER, 0.12), stroke: AMBER, width: 1.5, dash: [5, 4] }, () => {
    for (const hull of hulls) trace(pen, hull.map(camera.toScreen), true);
  });
}

/** Solid through the planned waypoints, then dashed to the goal where the rest is yet to plan. */
export function drawRoutes({ pen, camera, world }, { routes = {}, goals = {} }) {
  const ways = Object.keys({ ...routes, ...goals }).flatMap((id) => {
    const at = world.pointOf(Number(id));
    return at ? [{ planned: [at, ...ahead(at, routes[id] ?? [])], goal: goals[id] }] : [];
  });
  const lines = ways.map(({ planned }) => planned.map(camera.toScreen));
  const width = ways.length > 4 ? 1.25 : 2;
  paint(pen, { stroke: faded(ROUTE, 0.7), width: 1.25, dash: [2, 6] }, () => {
    for (const { planned, goal } of ways)
      if (goal) trace(pen, [planned.at(-1), goal].map(camera.toScreen));
  });
  paint(pen, { stroke: ROUTE, width, halo: ways.length <= 4 }, () =>
    lines.forEach((line) => trace(pen, line)),
  );
  paint(pen, { fill: ROUTE }, () =>
    lines.flatMap((line) => line.slice(1)).forEach((at) => circle(pen, ...at, width + 1)),
  );
  paint(pen, { fill: PAPER, stroke: ROUTE, width }, () => {
    for (const { goal } of ways) if (goal) circle(pen, ...camera.toScreen(goal), width + 2);
  });
}

/** An answer is a few ticks old, so leave out a first waypoint that has since been passed. */
function ahead([x, y], waypoints) {
  if (waypoints.length < 2) return waypoints;
  const [[firstX, firstY], [nextX, nextY]] = waypoints;
  const [dx, dy] = [nextX - firstX, nextY - firstY];
  const length = Math.hypot(dx, dy);
  const along = ((x - firstX) * dx + (y - firstY) * dy) / length;
  const aside = Math.abs((x - firstX) * dy - (y - firstY) * dx) / length;
  return along > 0 && aside < CELL / 2 ? waypoints.slice(1) : waypoints;
}

/** Dashed for a unit that passes through others. */
export function drawCircles({ pen, camera, world }) {
  const units = inView(camera, world);
  for (const passing of [false, true]) {
    paint(pen, { stroke: INK, dash: passing ? [2, 3] : [] }, () => {
      for (const unit of units) {
        if (unit.has(FLAGS.PASSING | FLAGS.NO_PATHING) === passing)
          circle(pen, ...camera.toScreen(unit.point), unit.kind.radius * camera.scale);
      }
    });
  }
}

export function drawBlockers({ pen, camera, world }, { blockers = [] }) {
  paint(pen, { stroke: ALARM, width: 1.75, halo: true }, () => {
    for (const ends of blockers.map((pair) => pair.map((id) => world.pointOf(id)))) {
      if (ends.includes(null)) continue;
      const [[x, y], [toX, toY]] = ends.map(camera.toScreen);
      const along = (share) => [x + (toX - x) * share, y + (toY - y) * share];
      arrow(pen, along(0.25), along(0.75), Math.min(7, Math.hypot(toX - x, toY - y) / 3));
    }
  });
}

export function drawQueue({ pen, camera, world }, { queue = [] }) {
  for (const [id, place] of queue) {
    const unit = world.get(id);
    if (!unit) continue;
    const [x, y] = camera.toScreen(unit.point);
    badge(pen, String(place), x, y - radiusOnScreen(unit.kind, camera) - 8, OLIVE, 10);
  }
}
