// Listing and creating matches, and an admin's controls.

import { Connection, transportTo } from "./connection.js";

/** One match's controls. Each resolves with the match's tick, once it is done and recorded. */
export class Admin {
  id;
  adminToken;
  #request;

  constructor(request, id, adminToken) {
    this.#request = request;
    this.id = id;
    this.adminToken = adminToken;
  }

  pause() {
    return this.#ask({ type: "control", action: "pause" });
  }

  resume() {
    return this.#ask({ type: "control", action: "resume" });
  }

  step(ticks = 1) {
    return this.#ask({ type: "control", action: "step", ticks });
  }

  setSpeed(speed) {
    return this.#ask({ type: "control", action: "speed", speed });
  }

  end() {
    return this.#ask({ type: "control", action: "end" });
  }

  addComputer(level = "normal") {
    return this.#ask({ type: "control", action: "add_computer", level });
  }

  send(order) {
    return this.#ask({ type: "script", order });
  }

  async #ask(request) {
    return (await this.#request({ ...request, match: this.id, admin_token: this.adminToken })).tick;
  }
}

/** A connection that holds no seat. It does not reconnect. */
export class Lobby {
  #connection;

  constructor(connection) {
    this.#connection = connection;
  }

  get closed() {
    return this.#connection.closed;
  }

  async matches() {
    return (await this.request({ type: "list" })).matches;
  }

  async maps() {
    return (await this.request({ type: "list" })).maps;
  }

  async create(map = "", terms = {}) {
    const created = await this.request({ ...terms, type: "create", map });
    return this.admin(created.match.id, created.admin_token);
  }

  admin(match, adminToken) {
    return new Admin((request) => this.request(request), match, adminToken);
  }

  request(message) {
    return this.#connection.request(message);
  }

  close() {
    this.#connection.close();
  }
}

/** Connects, and resolves once the server has said welcome. */
export async function lobby(address, options = {}) {
  const transport = await transportTo(address, options);
  return new Promise((resolve, reject) => {
    const connection = new Connection(transport, options, ({ type }) => {
      if (type === "welcome") resolve(new Lobby(connection));
    });
    connection.closed.then(reject);
  });
}
