// A seat in a match, or an observer's place, kept across lost connections.

import { Connection, transportTo } from "./connection.js";
import { ServerError } from "./errors.js";
import { Admin } from "./lobby.js";
import { ViewReader } from "./view.js";

const UNREAD_VIEWS_MAX = 50;
const RETRY_MS = 250;
const WORTH_RETRYING = new Set([
  "connection_lost",
  "internal",
  "server_full",
  "shutdown",
  "slow_reader",
  "timeout",
  "try_again",
]);

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Takes a seat and says that it is ready, or observes. docs/clients.md lists the options. */
export function connect(address, options = {}) {
  return Game.join(address, options);
}

export class Game {
  player;
  scenario;
  match;
  token;
  result = null;

  #transport;
  #options;
  #connection;
  #seated = false;
  #isReady = false;
  #ended = false;
  #failure = null;

  #reader;
  #newestTick = null;
  #unread = [];
  #waiting = []; // iterators that have run out of views
  #listeners = new Set();
  #lastDone = null;

  #lastSeq = 0;
  #unanswered = new Map();

  static async join(address, options) {
    const game = new Game();
    game.#transport = await transportTo(address, options);
    game.#options = options;
    game.#isReady = options.ready ?? true;
    await game.#takeSeat(options.match, options.token);
    game.#keepSeat(options.reconnectMs ?? game.#connection.welcome.rejoin_ms);
    return game;
  }

  /** One view a tick, until the match ends. Asking for the next ends the turn in step mode. */
  async *[Symbol.asyncIterator]() {
    while (this.#unread.length || !this.#ended) {
      const view = this.#unread.shift();
      if (view) {
        yield view;
        this.#sayDone(view.tick);
      } else {
        await new Promise((resolve) => this.#waiting.push(resolve));
      }
    }
    if (this.#failure) throw this.#failure;
  }

  /** Agrees to start, after `ready: false`. */
  ready() {
    this.#isReady = true;
    if (this.#seated && this.player !== null) this.#connection.send({ type: "ready" });
  }

  /** Calls `listener` with each message of a type, or at each `connection_lost`, until told to stop. */
  on(type, listener) {
    const entry = { type, listener };
    this.#listeners.add(entry);
    return () => void this.#listeners.delete(entry);
  }

  /** This match's controls, over this connection. */
  admin(adminToken) {
    return new Admin((request) => this.request(request), this.match.id, adminToken);
  }

  /** Any of the protocol's requests. One that a lost connection cuts off is not sent again. */
  request(message) {
    return this.#connection.request(message);
  }

  /** Gives an order. Resolves with its `ack` or `refused`, or with null if none can come. */
  send(order) {
    if (this.#ended) return Promise.resolve(null);
    const frame = this.#transport.encode({ type: "order", seq: this.#lastSeq + 1, order });
    if (this.#seated) this.#connection.write(frame);
    return new Promise((resolve) => this.#unanswered.set(++this.#lastSeq, { frame, resolve }));
  }

  /** The points that one of your units would walk through. */
  async route(unit, to) {
    return (await this.request({ type: "route", unit, to })).points;
  }

  /** Gives the seat up, so that nobody waits for it. Its units stay. */
  async leave() {
    // A refusal means that the match or the connection is gone already.
    if (this.#seated) await this.request({ type: "leave" }).catch(() => {});
    this.close();
  }

  /** Disconnects, and keeps the seat for its token. */
  close() {
    this.#unread = [];
    this.#end();
  }

  async #takeSeat(match, token) {
    this.#connection = new Connection(this.#transport, this.#options, (message) => {
      this.#handle(message);
    });
    try {
      await this.request({ match, ...this.#claim(token) });
    } catch (error) {
      this.#connection.close();
      throw this.result ? new ServerError("match_over", "the match is over") : error;
    }
  }

  #claim(token) {
    const { seat, matchPassword: password, spectate, adminToken } = this.#options;
    if (spectate) return { type: "spectate", password, admin_token: adminToken };
    return token ? { type: "join", token } : { type: "join", seat, password };
  }

  async #keepSeat(patienceMs) {
    try {
      while (!this.#ended) {
        const cause = await this.#connection.closed;
        this.#seated = false;
        if (!this.#ended) this.#tell("connection_lost", cause);
        await this.#rejoin(cause, performance.now() + patienceMs);
      }
    } catch (error) {
      this.#end(error);
    }
  }

  async #rejoin(cause, deadline) {
    let [match, token] = [this.match.id, this.token];
    while (!this.#ended) {
      // A lobby frees the seat of a lost connection, and does not outlive its server.
      const seatFreed = ["bad_token", "no_such_match"].includes(cause.code);
      if (token && seatFreed && this.match.state === "lobby") {
        [match, token] = [this.#options.match, undefined];
      } else if (!WORTH_RETRYING.has(cause.code) || performance.now() >= deadline) {
        throw cause;
      }
      try {
        return await this.#takeSeat(match, token);
      } catch (error) {
        cause = error;
        if (!this.#ended) await sleep(RETRY_MS);
      }
    }
  }

  /** A listener runs later, so that its fault is not taken for the server's. */
  #tell(happened, value) {
    for (const { type, listener } of this.#listeners) {
      if (type === happened) queueMicrotask(() => listener(value));
    }
  }

  #handle(message) {
    this.#tell(message.type, message);
    switch (message.type) {
      case "joined":
        return this.#sitDown(message);
      case "status":
        this.match = message.match;
        return;
      case "view":
        return this.#addView(message);
      case "ack":
      case "refused":
        this.#unanswered.get(message.seq)?.resolve(message);
        this.#unanswered.delete(message.seq);
        return;
      case "over":
        return this.#finish(message);
    }
  }

  #sitDown({ match, scenario, player, token, last_seq }) {
    // Orders given from a seat that was freed are not for this one.
    if (token !== this.token) this.#dropUnanswered();
    Object.assign(this, { match, scenario, player, token });
    this.#reader = new ViewReader(scenario);
    this.#lastSeq = Math.max(this.#lastSeq, last_seq);
    this.#seated = true;

    if (this.#isReady) this.ready();
    for (const { frame } of this.#unanswered.values()) this.#connection.write(frame);
    if (this.#lastDone !== null) this.#sayDone(this.#lastDone);
  }

  #addView(message) {
    const view = this.#reader.read(message);
    // The keyframe after a rejoin may repeat a tick, which the bot must not play twice.
    if (message.tick === this.#newestTick) return;
    this.#newestTick = message.tick;

    if (this.#unread.length >= UNREAD_VIEWS_MAX) {
      view.events = [...this.#unread.splice(0), view].flatMap(({ events }) => events);
    }
    this.#unread.push(view);
    this.#wake();
  }

  #wake() {
    for (const resolve of this.#waiting.splice(0)) resolve();
  }

  #sayDone(tick) {
    this.#lastDone = tick;
    const isAwaited = this.#seated && this.player !== null && this.match.mode === "step";
    if (isAwaited) this.#connection.send({ type: "done", tick });
  }

  #finish({ tick, reason, winners = [], message = "the match failed" }) {
    this.result = { tick, reason, winners };
    this.#end(reason === "failed" ? new ServerError("failed", message) : null);
  }

  #end(failure = null) {
    if (this.#ended) return;
    this.#ended = true;
    this.#failure = failure;
    this.#connection.close();
    this.#dropUnanswered();
    this.#wake();
  }

  #dropUnanswered() {
    for (const { resolve } of this.#unanswered.values()) resolve(null);
    this.#unanswered.clear();
  }
}
