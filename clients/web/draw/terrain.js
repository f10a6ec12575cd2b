// The bare ground, cell for cell as units find it.

import { CELL, CHANNELS, TILE, bytesOf } from "../client.js";
import * as palette from "../palette.js";
import { gridImage, paint, trace } from "./pen.js";

const { NO_WALK, NO_FLY, NO_BUILD, NO_SWIM } = CHANNELS;
const EDGE_PIXELS_MIN = 4; // of a cell, before its edges are drawn
const GRID_PIXELS_MIN = 14;
const HEIGHT_STEPS = 4;

function cellColour(channels) {
  if (!(channels & NO_SWIM)) return channels & NO_WALK ? palette.DEEPS : palette.SHALLOWS;
  if (channels & NO_WALK) return channels & NO_FLY ? palette.WALL : palette.ROCK;
  return channels & NO_BUILD ? palette.ROUGH : palette.GROUND;
}

export class Terrain {
  constructor(ground, bounds) {
    Object.assign(this, { bounds, width: ground.width, height: ground.height });
    this.cells = bytesOf(ground.cells);
    const [costs, shade] = [bytesOf(ground.costs), hillShade(ground)];
    const colours = Array.from({ length: 256 }, (_, bits) => palette.channelsOf(cellColour(bits)));
    const [mire, pixel] = [palette.channelsOf(palette.MIRE), [0, 0, 0, 255]];
    this.image = gridImage(ground.width, ground.height, (x, y) => {
      const cell = y * ground.width + x;
      const [bits, cost] = [this.cells[cell], costs[cell] ?? 1];
      const heavy = Math.sqrt(Math.log2(cost) / 8) * 0.7;
      const light = (bits & (NO_SWIM | NO_FLY)) === NO_SWIM ? shade(x, y) : 1;
      for (let at = 0; at < 3; at++) {
        pixel[at] = (colours[bits][at] + (mire[at] - colours[bits][at]) * heavy) * light;
      }
      return pixel;
    });
    /** The colours that this map uses, for its legend. */
    this.colours = new Set([...new Set(this.cells)].map(cellColour));
    if (costs.some((cost) => cost > 1)) this.colours.add(palette.MIRE);
  }

  /** Of the cell under a point on the map. */
  channelsAt(x, y) {
    const { west, south } = this.bounds;
    return this.cells[Math.floor((y - south) / CELL) * this.width + Math.floor((x - west) / CELL)];
  }

  /** The cells on the screen: west, south, east and north. */
  cellsIn({ west, south, east, north }) {
    const column = (x) => Math.min(Math.max((x - this.bounds.west) / CELL, 0), this.width);
    const row = (y) => Math.min(Math.max((y - this.bounds.south) / CELL, 0), this.height);
    return [
      Math.floor(column(west)),
      Math.floor(row(south)),
      Math.ceil(column(east)),
      Math.ceil(row(north)),
    ];
  }

  draw(pen, camera, image = this.image) {
    const cellPixels = CELL * camera.scale;
    pen.imageSmoothingEnabled = cellPixels < 2;
    pen.drawImage(image, ...camera.rect(this.bounds));
    pen.imageSmoothingEnabled = true;
    if (cellPixels >= GRID_PIXELS_MIN)
      this.drawGrid(pen, camera, 1, palette.faded(palette.INK, 0.045));
    if (cellPixels >= EDGE_PIXELS_MIN) this.#drawEdges(pen, camera);
  }

  drawGrid(pen, camera, every, colour) {
    const [west, south, east, north] = this.cellsIn(camera.area);
    const [left, top, width, height] = camera.rect(this.bounds);
    pen.fillStyle = colour;
    for (let x = Math.ceil(west / every) * every; x < east; x += every) {
      pen.fillRect(Math.round(this.#corner(camera, x, 0)[0]), top, 1, height);
    }
    for (let y = Math.ceil(south / every) * every; y < north; y += every) {
      pen.fillRect(left, Math.round(this.#corner(camera, 0, y)[1]), width, 1);
    }
  }

  #corner(camera, x, y) {
    return camera.toScreen([this.bounds.west + x * CELL, this.bounds.south + y * CELL]);
  }

  /** A line wherever walkable ground ends. */
  #drawEdges(pen, camera) {
    const [west, south, east, north] = this.cellsIn(camera.area);
    const { cells, width } = this;
    const edge = (x, y, toX, toY) =>
      trace(pen, [this.#corner(camera, x, y), this.#corner(camera, toX, toY)]);
    paint(pen, { stroke: palette.faded(palette.INK, 0.3) }, () => {
      for (let y = south; y < north; y++) {
        for (let x = west, cell = y * width + west; x < east; x++, cell++) {
          if (x && (cells[cell] ^ cells[cell - 1]) & NO_WALK) edge(x, y, x, y + 1);
          if (y && (cells[cell] ^ cells[cell - width]) & NO_WALK) edge(x, y, x + 1, y);
        }
      }
    });
  }
}

/** How bright each cell is under a light from the north-west. */
function hillShade(ground) {
  const heights = new Int16Array(bytesOf(ground.heights).buffer);
  if (!heights.length) return () => 1;
  const columns = Math.ceil(ground.width / TILE) + 1;
  const rows = heights.length / columns;
  const at = (x, y) =>
    heights[Math.min(Math.max(y, 0), rows - 1) * columns + Math.min(Math.max(x, 0), columns - 1)];
  const lights = Float32Array.from(heights, (_, corner) => {
    const [x, y] = [corner % columns, Math.floor(corner / columns)];
    const rise = at(x + 1, y) - at(x - 1, y) - (at(x, y + 1) - at(x, y - 1));
    return 1 + 0.13 * Math.tanh((1.5 * rise) / (2 * HEIGHT_STEPS * TILE * CELL));
  });
  return (x, y) => {
    const corner = Math.floor(y / TILE) * columns + Math.floor(x / TILE);
    const [across, up] = [((x % TILE) + 0.5) / TILE, ((y % TILE) + 0.5) / TILE];
    const along = (first) => lights[first] + (lights[first + 1] - lights[first]) * across;
    return along(corner) + (along(corner + columns) - along(corner)) * up;
  };
}
