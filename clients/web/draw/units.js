// Units, stamped from small pictures so that thousands fit in a frame.

import { FACING_STEPS, FLAG, RESOURCES } from "../codes.js";
import { ALARM, GOLD, INK, PAPER, PLANKS, TEAL, mix, playerColour } from "../palette.js";
import { circle, label, paint, sprite, trace } from "./pen.js";

const FACINGS = 32;
const RADIUS_PIXELS_MIN = 2.5;
const DETAIL_PIXELS_MIN = 4.5; // of radius, before facing and cargo are drawn
const LETTER_PIXELS_MIN = 7;
const CARGO = { gold: GOLD, lumber: PLANKS };

export const radiusOnScreen = (kind, camera) => Math.max(kind.drawnRadius * camera.scale, RADIUS_PIXELS_MIN);

export class Units {
  #sprites = new Map();
  #scale = 0;

  draw(pen, camera, world) {
    if (camera.scale * devicePixelRatio !== this.#scale) this.#sprites.clear();
    this.#scale = camera.scale * devicePixelRatio;
    const { table } = world;
    const flyers = [];
    for (const row of world.units) {
      if (table.flags[row] & FLAG.HIDDEN) continue;
      if (world.kindOf(row).movement === "air") flyers.push(row);
      else this.#stamp(pen, camera, world, row);
    }
    for (const row of flyers) this.#stamp(pen, camera, world, row);
  }

  #stamp(pen, camera, world, row) {
    const { table } = world;
    const kind = world.kindOf(row);
    const radius = radiusOnScreen(kind, camera);
    const x = camera.left(world.drawnX(row));
    const y = camera.top(world.drawnY(row));
    if (x < -radius || y < -radius || x > camera.width + radius || y > camera.height + radius) return;
    const owner = table.owner[row];
    const turns = radius >= DETAIL_PIXELS_MIN || kind.movement === "air";
    const facing = turns ? Math.round((table.facing[row] * FACINGS) / FACING_STEPS) % FACINGS : 0;
    const key = ((kind.index * 32 + owner + 1) * FACINGS + facing) * 4 + table.carrying[row];
    let picture = this.#sprites.get(key);
    if (!picture) {
      const look = { kind, radius, colour: playerColour(owner), cargo: CARGO[RESOURCES[table.carrying[row]]] };
      picture = sprite(2 * radius + 3, (brush) => drawUnit(brush, look, (-2 * Math.PI * facing) / FACINGS));
      this.#sprites.set(key, picture);
    }
    const side = picture.width / devicePixelRatio;
    pen.drawImage(picture, x - side / 2, y - side / 2, side, side);
  }
}

function drawUnit(pen, { kind, radius, colour, cargo }, angle) {
  const at = (turn, share) => [Math.cos(angle + turn) * radius * share, Math.sin(angle + turn) * radius * share];
  if (kind.movement === "air") {
    const dart = [at(0, 1), at(2.3, 1), at(Math.PI, 0.3), at(-2.3, 1)];
    paint(pen, { fill: colour, stroke: PAPER, width: 1.2 }, () => trace(pen, dart, true));
    return;
  }
  const rim = Math.min(radius / 5, 1);
  paint(pen, { fill: colour, stroke: mix(colour, INK, 0.6), width: rim }, () => circle(pen, 0, 0, radius - rim / 2));
  if (cargo) paint(pen, { fill: cargo }, () => circle(pen, 0, 0, radius * 0.45));
  if (radius < DETAIL_PIXELS_MIN) return;
  paint(pen, { fill: PAPER }, () => trace(pen, [at(0, 0.95), at(0.42, 0.62), at(-0.42, 0.62)], true));
  if (radius >= LETTER_PIXELS_MIN && !cargo) label(pen, kind.name[0].toUpperCase(), 0, 0, radius * 0.95, PAPER);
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
    pen.fillStyle = PAPER;
    pen.fillRect(left - 0.5, top - 0.5, 2 * half + 1, 4);
    pen.fillStyle = share < 1 / 3 ? ALARM : TEAL;
    pen.fillRect(left, top, 2 * half * share, 3);
  }
}

export function drawSelection(pen, camera, world, rows) {
  paint(pen, { stroke: INK, width: 1.25, halo: rows.length < 200 }, () => {
    for (const row of rows) {
      const kind = world.kindOf(row);
      if (kind.movement) {
        circle(pen, camera.left(world.drawnX(row)), camera.top(world.drawnY(row)), radiusOnScreen(kind, camera) + 2.5);
      } else {
        const [left, top, width, height] = camera.rect(world.cellsOf(world.table.id[row]).core);
        pen.roundRect(left - 3, top - 3, width + 6, height + 6, 6);
      }
    }
  });
}
