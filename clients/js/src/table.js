// The entity table: an array of rows sorted by id, which each view's delta turns into the next.

import { COLUMNS, EMPTY_ROW } from "./protocol.js";

const TYPES = {
  uint8: { size: 1, read: (data, at) => data.getUint8(at) },
  int8: { size: 1, read: (data, at) => data.getInt8(at) },
  uint16: { size: 2, read: (data, at) => data.getUint16(at, true) },
  int16: { size: 2, read: (data, at) => data.getInt16(at, true) },
  uint32: { size: 4, read: (data, at) => data.getUint32(at, true) },
  int32: { size: 4, read: (data, at) => data.getInt32(at, true) },
};

/** A field of bytes, which JSON spells in base64. */
export function bytesOf(field = "") {
  if (typeof field !== "string") return field;
  const letters = atob(field);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return bytes;
}

/** Reads numbers from a byte string, in turn. Reading past its end throws. */
class Cursor {
  #data;
  #at = 0;

  constructor(field) {
    const bytes = bytesOf(field);
    this.#data = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  get done() {
    return this.#at === this.#data.byteLength;
  }

  read(type) {
    const value = TYPES[type].read(this.#data, this.#at);
    this.#at += TYPES[type].size;
    return value;
  }
}

function readIds(bytes) {
  const ids = [];
  for (const cursor = new Cursor(bytes); !cursor.done;) ids.push(cursor.read("uint32"));
  return ids;
}

function knownColumns(columns = {}) {
  return Object.entries(columns).filter(([name]) => Object.hasOwn(COLUMNS, name));
}

function addedRows({ added, columns }) {
  const rows = readIds(added).map((id) => ({ ...EMPTY_ROW, id }));
  for (const [name, bytes] of knownColumns(columns)) {
    const cursor = new Cursor(bytes);
    for (const row of rows) row[name] = cursor.read(COLUMNS[name]);
  }
  return rows;
}

/** Gives rows to write to. Each is copied first, since earlier views share the original. */
function editor(rows) {
  const copied = new Uint8Array(rows.length);
  return (place) => {
    if (place >= rows.length) throw new RangeError(`row ${place} is not in the table`);
    if (!copied[place]) rows[place] = { ...rows[place] };
    copied[place] = 1;
    return rows[place];
  };
}

function applyMoves(edit, bytes, placeType) {
  for (const cursor = new Cursor(bytes); !cursor.done;) {
    const row = edit(cursor.read(placeType));
    row.x += cursor.read("int16");
    row.y += cursor.read("int16");
    row.facing = cursor.read("uint8");
    row.z += cursor.read("int8");
  }
}

function applyChanges(edit, name, bytes, placeType) {
  const count = bytes.length / (TYPES[placeType].size + TYPES[COLUMNS[name]].size);
  if (!Number.isInteger(count)) throw new RangeError(`the changes to ${name} are cut short`);
  const cursor = new Cursor(bytes);
  const places = Array.from({ length: count }, () => cursor.read(placeType));
  for (const place of places) edit(place)[name] = cursor.read(COLUMNS[name]);
}

/** The table after `delta`. `before` is left as it was. */
export function applyDelta(before, delta) {
  const removed = new Set(readIds(delta.removed));
  const kept = delta.keyframe ? [] : before.filter((row) => !removed.has(row.id));
  const rows = kept.concat(addedRows(delta));
  if (delta.added) rows.sort((a, b) => a.id - b.id);

  const [edit, placeType] = [editor(rows), delta.wide ? "uint32" : "uint16"];
  applyMoves(edit, delta.moved, placeType);
  for (const [name, field] of knownColumns(delta.changed)) {
    applyChanges(edit, name, bytesOf(field), placeType);
  }
  return rows;
}
