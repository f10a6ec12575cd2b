// The list of matches, and the form that makes one.

import { LIMITS } from "../client.js";
import { el, field } from "../dom.js";
import { sentence } from "../words.js";
import { CreateForm } from "./create-form.js";
import { MatchCard } from "./match-card.js";
import { remember } from "./seats.js";
import { sleep } from "./server.js";

const REFRESH_MS = 1000;

export class Lobby {
  #list = el("ul.matches");
  #cards = new Map(); // by id. A card lasts as long as its match, and so does what is typed in it
  #form = new CreateForm((map, terms) => this.#alone(() => this.#create(map, terms)));
  #invited = null;
  #isShown = false;
  #isBusy = false;

  /** `enter` is given `connect`'s options, and resolves with whether it got in. */
  constructor(shell, server, enter) {
    Object.assign(this, { shell, server, enter });
    const name = el("input", {
      maxLength: LIMITS.NAME_MAX,
      placeholder: "Optional",
      value: server.name,
    });
    name.oninput = () => (server.name = name.value);
    const token = el("input", {
      type: "password",
      maxLength: LIMITS.SECRET_MAX,
      autocomplete: "off",
      value: server.adminToken,
    });
    token.oninput = () => (server.adminToken = token.value);
    this.node = el(
      "div.lobby",
      {},
      el("header", {}, el("h1", {}, "Matches"), field("Your name", name)),
      this.#list,
      el("h1", {}, "New match"),
      this.#form.node,
      el("details", {}, el("summary", {}, "For this server's admin"), field("Admin token", token)),
    );
  }

  /** The match that a link invites to comes first. */
  async show(invited) {
    [this.#invited, this.#isShown] = [invited, true];
    this.shell.show(this.node);
    while (this.#isShown) {
      const connection = await this.server.lobby();
      const listing = await connection.request({ type: "list" }).catch(() => null);
      if (listing) this.#refresh(listing);
      await sleep(REFRESH_MS);
    }
  }

  hide() {
    this.#isShown = false;
    this.server.closeLobby();
  }

  /** One request at a time, however often a button is pressed and however slow the answer is. */
  async #alone(work) {
    if (this.#isBusy) return;
    this.node.ariaBusy = this.#isBusy = true;
    try {
      await work();
    } finally {
      this.node.ariaBusy = this.#isBusy = false;
    }
  }

  async #create(map, terms) {
    const connection = await this.server.lobby();
    const admin = await connection
      .create(map, { ...terms, admin_token: this.server.adminToken })
      .catch(({ text }) => this.shell.toast(sentence(text)));
    if (!admin) return;
    remember(admin.id, { adminToken: admin.adminToken });
    const listed = (await connection.matches().catch(() => [])).find(({ id }) => id === admin.id);
    const spectate = listed?.seats.every(({ computer }) => computer);
    await this.enter({ match: admin.id, matchPassword: terms.password, spectate });
  }

  #refresh({ matches, maps }) {
    this.#form.offer(maps);
    for (const [id, card] of this.#cards) {
      if (matches.some((match) => match.id === id)) continue;
      card.node.remove();
      this.#cards.delete(id);
    }
    for (const match of matches) {
      const isNew = !this.#cards.has(match.id);
      if (isNew) this.#add(match);
      const card = this.#cards.get(match.id);
      card.update(match, Boolean(this.server.adminTokenFor(match.id)));
      if (isNew && match.id === this.#invited) card.highlight();
    }
  }

  /** A new card goes last, so that none moves from under the mouse. */
  #add(match) {
    const card = new MatchCard(match, (options) => this.#alone(() => this.enter(options)));
    this.#cards.set(match.id, card);
    this.#list[match.id === this.#invited ? "prepend" : "append"](card.node);
  }
}
