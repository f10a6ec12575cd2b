// Bars and signs beside an entity: health, energy, production, stance and buffs.

import { FLAGS } from "../client.js";
import { ALARM, ENERGY, FIRE, GOLD, HEALTHY, INK, PAPER, VIOLET } from "../palette.js";
import { circle, paint, trace } from "./pen.js";
import { DETAIL_PIXELS_MIN } from "./units.js";

const BAR_PIXELS = 2.5;
const SIGN_PIXELS = 3.5;
const PRODUCING = ["training", "researching"];

/** The signs, centred on a point. The legend shows them too. */
export const SIGNS = {
  aggressive: (pen, x, y) =>
    paint(pen, { fill: ALARM, stroke: PAPER }, () =>
      trace(
        pen,
        [
          [x, y - SIGN_PIXELS - 1],
          [x + SIGN_PIXELS + 1, y + SIGN_PIXELS],
          [x - SIGN_PIXELS - 1, y + SIGN_PIXELS],
        ],
        true,
      ),
    ),
  passive: (pen, x, y) =>
    paint(pen, { fill: PAPER, stroke: INK }, () =>
      pen.rect(x - SIGN_PIXELS, y - SIGN_PIXELS, 2 * SIGN_PIXELS, 2 * SIGN_PIXELS),
    ),
  buffed: (pen, x, y) =>
    paint(pen, { fill: VIOLET, stroke: PAPER }, () => circle(pen, x, y, SIGN_PIXELS)),
};

export function drawStatus(pen, camera, world) {
  for (const entity of world.entities.values()) {
    const { kind, cells } = entity;
    const reach = cells ? (cells.core.east - cells.core.west) * 0.4 : kind.drawnRadius;
    const half = reach * camera.scale;
    if (half < DETAIL_PIXELS_MIN || kind.resource || entity.isHidden) continue;
    const x = camera.left(entity.x);
    const top = camera.top(cells ? cells.core.north : entity.y + reach) - 6;
    if (x < -half || x > camera.width + half || top < -half || top > camera.height) continue;
    drawBars(pen, entity, x - half, top, 2 * half);
    const y = camera.top(entity.y) + half * 0.8;
    if (entity.has(FLAGS.AGGRESSIVE | FLAGS.PASSIVE)) SIGNS[entity.stance](pen, x + half * 0.8, y);
    if (entity.row.buffs) SIGNS.buffed(pen, x - half * 0.8, y);
  }
}

/** Each bar's length tells as much as its colour. They stack upwards. */
function drawBars(pen, entity, left, top, width) {
  const { row, kind, hpMax } = entity;
  let level = top;
  const bar = (share, colour) => {
    pen.fillStyle = INK;
    pen.fillRect(left - 0.5, level - 0.5, width + 1, BAR_PIXELS + 1);
    pen.fillStyle = colour;
    pen.fillRect(left, level, width * share, BAR_PIXELS);
    level -= BAR_PIXELS + 1.5;
  };
  if (row.hp < hpMax) bar(row.hp / hpMax, row.hp < hpMax / 3 ? GOLD : HEALTHY);
  if (!entity.isDetailed) return;
  if (row.energy < kind.energy) bar(row.energy / kind.energy, ENERGY);
  if (PRODUCING.includes(entity.phase)) bar(row.progress / 100, FIRE);
}
