// The match that this page plays in or watches: its views, our orders and how it stands.

import { TICKS_PER_SECOND } from "../client.js";
import { choose } from "../dialogs.js";
import { el } from "../dom.js";
import { setAddress } from "../shell.js";
import { Viewer } from "../viewer.js";
import { number, sentence, spaced, titled, verdict } from "../words.js";
import { World } from "../world.js";
import { AdminBar } from "./admin-bar.js";
import { seatList } from "./match-card.js";
import { forgetSeat, remember, rememberSeat } from "./seats.js";
import { sleep } from "./server.js";
import { computerOffer, invitations } from "./waiting.js";

const TICK_MS = 1000 / TICKS_PER_SECOND;
const GLIDE = 1.25; // of a tick, so that a view which is a little late finds units still moving
const RESIGN_MS = 3000; // the longest wait for a resignation, which needs a tick
const [RESIGN_AND_LEAVE, KEEP_SEAT] = ["Resign and leave", "Keep my seat"];

export class Match {
  #about = null; // the server's TCP port and the replay's key
  #viewAt = 0;
  #isOut = false;
  #isOver = false;
  #resign = el("button", { onclick: () => this.#confirmResigning(), hidden: true }, "Resign");

  constructor(shell, server, game, matchPassword) {
    Object.assign(this, { shell, server, game, matchPassword });
    const { match, scenario, player } = game;
    const world = (this.world = new World(scenario, [], player));
    const viewer = (this.viewer = new Viewer(shell, world, {
      inspect: (query) => this.#inspect(query),
      advance: () => this.#glide(),
    }));
    if (player !== null) {
      viewer.commander = new world.ruleset.Commander(viewer, this);
      viewer.chat.open(viewer.keys, (order) => this.order(order));
    }
    const adminToken = server.adminTokenFor(match.id);
    this.adminBar = adminToken ? new AdminBar(viewer, game, adminToken) : null;
    shell.title = match.name || scenario.name || match.map;
    shell.tools.append(
      this.#resign,
      el("button", { onclick: () => this.#confirmLeaving() }, "Leave"),
    );
    viewer.start({ footer: this.adminBar?.node });
  }

  async play() {
    const { game } = this;
    let fault = null;
    game.on("joined", () => this.#settleIn());
    game.on("status", () => this.#showStatus());
    game.on("connection_lost", (cause) => this.#showLoss(cause));
    this.#settleIn();
    try {
      for await (const view of game) {
        this.#see(view);
        // A person plays a stepped match at the usual pace, and within its deadline.
        const { mode, speed, deadline_ms: deadlineMs } = game.match;
        if (mode === "step" && game.player !== null)
          await sleep(Math.min(TICK_MS / speed, deadlineMs / 2));
      }
    } catch (error) {
      if (!error.code) throw error;
      fault = error;
    }
    if (game.result) this.#showEnd(fault);
    else if (fault) this.#showFault(fault);
  }

  /** Resolves with whether the game took it. */
  async order(order) {
    const answer = await this.game.send(order);
    if (answer?.type === "refused")
      this.shell.toast(`Refused: ${answer.message ?? spaced(answer.reason)}.`);
    return answer?.type === "ack";
  }

  /** After each `joined`: the first, or one that follows a lost connection. */
  async #settleIn() {
    const { game, world, viewer } = this;
    if (game.player !== null) rememberSeat(game);
    if (game.player !== world.player) location.reload(); // a lobby gave our seat to another
    viewer.inspector.absence = null;
    this.#showStatus();
    this.#about = await game.request({ type: "about" }).catch(() => this.#about);
    if (this.#replay) remember(game.match.id, { replay: this.#replay });
    game.ready();
    if (game.match.state === "lobby") this.#showStatus();
  }

  get #replay() {
    return this.#about?.replay_key ? `replays?key=${this.#about.replay_key}` : null;
  }

  get #isContending() {
    const { player, match } = this.game;
    return player !== null && match.state !== "lobby" && !this.#isOut && !this.#isOver;
  }

  async #inspect(query) {
    return (await this.game.request(query)).answer;
  }

  #glide() {
    const tickMs = (GLIDE * TICK_MS) / this.game.match.speed;
    this.world.blend = Math.min((performance.now() - this.#viewAt) / tickMs, 1);
  }

  #see(view) {
    const { world } = this;
    const isFirst = world.tick === null;
    this.#glide();
    world.apply(view);
    this.#viewAt = performance.now();
    if (isFirst) this.#arrive();
    this.viewer.chat.add(view.events);
    for (const event of view.events) this.#announce(event);
  }

  async #arrive() {
    const { world, viewer } = this;
    const home = [...world.entities.values()].find(({ isOurs }) => isOurs);
    if (home && world.ruleset.isLarge) viewer.lookAt(home.id);
    // This first query also makes the server begin to keep the history that `why` tells.
    const answer = await this.#inspect({ type: "inspect", layers: ["shapes"] }).catch(() => null);
    if (answer?.shapes) world.useShapes(answer.shapes);
  }

  #announce({ type, player, order, reason, name }) {
    const { shell, world } = this;
    if (type === "defeated") shell.toast(`${world.nameOf(player)} is defeated.`);
    if (player !== world.player) return;
    if (type === "defeated") this.#isOut = this.#resign.hidden = true;
    if (type === "researched") shell.toast(`${titled(name)} is researched.`);
    if (type === "no_depot") shell.toast(`A worker has nowhere to deliver its ${spaced(reason)}.`);
    if (type === "order_failed" && reason !== "cancelled")
      shell.toast(`${titled(order ?? "order")} failed: ${spaced(reason ?? "no reason")}.`);
  }

  #showStatus() {
    const { shell, world, game } = this;
    const { state, seats } = game.match;
    if (this.#isOver) return;
    world.names = seats.map(({ name, state }, player) =>
      ["away", "gone"].includes(state) ? `${name || `Player ${player}`} (${state})` : name,
    );
    this.viewer.refresh();
    this.adminBar?.update(game.match);
    this.#resign.hidden = !this.#isContending;
    if (state === "lobby") {
      shell.state("In the lobby", "waiting");
      shell.banner(
        "Waiting for players",
        seatList(seats),
        this.#computerOffer(),
        ...this.#invitations(),
      );
    } else if (state === "starting") {
      shell.state("Starting", "waiting");
      shell.banner(
        "Starting…",
        "A server's first match compiles the rules, which can take a minute.",
      );
    } else {
      if (state === "paused") shell.state("Paused", "waiting");
      else shell.state(game.player === null ? "Watching" : "Playing", "good");
      shell.clearBanner();
    }
  }

  /** An admin fills a seat here. Someone alone in the open match is given a match of their own. */
  #computerOffer() {
    const { game, server, shell } = this;
    const { id, open, seats } = game.match;
    const free = seats.filter(({ state }) => state === "free").length;
    const adminToken = server.adminTokenFor(id);
    const refused = ({ text }) => shell.toast(sentence(text));
    if (free && adminToken)
      return computerOffer("Add a computer", (level) =>
        game.admin(adminToken).addComputer(level).catch(refused),
      );
    if (free && open && game.player !== null && free === seats.length - 1)
      return computerOffer("Play the computer instead", (level) =>
        this.#playComputers(Array(free).fill({ level })).catch(refused),
      );
    return null;
  }

  async #playComputers(computers) {
    const created = await this.game.request({
      type: "create",
      players: computers.length + 1,
      computers,
    });
    remember(created.match.id, { adminToken: created.admin_token });
    location.hash = `play=${created.match.id}`;
  }

  #invitations() {
    const { game, server, matchPassword } = this;
    const tcpPort = this.#about?.tcp_port;
    return tcpPort
      ? invitations({ match: game.match.id, tcpPort, password: server.password, matchPassword })
      : [];
  }

  #showLoss({ text }) {
    this.viewer.inspector.absence = "Disconnected.";
    this.shell.state("Reconnecting", "bad");
    this.shell.banner("Disconnected", `${sentence(text)} Trying again…`);
  }

  #showFault({ code, text }) {
    const isGone = ["no_such_match", "bad_token", "already_started", "no_free_seat"].includes(code);
    const again = el("button", { onclick: () => location.reload() }, "Connect again");
    this.#stop("Disconnected.");
    this.shell.state("Disconnected", "bad");
    this.shell.banner(
      isGone ? "The match is gone" : "Disconnected",
      sentence(text),
      el("div.row", {}, !isGone && again, this.#lobbyButton()),
    );
  }

  #showEnd(fault) {
    const { shell, world, game } = this;
    const { tick, reason, winners } = game.result;
    const ours = winners.includes(game.player) ? "Victory" : "Defeat";
    const heading =
      reason === "decided" && winners.length && game.player !== null ? ours : "Match over";
    world.names = game.match.seats.map(({ name }) => name);
    const cause = verdict(world, reason, winners) ?? sentence(fault?.text ?? spaced(reason));
    const text = `${cause} The last tick was ${number(tick)}.`;
    const replay = (name) =>
      this.#replay && world.view && el(name, { href: this.#replay }, "Open the replay");
    const look = el("button", { onclick: () => shell.clearBanner() }, "Look around");
    this.#stop("The match is over. Its replay has every explanation and overlay.");
    shell.state("Match over", "plain");
    shell.label(el("b", {}, heading), el("bdi", {}, text), replay("a"));
    shell.banner(heading, text, el("div.row", {}, look, replay("a.button"), this.#lobbyButton()));
  }

  #stop(note) {
    this.#isOver = this.#resign.hidden = true;
    this.viewer.inspector.absence = note;
    this.adminBar?.node.remove();
  }

  #lobbyButton() {
    return el("button.primary", { onclick: () => this.#goToLobby() }, "Back to the lobby");
  }

  async #confirmResigning() {
    if (await choose("Resign?", "You lose the match, and may stay to see its end.", ["Resign"]))
      this.order({ type: "resign" });
  }

  async #confirmLeaving() {
    const { game } = this;
    if (this.#isContending) {
      const text = "If you keep your seat, the match goes on and you can rejoin it from the lobby.";
      const choice = await choose("Leave the match?", text, [RESIGN_AND_LEAVE, KEEP_SEAT]);
      if (choice === null) return;
      if (choice === KEEP_SEAT) return this.#goToLobby();
      await Promise.race([game.send({ type: "resign" }), sleep(RESIGN_MS)]);
    }
    await Promise.race([game.leave(), sleep(RESIGN_MS)]);
    forgetSeat(game.match.id, game.player);
    return this.#goToLobby();
  }

  /** The lobby is this page afresh, which only a running server can give. */
  async #goToLobby() {
    this.game.close();
    setAddress({});
    const response = await fetch("healthz").catch(() => null);
    if (response?.ok) return location.reload();
    const text = "Its replay opens with `wayfield replay view`.";
    return this.shell.banner("The server has stopped", text, this.#lobbyButton());
  }
}
