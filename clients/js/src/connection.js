// One socket's life: the greeting, heartbeats, and requests matched to their replies.

import { ServerError } from "./errors.js";
import { PROTOCOL } from "./protocol.js";
import { webSocketTransport } from "./websocket.js";

const WELCOME_TIMEOUT_MS = 10_000;
const BEATS_PER_TIMEOUT = 5;

/**
 * A transport has `encode(message)`, and `open({ received, lost })`, which returns the socket's
 * `write` and `close`. It calls `received` with a function that decodes whatever has come.
 */
export async function transportTo(address, options) {
  if (/^(http|ws)s?:\/\//i.test(address)) return webSocketTransport(address, options);
  if (!globalThis.process?.versions?.node)
    throw new TypeError(`a browser needs the server's URL, as http://HOST:PORT, not ${address}`);
  return (await import("./tcp.js")).tcpTransport(address, options);
}

export class Connection {
  /** The server's `welcome`, once it has come. */
  welcome = null;
  /** Resolves, with a ServerError that says why, when the connection has closed. */
  closed;

  #transport;
  #socket;
  #onMessage;
  #onClosed;
  #requests = new Map();
  #lastRef = 0;
  #beat;
  #silentBeats = 0;
  #failure = null;

  /** Connects and says hello. `onMessage` sees each message at once, replies included. */
  constructor(transport, { name, password }, onMessage = () => {}) {
    const hello = transport.encode({ type: "hello", protocol: PROTOCOL, name, password });
    this.#transport = transport;
    this.#onMessage = onMessage;
    this.closed = new Promise((resolve) => (this.#onClosed = resolve));
    this.#socket = transport.open({
      received: (decode) => this.#receive(decode),
      lost: (why) => this.#lose(why),
    });
    this.#watchForSilence(WELCOME_TIMEOUT_MS);
    this.write(hello);
  }

  write(encoded) {
    if (!this.#failure) this.#socket.write(encoded);
  }

  send(message) {
    this.write(this.#transport.encode(message));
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

  #receive(decode) {
    this.#silentBeats = 0;
    try {
      for (const message of decode()) if (!this.#failure) this.#handle(message);
    } catch (error) {
      this.#fail(new ServerError("bad_server", `not Wayfield's protocol: ${error.message}`));
    }
  }

  #handle(message) {
    if (message.type === "welcome") {
      this.welcome = message;
      this.#watchForSilence(message.timeout_ms);
    }
    if (message.type === "ping") this.send({ type: "pong", nonce: message.nonce });
    if (message.type === "goodbye") this.#fail(new ServerError(message.code, message.message));
    this.#onMessage(message);

    const request = this.#requests.get(message.ref);
    this.#requests.delete(message.ref);
    if (message.type === "error") request?.reject(new ServerError(message.code, message.message));
    else request?.resolve(message);
  }

  /** Counts beats, not time, so that a program which was asleep does not blame the server. */
  #watchForSilence(limitMs) {
    clearInterval(this.#beat);
    this.#beat = setInterval(() => {
      if (++this.#silentBeats > BEATS_PER_TIMEOUT)
        this.#lose(`the server was silent for ${limitMs} ms`);
    }, limitMs / BEATS_PER_TIMEOUT);
  }

  #lose(why) {
    this.#fail(new ServerError("connection_lost", why));
  }

  #fail(error) {
    if (this.#failure) return;
    this.#failure = error;
    clearInterval(this.#beat);
    this.#socket.close();
    for (const request of this.#requests.values()) request.reject(error);
    this.#requests.clear();
    this.#onClosed(error);
  }
}
