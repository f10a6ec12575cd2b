// The entity table: a typed array for each column, sorted by id, and kept up to date by deltas.

import { COLUMNS } from "./codes.js";

// `from_x` and `from_y` are ours: where each entity was drawn when the last delta came.
const TYPES = { ...COLUMNS, from_x: "Int32", from_y: "Int32" };

export function bytesOf(base64 = "") {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(base64);
  return Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
}

const arrayOf = (type) => globalThis[`${type}Array`];
const valuesOf = (type, bytes) => new (arrayOf(type))(bytes.slice().buffer);

export class Table {
  constructor() {
    this.#resize(0);
  }

  /** The row of an id, or -1. */
  rowOf(id) {
    let [low, high] = [0, this.count];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.id[middle] < id) low = middle + 1;
      else high = middle;
    }
    return low < this.count && this.id[low] === id ? low : -1;
  }

  apply(delta) {
    if (delta.keyframe) this.#resize(0);
    if (delta.removed || delta.added) this.#changeMembers(delta);
    const rowType = delta.wide ? "Uint32" : "Uint16";
    if (delta.moved) this.#move(bytesOf(delta.moved), rowType);
    for (const [name, blob] of Object.entries(delta.changed ?? {})) {
      if (Object.hasOwn(COLUMNS, name)) this.#change(name, bytesOf(blob), rowType);
    }
  }

  #resize(count) {
    this.count = count;
    for (const [name, type] of Object.entries(TYPES)) this[name] = new (arrayOf(type))(count);
  }

  #changeMembers(delta) {
    const old = { ...this };
    const removed = new Set(valuesOf("Uint32", bytesOf(delta.removed)));
    const added = { id: valuesOf("Uint32", bytesOf(delta.added)) };
    for (const [name, blob] of Object.entries(delta.columns ?? {})) {
      if (Object.hasOwn(COLUMNS, name)) added[name] = valuesOf(COLUMNS[name], bytesOf(blob));
    }
    [added.from_x, added.from_y] = [added.x, added.y];

    const sources = []; // for each new row, an old row or the complement of an added one
    let next = 0;
    for (let row = 0; row <= old.count; row++) {
      const id = row < old.count ? old.id[row] : Infinity;
      while (added.id[next] < id) sources.push(~next++);
      if (row < old.count && !removed.has(id)) sources.push(row);
    }
    this.#resize(sources.length);
    for (const name of Object.keys(TYPES)) {
      const [column, kept, fresh] = [this[name], old[name], added[name]];
      for (let row = 0; row < sources.length; row++) {
        const source = sources[row];
        column[row] = source >= 0 ? kept[source] : (fresh?.[~source] ?? 0);
      }
    }
  }

  #move(bytes, rowType) {
    const records = new DataView(bytes.buffer);
    const size = arrayOf(rowType).BYTES_PER_ELEMENT;
    for (let at = size; at < bytes.length; at += size + 6) {
      const row = size === 2 ? records.getUint16(at - 2, true) : records.getUint32(at - 4, true);
      this.x[row] += records.getInt16(at, true);
      this.y[row] += records.getInt16(at + 2, true);
      this.facing[row] = records.getUint8(at + 4);
      this.z[row] += records.getInt8(at + 5);
    }
  }

  #change(name, bytes, rowType) {
    const size = arrayOf(rowType).BYTES_PER_ELEMENT;
    const split = (bytes.length / (size + this[name].BYTES_PER_ELEMENT)) * size;
    const values = valuesOf(COLUMNS[name], bytes.subarray(split));
    valuesOf(rowType, bytes.subarray(0, split)).forEach((row, place) => {
      this[name][row] = values[place];
    });
  }
}
