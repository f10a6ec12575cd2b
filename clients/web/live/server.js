// The server that this page came from, and what is needed to get into it.

import { connect, lobby } from "../client.js";
import { askForPassword } from "../dialogs.js";
import { sentence } from "../words.js";
import { recordOf } from "./seats.js";

const RETRY_MS = 1000;
const ADDRESS = new URL("ws", location.href);

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Server {
  #lobby = null;

  constructor(shell) {
    this.shell = shell;
  }

  get name() {
    return localStorage.getItem("name") ?? "";
  }

  set name(text) {
    localStorage.setItem("name", text.trim().toWellFormed());
  }

  get password() {
    return sessionStorage.getItem("server password") ?? "";
  }

  /** The one for every match, if the operator has typed it. */
  get adminToken() {
    return sessionStorage.getItem("admin token") ?? "";
  }

  set adminToken(text) {
    sessionStorage.setItem("admin token", text.trim());
  }

  adminTokenFor = (match) => recordOf(match).adminToken ?? this.adminToken;

  /** A connection with no seat. It waits for a server that is away, and asks for its password. */
  lobby() {
    this.#lobby ??= this.#reach();
    return this.#lobby;
  }

  async closeLobby() {
    (await this.#lobby)?.close();
  }

  connect(options) {
    const { name, password } = this;
    return connect(ADDRESS, { name, password, ready: false, reconnectMs: Infinity, ...options });
  }

  async #reach() {
    const { shell } = this;
    for (;;) {
      try {
        const connection = await lobby(ADDRESS, { password: this.password });
        connection.closed.then(() => (this.#lobby = null));
        shell.clearBanner();
        shell.state("Connected", "good");
        return connection;
      } catch ({ code, text }) {
        await (code === "bad_password" ? this.#askForPassword() : this.#waitAfter(text));
      }
    }
  }

  async #askForPassword() {
    const text = this.password ? "That password is wrong." : "This server needs its password.";
    this.shell.clearBanner();
    sessionStorage.setItem(
      "server password",
      (await askForPassword("Server password", text)) ?? "",
    );
  }

  #waitAfter(cause) {
    this.shell.state("Reconnecting", "bad");
    this.shell.banner("Disconnected", `${sentence(cause)} Trying again…`);
    return sleep(RETRY_MS);
  }
}
