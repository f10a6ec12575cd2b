// A frame is a big-endian u32 length, then that many bytes holding one msgpack map.

import { decode, encode } from "@msgpack/msgpack";

import { checkLength } from "./errors.js";
import { LIMITS } from "./protocol.js";

const HEADER_BYTES = 4;
const SERVER_FRAME_BYTES_MAX = 64 * 1024 * 1024;

/** The bytes to send for a message. Fields that are `undefined` are left out. */
export function encodeFrame(message) {
  const body = encode(message, { ignoreUndefined: true });
  checkLength(body.length, LIMITS.CLIENT_FRAME_BYTES_MAX);
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32BE(body.length);
  return Buffer.concat([header, body]);
}

/** Turns the server's bytes into messages, wherever the stream happens to be cut. */
export class FrameReader {
  #chunks = [];
  #buffered = 0;
  #bodyLength = null;

  /** Yields each message that `chunk` completes, and throws at a frame that holds none. */
  *feed(chunk) {
    this.#chunks.push(chunk);
    this.#buffered += chunk.length;
    while (this.#buffered >= (this.#bodyLength ?? HEADER_BYTES)) {
      if (this.#bodyLength === null) {
        this.#bodyLength = this.#take(HEADER_BYTES).readUInt32BE();
        checkLength(this.#bodyLength, SERVER_FRAME_BYTES_MAX);
      } else {
        const message = decode(this.#take(this.#bodyLength));
        this.#bodyLength = null;
        if (typeof message?.type !== "string") throw new TypeError("a frame has no message type");
        yield message;
      }
    }
  }

  // Chunks are joined only when a frame is whole, so a large one is copied once.
  #take(length) {
    const bytes = this.#chunks.length === 1 ? this.#chunks[0] : Buffer.concat(this.#chunks);
    this.#buffered -= length;
    this.#chunks = this.#buffered ? [bytes.subarray(length)] : [];
    return bytes.subarray(0, length);
  }
}
