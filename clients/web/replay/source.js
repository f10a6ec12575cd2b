// Requests for a replay, to `wayfield replay view` or to the server that played the match.

import { ServerError } from "../client.js";

const STALE = 409;

export class Source {
  #fields = new URLSearchParams(location.search); // a server's page has a key

  /** The replay's description. Later requests are for this version of its file. */
  async open() {
    const replay = await this.get("");
    this.#fields.set("version", replay.version);
    return replay;
  }

  /** Whether the file has been recorded again. */
  async isStale() {
    return (await this.get("/version")) !== this.#fields.get("version");
  }

  /** The JSON at a path. It rejects with a `ServerError`. */
  async get(path, query = null) {
    const options = query ? { method: "POST", body: JSON.stringify(query) } : { cache: "no-store" };
    let response, text;
    try {
      response = await fetch(`replay${path}?${this.#fields}`, options);
      text = await response.text();
    } catch {
      throw new ServerError(
        "connection_lost",
        "the program that serves this replay is not answering",
      );
    }
    if (response.ok) return JSON.parse(text);
    throw new ServerError(response.status === STALE ? "try_again" : "unreadable", text);
  }
}
