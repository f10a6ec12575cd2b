// The entity table: an array of rows sorted by id, which each view's delta turns into the next.

const TYPES = {
  uint8: { size: 1, read: (data, at) => data.getUint8(at) },
  int8: { size: 1, read: (data, at) => data.getInt8(at) },
  uint16: { size: 2, read: (data, at) => data.getUint16(at, true) },
  int16: { size: 2, read: (data, at) => data.getInt16(at, true) },
  uint32: { size: 4, read: (data, at) => data.getUint32(at, true) },
  int32: { size: 4, read: (data, at) => data.getInt32(at, true) },
};

export const COLUMNS = {
  id: "uint32",
  x: "int32",
  y: "int32",
  z: "int16",
  kind: "uint8",
  owner: "int8",
  facing: "uint8",
  hp: "int32",
  amount: "int32",
  carrying: "uint8",
  flags: "uint8",
  order: "uint8",
  phase: "uint8",
  wait: "uint8",
  target: "uint32",
  blocker: "uint32",
  goal_x: "int32",
  goal_y: "int32",
  router: "uint8",
  queue_place: "uint8",
  reload_tick: "uint32",
  queued: "uint16",
  product: "uint8",
  progress: "uint8",
};

const ZEROS = Object.fromEntries(Object.keys(COLUMNS).map((name) => [name, 0]));

/** Reads numbers from a byte string, in turn. Reading past its end throws. */
class Cursor {
  #data;
  #at = 0;

  constructor(bytes = new Uint8Array()) {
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
  const rows = readIds(added).map((id) => ({ ...ZEROS, id }));
  for (const [name, bytes] of knownColumns(columns)) {
    const cursor = new Cursor(bytes);
    for (const row of rows) row[name] = cursor.read(COLUMNS[name]);
  }
  return rows;
}

/** Replaces a row by a copy to write to, since earlier views share the original. */
function edit(rows, place) {
  if (place >= rows.length) throw new RangeError(`row ${place} is not in the table`);
  rows[place] = { ...rows[place] };
  return rows[place];
}

function applyMoves(rows, bytes, placeType) {
  for (const cursor = new Cursor(bytes); !cursor.done;) {
    const row = edit(rows, cursor.read(placeType));
    row.x += cursor.read("int16");
    row.y += cursor.read("int16");
    row.facing = cursor.read("uint8");
    row.z += cursor.read("int8");
  }
}

function applyChanges(rows, name, bytes, placeType) {
  const count = bytes.length / (TYPES[placeType].size + TYPES[COLUMNS[name]].size);
  if (!Number.isInteger(count)) throw new RangeError(`the changes to ${name} are cut short`);
  const cursor = new Cursor(bytes);
  const places = Array.from({ length: count }, () => cursor.read(placeType));
  for (const place of places) edit(rows, place)[name] = cursor.read(COLUMNS[name]);
}

/** The table after `delta`. `before` is left as it was. */
export function applyDelta(before, delta) {
  const removed = new Set(readIds(delta.removed));
  const kept = delta.keyframe ? [] : before.filter((row) => !removed.has(row.id));
  const rows = kept.concat(addedRows(delta));
  if (delta.added) rows.sort((a, b) => a.id - b.id);

  const placeType = delta.wide ? "uint32" : "uint16";
  applyMoves(rows, delta.moved, placeType);
  for (const [name, bytes] of knownColumns(delta.changed)) {
    applyChanges(rows, name, bytes, placeType);
  }
  return rows;
}
