// Shade over what our team does not see. The server has already left out whatever is under it.

import { CELL, FINE, TILE } from "../client.js";
import { FOG, FOG_OPACITY, channelsOf } from "../palette.js";
import { gridImage } from "./pen.js";

const TILE_UNITS = TILE * CELL;
const SHADED = [...channelsOf(FOG), 255 * FOG_OPACITY];
const CLEAR = [...channelsOf(FOG), 0];

export class Fog {
  image = null; // a new one whenever a tile changes
  #seen = new Uint8Array();

  constructor(world) {
    const { west, south, east, north } = world.bounds;
    this.world = world;
    this.columns = Math.ceil((east - west) / TILE_UNITS);
    this.rows = Math.ceil((north - south) / TILE_UNITS);
    this.box = {
      west,
      south,
      east: west + this.columns * TILE_UNITS,
      north: south + this.rows * TILE_UNITS,
    };
  }

  update() {
    const { world, columns, rows } = this;
    const { bounds } = world;
    const sights = new Uint8Array(columns * rows); // the longest from each tile
    for (const { row, kind, isFriend } of world.entities.values()) {
      if (!isFriend) continue;
      const x = Math.floor((row.x / FINE - bounds.west) / TILE_UNITS);
      const y = Math.floor((row.y / FINE - bounds.south) / TILE_UNITS);
      const tile = y * columns + x;
      sights[tile] = Math.max(sights[tile], Math.ceil(kind.sight / TILE_UNITS));
    }
    const seen = new Uint8Array(columns * rows);
    sights.forEach(
      (radius, tile) =>
        radius && this.#reveal(seen, tile % columns, Math.floor(tile / columns), radius),
    );
    if (this.image && seen.every((each, tile) => each === this.#seen[tile])) return;
    this.#seen = seen;
    this.image = gridImage(columns, rows, (x, y) => (seen[y * columns + x] ? CLEAR : SHADED));
  }

  #reveal(seen, x, y, radius) {
    for (let row = Math.max(y - radius, 0); row <= Math.min(y + radius, this.rows - 1); row++) {
      const half = Math.floor(Math.sqrt(radius * radius + radius - (row - y) ** 2));
      const first = row * this.columns;
      seen.fill(1, first + Math.max(x - half, 0), first + Math.min(x + half + 1, this.columns));
    }
  }

  draw(pen, camera) {
    if (this.image) pen.drawImage(this.image, ...camera.rect(this.box));
  }
}
