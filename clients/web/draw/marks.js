// Small samples of what the map draws, for the legend and the overlays' switches.

import { el, fitted } from "../dom.js";
import { ALARM, AMBER, GROUND, INK, OLIVE, ROUTE, TEAL, VIOLET, faded } from "../palette.js";
import { hatch } from "./overlays.js";
import { arrow, badge, circle, label, paint, trace } from "./pen.js";

const [WIDTH, HEIGHT] = [26, 18];

/** `draw` has its origin in the middle. */
export function sample(draw) {
  const canvas = el("canvas.sample");
  const pen = fitted(canvas, WIDTH, HEIGHT);
  pen.fillStyle = GROUND;
  pen.fillRect(0, 0, WIDTH, HEIGHT);
  pen.translate(WIDTH / 2, HEIGHT / 2);
  draw(pen);
  return canvas;
}

export const MARKS = {
  route(pen) {
    paint(pen, { stroke: ROUTE, width: 2 }, () =>
      trace(pen, [
        [-10, 4],
        [0, -4],
        [10, 3],
      ]),
    );
    paint(pen, { fill: ROUTE }, () => circle(pen, 0, -4, 3));
  },
  flow: (pen) =>
    paint(pen, { stroke: TEAL, width: 1.2 }, () =>
      [-10, 2].forEach((x) => arrow(pen, [x, 4], [x + 8, -4], 5)),
    ),
  pathing(pen) {
    pen.fillStyle = pen.createPattern(hatch(), "repeat");
    pen.fillRect(-WIDTH / 2, -HEIGHT / 2, WIDTH, HEIGHT);
  },
  sectors(pen) {
    paint(pen, { stroke: faded(VIOLET, 0.6) }, () =>
      trace(pen, [
        [0, -9],
        [0, 9],
      ]),
    );
    paint(pen, { stroke: VIOLET, width: 4 }, () =>
      trace(pen, [
        [-5, 0],
        [5, 0],
      ]),
    );
  },
  hulls: (pen) =>
    paint(pen, { fill: faded(AMBER, 0.2), stroke: AMBER, width: 1.5, dash: [3, 3] }, () =>
      trace(
        pen,
        [
          [-9, -6],
          [4, -6],
          [9, 0],
          [9, 6],
          [-9, 6],
        ],
        true,
      ),
    ),
  circles: (pen) => paint(pen, { stroke: INK }, () => circle(pen, 0, 0, 6)),
  blockers: (pen) =>
    paint(pen, { stroke: ALARM, width: 1.75, halo: true }, () => arrow(pen, [-8, 0], [8, 0], 6)),
  queue: (pen) => badge(pen, "1", 0, 0, OLIVE, 10),
  range: (pen) =>
    paint(pen, { fill: faded(TEAL, 0.3), stroke: TEAL }, () =>
      trace(
        pen,
        [
          [0, -8],
          [7, -4],
          [7, 4],
          [0, 8],
          [-7, 4],
          [-7, -4],
        ],
        true,
      ),
    ),
  numbers: (pen) => label(pen, "42", 0, 0, 10, INK, 400),
};
