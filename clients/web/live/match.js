// The match that this page plays in or watches: its views, our orders and how it stands.

import { TICKS_PER_SECOND } from "../codes.js";
import { el } from "../dom.js";
import { Viewer } from "../viewer.js";
import { number, spaced, titled } from "../words.js";
import { World } from "../world.js";
import { seatList } from "./lobby.js";

const TICK_MS = 1000 / TICKS_PER_SECOND;
const GLIDE = 1.25; // of a tick, so that a view which is a little late finds units still moving
const ENDINGS = {
  tick_limit: "Time ran out.",
  ended: "An admin ended it.",
  abandoned: "Every player left.",
};

export class Match {
  hasStarted = false;
  isOver = false;
  #unanswered = new Map();
  #seq = 0;
  #viewAt = 0;
  #doneTimer = 0;

  constructor(shell, connection, { match, scenario, player }, { leave, ended }) {
    Object.assign(this, { shell, connection, leave, ended, info: match });
    const world = (this.world = new World(
      scenario,
      match.seats.map((seat) => seat.team),
      [],
      player,
    ));
    const viewer = (this.viewer = new Viewer(shell, world, {
      inspect: (query) => this.#inspect(query),
      advance: () => this.#glide(),
    }));
    if (player !== null) viewer.commander = new world.ruleset.Commander(viewer, this);
    shell.title = match.name || match.map;
    shell.tools.append(el("button", { onclick: () => this.#confirmLeaving() }, "Leave"));
    viewer.start();
  }

  /** Carry on from a `joined`, the first or a later one. */
  resume({ match, player, last_seq: lastSeq }) {
    this.#seq = Math.max(this.#seq, lastSeq);
    if (player !== null) this.connection.send({ type: "ready" });
    for (const [seq, order] of this.#unanswered)
      this.connection.send({ type: "order", seq, order });
    this.#showStatus(match);
  }

  order(order) {
    if (this.isOver) return;
    this.#unanswered.set(++this.#seq, order);
    this.connection.send({ type: "order", seq: this.#seq, order });
  }

  hear(message) {
    if (message.type === "view") this.#see(message);
    else if (message.type === "status") this.#showStatus(message.match);
    else if (message.type === "over") this.#showEnd(message);
    else if (message.type === "refused")
      this.shell.toast(`Refused: ${message.message ?? spaced(message.reason)}.`);
    if (message.seq) this.#unanswered.delete(message.seq);
  }

  stop(heading, text) {
    this.isOver = true;
    this.shell.state("Match over", "plain");
    const buttons = [
      el("button", { onclick: () => this.shell.clearBanner() }, "Look around"),
      el("button.primary", { onclick: this.leave }, "Back to the lobby"),
    ];
    this.shell.banner(heading, text, el("div.row", {}, buttons));
  }

  async #inspect(query) {
    if (this.isOver)
      throw new Error("The match is over. Its replay has every explanation and overlay.");
    return (await this.connection.ask(query)).answer;
  }

  #glide() {
    this.world.blend = Math.min(
      (performance.now() - this.#viewAt) / ((GLIDE * TICK_MS) / this.info.speed),
      1,
    );
  }

  #see(view) {
    const { world } = this;
    const isFirst = world.tick === null;
    this.#glide();
    world.apply(view);
    this.#viewAt = performance.now();
    if (isFirst) this.#arrive();
    if (view.entities.keyframe) this.#askForShapes();
    for (const event of view.events ?? []) this.#announce(event);
    if (this.info.mode === "step" && world.player !== null) {
      clearTimeout(this.#doneTimer); // a person plays a stepped match at the usual pace
      this.#doneTimer = setTimeout(
        () => this.connection.send({ type: "done", tick: view.tick }),
        TICK_MS,
      );
    }
  }

  #arrive() {
    const { world } = this;
    const home = world.table.owner.indexOf(world.player);
    if (home >= 0 && world.ruleset.isLarge) this.viewer.lookAt(world.table.id[home]);
  }

  /** This first query also makes the server begin to keep the history that `why` tells. */
  async #askForShapes() {
    const answer = await this.#inspect({ type: "inspect", layers: ["shapes"] }).catch(() => null);
    if (answer?.shapes) this.world.useShapes(answer.shapes);
  }

  #announce({ type, player, order, reason }) {
    if (type === "defeated") this.shell.toast(`${this.world.nameOf(player)} is defeated.`);
    if (player !== this.world.player) return;
    if (type === "order_failed")
      this.shell.toast(`${titled(order ?? "order")} failed: ${spaced(reason ?? "no reason")}.`);
    if (type === "no_depot") this.shell.toast(`A worker has nowhere to deliver its ${reason}.`);
  }

  #showStatus(match) {
    const { shell, world } = this;
    this.info = match;
    this.hasStarted = match.state !== "lobby";
    world.names = match.seats.map(({ name, state }, player) =>
      ["away", "gone"].includes(state) ? `${name || `Player ${player}`} (${state})` : name,
    );
    world.revision++;
    if (match.state === "lobby") {
      shell.state("In the lobby", "waiting");
      const bot = el("code", {}, `wayfield bot HOST:PORT --match ${match.id}`);
      shell.banner(
        "Waiting for players",
        seatList(match.seats),
        "To seat a bot, give it the server's TCP address:",
        bot,
      );
    } else if (match.state === "starting") {
      shell.state("Starting", "waiting");
      shell.banner(
        "Starting…",
        "A server's first match compiles the rules, which can take a minute.",
      );
    } else {
      const [text, tone] =
        match.state === "paused"
          ? ["Paused", "waiting"]
          : [world.player === null ? "Watching" : "Playing", "good"];
      shell.state(text, tone);
      shell.clearBanner();
    }
  }

  #showEnd({ tick, reason, winners = [], message }) {
    const { world } = this;
    const verdict = winners.length
      ? `Won by ${winners.map(world.nameOf).join(", ")}.`
      : "It is a draw.";
    const cause =
      reason === "decided" ? verdict : (ENDINGS[reason] ?? `${titled(message ?? reason)}.`);
    const ours = winners.includes(world.player) ? "Victory" : "Defeat";
    this.stop(
      winners.length && world.player !== null ? ours : "Match over",
      `${cause} The last tick was ${number(tick)}.`,
    );
    this.ended();
  }

  #confirmLeaving() {
    const losesSeat = this.world.player !== null && this.hasStarted && !this.isOver;
    if (!losesSeat || confirm("Give up your seat for good?")) this.leave();
  }
}
