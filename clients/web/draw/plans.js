// What the selection is going to do: rally points, queued orders and building sites.

import { CELL, CODES, QUEUES } from "../client.js";
import { placed } from "../footprints.js";
import { ALARM, INK, PAPER, faded, playerColour } from "../palette.js";
import { circle, paint, trace } from "./pen.js";

const PLANNERS_MAX = 64;
const WITHOUT_A_PLACE = ["stop", "hold", "return_resources"];

export function drawFlag(pen, [x, y], colour) {
  paint(pen, { stroke: INK, width: 1.5, halo: true }, () =>
    trace(pen, [
      [x, y],
      [x, y - 16],
    ]),
  );
  paint(pen, { fill: colour, stroke: INK }, () =>
    trace(
      pen,
      [
        [x, y - 16],
        [x + 11, y - 12],
        [x, y - 8],
      ],
      true,
    ),
  );
}

/** A building that is not there yet. `blocked` has the south-west corners of cells in its way. */
export function drawSite(pen, camera, { whole, solids }, colour, blocked = []) {
  paint(pen, { stroke: blocked.length ? ALARM : INK, dash: [4, 4] }, () =>
    pen.rect(...camera.rect(whole)),
  );
  paint(pen, { fill: faded(colour, 0.35) }, () =>
    solids.forEach((box) => pen.rect(...camera.rect(box))),
  );
  paint(pen, { fill: faded(ALARM, 0.55), stroke: PAPER }, () => {
    for (const [west, south] of blocked) {
      pen.rect(...camera.rect({ west, south, east: west + CELL, north: south + CELL }));
      trace(
        pen,
        [
          [west, south],
          [west + CELL, south + CELL],
        ].map(camera.toScreen),
      );
    }
  });
}

export function drawPlans(pen, camera, world, selected) {
  const pointOf = ({ target, x, y }) => world.pointOf(target) ?? [x, y];
  for (const { id, kind, owner, point } of selected.slice(0, PLANNERS_MAX)) {
    const planned = world
      .queueOf(id)
      .filter(({ order, place }) =>
        kind.movement
          ? !WITHOUT_A_PLACE.includes(CODES.OrderType[order])
          : place === QUEUES.RALLY_PLACE,
      );
    if (!planned.length) continue;
    const colour = playerColour(owner);
    const stops = planned.map(pointOf).map(camera.toScreen);
    paint(pen, { stroke: colour, width: 1.5, dash: [6, 5] }, () =>
      trace(pen, [camera.toScreen(point), ...stops]),
    );
    if (kind.movement)
      paint(pen, { fill: PAPER, stroke: colour }, () =>
        stops.forEach((at) => circle(pen, ...at, 3)),
      );
    else drawFlag(pen, stops[0], colour);
    for (const site of planned.filter((each) => each.kind)) {
      const cells = placed(world.kindNamed(site.kind).footprint, site.x, site.y, world.bounds);
      drawSite(pen, camera, cells, colour);
    }
  }
}
