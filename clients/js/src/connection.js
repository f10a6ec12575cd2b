// One socket's life: the greeting, heartbeats, and requests matched to their replies.

import net from "node:net";
import tls from "node:tls";

import { encodeFrame, FrameReader } from "./frames.js";

const PROTOCOL = 1;
const WELCOME_TIMEOUT_MS = 10_000;

/** `code` is one of the protocol's, or `connection_lost`, `bad_server` or `failed`. */
export class ServerError extends Error {
  name = "ServerError";

  constructor(code, message) {
    super(`${message} (${code})`);
    this.code = code;
  }
}

function parseAddress(address) {
  const [, host, port] = /^\[?(.+?)\]?:(\d+)$/.exec(address) ?? [];
  if (!host) throw new TypeError(`the address must be HOST:PORT, not ${address}`);
  return { host, port: Number(port) };
}

export class Connection {
  /** The server's `welcome`, once it has come. */
  welcome = null;
  /** Resolves, with a ServerError that says why, when the connection has closed. */
  closed;

  #socket;
  #onMessage;
  #reader = new FrameReader();
  #requests = new Map();
  #lastRef = 0;
  #silence;
  #failure = null;

  /** Connects and says hello. `onMessage` sees each message at once, replies included. */
  constructor(address, options, onMessage) {
    const { name, password } = options;
    const hello = encodeFrame({ type: "hello", protocol: PROTOCOL, name, password });
    const peer = parseAddress(address);
    this.#onMessage = onMessage;
    this.#socket = options.tls ? tls.connect({ ...peer, ...options.tls }) : net.connect(peer);
    this.#socket.setNoDelay();
    this.#socket.on("data", (chunk) => this.#receive(chunk));
    this.#socket.on("error", (error) => this.#lose(`${address}: ${error.message || error.code}`));
    this.closed = new Promise((resolve) => {
      this.#socket.on("close", () => {
        this.#lose(`${address} closed the connection`);
        resolve(this.#failure);
      });
    });
    this.#expectBytes();
    this.write(hello);
  }

  write(frame) {
    if (!this.#failure) this.#socket.write(frame);
  }

  send(message) {
    this.write(encodeFrame(message));
  }

  /** Resolves with the reply, or rejects with a ServerError. */
  request(message) {
    return new Promise((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      const ref = ++this.#lastRef;
      this.send({ ...message, ref });
      this.#requests.set(ref, { resolve, reject });
    });
  }

  close() {
    this.#lose("the client closed the connection");
  }

  #receive(chunk) {
    try {
      for (const message of this.#reader.feed(chunk)) this.#handle(message);
    } catch (error) {
      this.#fail(new ServerError("bad_server", `not Wayfield's protocol: ${error.message}`));
    }
    this.#expectBytes();
  }

  #handle(message) {
    if (message.type === "welcome") this.welcome = message;
    if (message.type === "ping") this.send({ type: "pong", nonce: message.nonce });
    if (message.type === "goodbye") this.#fail(new ServerError(message.code, message.message));
    this.#onMessage(message);

    const request = this.#requests.get(message.ref);
    this.#requests.delete(message.ref);
    if (message.type === "error") request?.reject(new ServerError(message.code, message.message));
    else request?.resolve(message);
  }

  #expectBytes() {
    clearTimeout(this.#silence);
    if (this.#failure) return;
    const limitMs = this.welcome?.timeout_ms ?? WELCOME_TIMEOUT_MS;
    this.#silence = setTimeout(
      () => this.#lose(`the server was silent for ${limitMs} ms`),
      limitMs,
    );
  }

  #lose(why) {
    this.#fail(new ServerError("connection_lost", why));
  }

  #fail(error) {
    this.#failure ??= error;
    clearTimeout(this.#silence);
    this.#socket.destroy();
    for (const request of this.#requests.values()) request.reject(this.#failure);
    this.#requests.clear();
  }
}
