// A seat in a match, kept across lost connections.

import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

import { Connection, ServerError } from "./connection.js";
import { encodeFrame } from "./frames.js";
import { kindNames } from "./rulesets.js";
import { applyDelta } from "./table.js";
import { View } from "./view.js";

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

/** Takes a seat and says that it is ready. docs/clients.md lists the options. */
export function connect(address, options = {}) {
  return Game.join(address, options);
}

class Game {
  player;
  scenario;
  match;
  token;
  result = null;

  #address;
  #options;
  #connection;
  #seated = false;
  #ended = false;
  #failure = null;

  #kindNames;
  #rows = [];
  #queueRows = [];
  #newestTick = null;
  #unread = [];
  #news = new EventEmitter();
  #lastDone = null;

  #lastSeq = 0;
  #unanswered = new Map();

  static async join(address, options) {
    const game = new Game();
    game.#address = address;
    game.#options = options;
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
        await once(this.#news, "change");
      }
    }
    if (this.#failure) throw this.#failure;
  }

  /** Gives an order. Resolves with its `ack` or `refused`, or with null if none can come. */
  send(order) {
    if (this.#ended) return Promise.resolve(null);
    const frame = encodeFrame({ type: "order", seq: this.#lastSeq + 1, order });
    if (this.#seated) this.#connection.write(frame);
    return new Promise((resolve) => this.#unanswered.set(++this.#lastSeq, { frame, resolve }));
  }

  /** The points that one of your units would walk through. */
  async route(unit, to) {
    return (await this.#connection.request({ type: "route", unit, to })).points;
  }

  /** Gives the seat up, so that nobody waits for it. Its units stay. */
  async leave() {
    // A refusal means that the match or the connection is gone already.
    if (this.#seated) await this.#connection.request({ type: "leave" }).catch(() => {});
    this.close();
  }

  /** Disconnects, and keeps the seat for its token. */
  close() {
    this.#unread = [];
    this.#end();
  }

  async #takeSeat(match, token) {
    const { seat, matchPassword: password } = this.#options;
    const claim = token ? { token } : { seat, password };
    this.#connection = new Connection(this.#address, this.#options, (message) => {
      this.#handle(message);
    });
    try {
      await this.#connection.request({ type: "join", match, ...claim });
    } catch (error) {
      this.#connection.close();
      throw this.result ? new ServerError("match_over", "the match is over") : error;
    }
  }

  async #keepSeat(patienceMs) {
    try {
      while (!this.#ended) {
        const cause = await this.#connection.closed;
        this.#seated = false;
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

  #handle(message) {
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
    this.#kindNames = kindNames(scenario);
    this.#lastSeq = Math.max(this.#lastSeq, last_seq);
    this.#seated = true;

    this.#connection.send({ type: "ready" });
    for (const { frame } of this.#unanswered.values()) this.#connection.write(frame);
    if (this.#lastDone !== null) this.#sayDone(this.#lastDone);
  }

  #addView(message) {
    this.#rows = applyDelta(this.#rows, message.entities);
    if (message.entities.keyframe) this.#queueRows = [];
    if (message.queues) this.#queueRows = applyDelta(this.#queueRows, message.queues);
    // The keyframe after a rejoin may repeat a tick, which the bot must not play twice.
    if (message.tick === this.#newestTick) return;
    this.#newestTick = message.tick;

    const view = new View(message, this.#rows, this.#kindNames, this.#queueRows);
    if (this.#unread.length >= UNREAD_VIEWS_MAX) {
      view.events = [...this.#unread.splice(0), view].flatMap(({ events }) => events);
    }
    this.#unread.push(view);
    this.#news.emit("change");
  }

  #sayDone(tick) {
    this.#lastDone = tick;
    if (this.#seated && this.match.mode === "step") this.#connection.send({ type: "done", tick });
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
    this.#news.emit("change");
  }

  #dropUnanswered() {
    for (const { resolve } of this.#unanswered.values()) resolve(null);
    this.#unanswered.clear();
  }
}
