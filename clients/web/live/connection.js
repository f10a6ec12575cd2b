// One WebSocket at a time to the server: greeting, requests, heartbeats and connecting again.

import { PROTOCOL } from "../codes.js";

const RETRY_MS = [250, 500, 1000, 2000, 4000];
const GREETING_MS = 10_000;
const WATCH_MS = 500;
const FINAL_GOODBYES = ["bad_hello", "bad_version", "bad_password", "replaced"];
const PASSING = [
  "disconnected",
  "try_again",
  "rate_limited",
  "not_joined",
  "not_started",
  "match_over",
];

export class Refusal extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
    this.isPassing = PASSING.includes(code);
  }
}

export class Connection {
  name = "";
  password = "";
  isOpen = false;
  #socket = null;
  #waiting = new Map();
  #ref = 0;
  #failures = 0;
  #retry = 0;
  #silentMs = 0;
  #timeoutMs = GREETING_MS;

  /** `listener` has `opened()`, `heard(message)` and `lost(goodbye, willRetry)`. */
  constructor(listener) {
    this.listener = listener;
    // Counting beats, not time, means that a page which was asleep does not blame the server.
    setInterval(
      () => this.#socket && (this.#silentMs += WATCH_MS) > this.#timeoutMs && this.#lose(),
      WATCH_MS,
    );
  }

  /** Connect afresh, with the present name and password. */
  open() {
    this.close();
    const url = new URL("ws", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    const socket = (this.#socket = new WebSocket(url, "wayfield.json"));
    socket.onopen = () =>
      socket.send(
        JSON.stringify({
          type: "hello",
          protocol: PROTOCOL,
          name: this.name,
          password: this.password,
        }),
      );
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = () => this.#lose();
  }

  close() {
    clearTimeout(this.#retry);
    if (this.#socket)
      Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    [this.#socket, this.isOpen, this.#silentMs] = [null, false, 0];
    for (const { reject } of this.#waiting.values()) reject(disconnected());
    this.#waiting.clear();
  }

  send(message) {
    if (this.isOpen) this.#socket.send(JSON.stringify(message));
  }

  /** The reply to a request. It rejects with a `Refusal`. */
  ask(request) {
    if (!this.isOpen) return Promise.reject(disconnected());
    const ref = ++this.#ref;
    this.send({ ...request, ref });
    return new Promise((resolve, reject) => this.#waiting.set(ref, { resolve, reject }));
  }

  #receive(message) {
    this.#silentMs = 0;
    const waiter = this.#waiting.get(message.ref);
    this.#waiting.delete(message.ref);
    if (waiter && message.type === "error")
      waiter.reject(new Refusal(message.code, message.message));
    else if (waiter) waiter.resolve(message);
    else if (message.type === "ping") this.send({ type: "pong", nonce: message.nonce });
    else if (message.type === "goodbye") this.#lose(message);
    else if (message.type === "welcome") {
      [this.isOpen, this.#failures, this.#timeoutMs] = [
        true,
        0,
        Math.max(message.timeout_ms, 4 * WATCH_MS),
      ];
      this.listener.opened();
    } else this.listener.heard(message);
  }

  #lose(goodbye = null) {
    this.close();
    const willRetry = !FINAL_GOODBYES.includes(goodbye?.code);
    if (willRetry)
      this.#retry = setTimeout(() => this.open(), RETRY_MS[this.#failures++] ?? RETRY_MS.at(-1));
    this.listener.lost(goodbye, willRetry);
  }
}

const disconnected = () => new Refusal("disconnected", "not connected to the server");
