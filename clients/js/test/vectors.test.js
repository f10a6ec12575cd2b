import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { encodeFrame, FrameReader } from "../src/frames.js";
import { COLUMNS } from "../src/protocol.js";
import { applyDelta } from "../src/table.js";

const vectors = JSON.parse(
  readFileSync(new URL("../../../protocol/vectors.json", import.meta.url)),
);

const bytesOf = ({ frame }) => Buffer.from(frame, "hex");
const read = (bytes) => [...new FrameReader().feed(bytes)];

/** Messages as the vectors spell them, with bytes in base64. */
function asJson(messages) {
  function spell(key, value) {
    return this[key] instanceof Uint8Array ? Buffer.from(this[key]).toString("base64") : value;
  }
  return JSON.parse(JSON.stringify(messages, spell));
}

test("each frame decodes to its JSON", () => {
  for (const vector of [...vectors.from_server, ...vectors.from_client, ...vectors.snapshots]) {
    assert.deepEqual(asJson(read(bytesOf(vector))), [vector.json]);
  }
});

test("each client message encodes to the reference bytes", () => {
  for (const { json, frame } of vectors.from_client) {
    assert.equal(encodeFrame(json).toString("hex"), frame);
  }
});

test("a stream gives the same messages however it is cut", () => {
  const stream = Buffer.concat(vectors.from_server.map(bytesOf));
  const expected = vectors.from_server.map(({ json }) => json);
  for (const size of [1, 2, 3, 5, 64, 1000, stream.length]) {
    const reader = new FrameReader();
    const messages = [];
    for (let at = 0; at < stream.length; at += size) {
      messages.push(...reader.feed(stream.subarray(at, at + size)));
    }
    assert.deepEqual(asJson(messages), expected);
  }
});

test("the columns have the published types", () => {
  assert.deepEqual(COLUMNS, vectors.columns);
});

test("the snapshots give their tables, and leave earlier ones alone", () => {
  let rows = [];
  const tables = vectors.snapshots.map((vector) => {
    rows = applyDelta(rows, read(bytesOf(vector))[0].entities);
    return rows;
  });
  assert.deepEqual(
    tables,
    vectors.snapshots.map(({ table }) => table),
  );
});

test("the snapshots give the same tables from JSON", () => {
  let rows = [];
  for (const { json, table } of vectors.snapshots) {
    rows = applyDelta(rows, json.entities);
    assert.deepEqual(rows, table);
  }
});

test("frames that hold no message are refused", () => {
  for (const about of ["an empty frame", "not a map", "bytes after the map"]) {
    const bytes = bytesOf(vectors.invalid.find((vector) => vector.about === about));
    assert.throws(() => read(bytes), Error, about);
  }
});

test("frames past the limits are refused, in both directions", () => {
  assert.throws(() => read(Buffer.from("04000001", "hex")), /over the limit/);
  assert.throws(() => encodeFrame({ type: "hello", name: "x".repeat(1 << 18) }), /over the limit/);
});

test("a delta that does not fit the table is refused", () => {
  const rows = applyDelta([], { added: Uint8Array.of(1, 0, 0, 0) });
  for (const delta of [
    { removed: Uint8Array.of(1, 0, 0) },
    { moved: Uint8Array.of(1, 0, 0, 0, 0, 0, 0, 0) },
    { changed: { hp: Uint8Array.of(0, 0, 7) } },
    { added: Uint8Array.of(2, 0, 0, 0), columns: { hp: Uint8Array.of(7) } },
  ]) {
    assert.throws(() => applyDelta(rows, delta), RangeError);
  }
});
