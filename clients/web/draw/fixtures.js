// Trees, mines, decks and buildings, each on the cells that it really covers.

import { CELL } from "../client.js";
import { blankCanvas } from "../dom.js";
import { GROUND, INK, PAPER, PLANKS, TREE, faded, mix, playerColour } from "../palette.js";
import { named } from "../tables.js";
import { titled } from "../words.js";
import { circle, font, label, paint, sprite, trace } from "./pen.js";

const SHADES = 5;
const CROWN_PIXELS = 96;
const crowns = new Map(); // by colour

export function fixtureColour({ tables }, { kind, owner }) {
  if (!kind.resource) return kind.isDeck ? PLANKS : playerColour(owner);
  const { colour } = named(tables.resourceAt.slice(1), kind.resource);
  return kind.isTree && colour === PLANKS ? TREE : colour;
}

/** The terrain with every footprint on it, at a pixel a cell. */
export function overviewOf(terrain, world) {
  const image = blankCanvas(terrain.width, terrain.height);
  const pen = image.getContext("2d");
  pen.drawImage(terrain.image, 0, 0);
  pen.setTransform(
    1 / CELL,
    0,
    0,
    -1 / CELL,
    -terrain.bounds.west / CELL,
    terrain.bounds.north / CELL,
  );
  for (const fixture of world.fixtures) {
    pen.fillStyle = fixtureColour(world, fixture);
    for (const { west, south, east, north } of fixture.cells.solids) {
      pen.fillRect(west, south, east - west, north - south);
    }
  }
  return image;
}

export function drawFixtures(pen, camera, world) {
  const { west, south, east, north } = camera.area;
  for (const fixture of world.fixtures) {
    const box = fixture.cells.whole;
    if (box.east < west || box.west > east || box.north < south || box.south > north) continue;
    const colour = fixtureColour(world, fixture);
    if (fixture.kind.isTree) drawTree(pen, camera, fixture, colour);
    else if (fixture.kind.isDeck) drawDeck(pen, camera, fixture);
    else drawBuilding(pen, camera, fixture, colour);
  }
}

function drawTree(pen, camera, { id, cells }, colour) {
  const shade = (Math.imul(id, 0x9e3779b1) >>> 16) % SHADES;
  if (!crowns.has(colour))
    crowns.set(
      colour,
      Array.from({ length: SHADES }, (_, each) =>
        sprite(CROWN_PIXELS, (brush) => drawCrown(brush, colour, each)),
      ),
    );
  const [left, top, width, height] = camera
    .rect(cells.core)
    .map((each, at) => (at < 2 ? Math.floor : Math.ceil)(each));
  pen.drawImage(crowns.get(colour)[shade], left, top, width, height);
}

function drawCrown(pen, base, shade) {
  const colour = mix(base, INK, shade * 0.045);
  const half = CROWN_PIXELS / 2;
  pen.fillStyle = mix(base, GROUND, 0.42);
  pen.fillRect(-half, -half, 2 * half, 2 * half);
  paint(pen, { fill: mix(colour, INK, 0.22) }, () => circle(pen, 0, 0, half * 0.97));
  paint(pen, { fill: colour }, () => circle(pen, -half * 0.07, -half * 0.07, half * 0.85));
  paint(pen, { fill: mix(colour, PAPER, 0.07) }, () =>
    circle(pen, -half * 0.2, -half * 0.2, half * 0.45),
  );
}

function drawDeck(pen, camera, { cells }) {
  const [left, top, width, height] = camera.rect(cells.core);
  const edge = mix(PLANKS, INK, 0.4);
  paint(pen, { fill: PLANKS, stroke: edge }, () =>
    cells.solids.forEach((box) => pen.rect(...camera.rect(box))),
  );
  const step = CELL * camera.scale;
  paint(pen, { stroke: faded(edge, 0.3) }, () => {
    for (let along = step; along < Math.max(width, height) - 1; along += step) {
      if (width > height)
        trace(pen, [
          [left + along, top],
          [left + along, top + height],
        ]);
      else
        trace(pen, [
          [left, top + along],
          [left + width, top + along],
        ]);
    }
  });
}

function drawBuilding(pen, camera, fixture, colour) {
  const { kind, cells, isUnfinished: unfinished } = fixture;
  const corner = Math.min(4, 12 * camera.scale);
  const style = unfinished
    ? { fill: faded(colour, 0.35), stroke: colour, width: 1.5, dash: [4, 4] }
    : { fill: colour, stroke: mix(colour, INK, 0.5) };
  paint(pen, { fill: faded(mix(colour, INK, 0.3), 0.1) }, () =>
    pen.roundRect(...camera.rect(cells.whole), corner),
  );
  paint(pen, style, () =>
    cells.solids.forEach((box) => pen.roundRect(...camera.rect(box), corner)),
  );
  const [left, top, width, height] = camera.rect(cells.core);
  const isPale = kind.resource || unfinished || fixture.owner < 0;
  if (!unfinished && cells.solids.length === 1 && width > 20) {
    const inset = width / 12;
    paint(pen, { fill: faded(PAPER, isPale ? 0.25 : 0.1) }, () =>
      pen.roundRect(left + inset, top + inset, width - 2 * inset, height - 2 * inset, corner),
    );
  }
  drawName(
    pen,
    titled(kind.name),
    [left + width / 2, top + height / 2],
    width,
    isPale ? INK : PAPER,
  );
}

/** The name on one line if that fits, or else a word to a line, or else its initials. */
function drawName(pen, name, [x, y], room, colour) {
  const size = Math.min(Math.max(room / 7, 10), 16);
  pen.font = font(size);
  const words = name.split(" ");
  const initials = words.map((word) => word.charAt(0).toUpperCase()).join("");
  const fits = (lines) =>
    lines.length * size < room * 0.75 &&
    lines.every((line) => pen.measureText(line).width < room * 0.92);
  const lines = [[name], words, [initials]].find(fits) ?? [];
  lines.forEach((line, place) => {
    label(pen, line, x, y + (place - (lines.length - 1) / 2) * size * 1.15, size, colour);
  });
}
