// The page of a replay. Its address holds the tick and unit on show.

import { el } from "../dom.js";
import { changeWatcher } from "../screen.js";
import { Shell, address, setAddress } from "../shell.js";
import { Viewer } from "../viewer.js";
import { number, sentence, verdict } from "../words.js";
import { World } from "../world.js";
import { Findings } from "./findings.js";
import { Playback } from "./playback.js";
import { Source } from "./source.js";
import { Timeline } from "./timeline.js";

const ADDRESS_MS = 400; // browsers limit how often a page may change its address
const WATCH_MS = 1000;
const CLOSE_SCALE = 0.7;
const ID_MAX = 2 ** 32 - 1;

class ReplayPage {
  #sought = 0; // the unit to look at, once its tick has come
  #fault = null; // why the replay cannot be reached or read
  #clockChanged = changeWatcher();
  #stateChanged = changeWatcher();
  #placeChanged = changeWatcher();
  #addressAt = 0;
  #hash = ""; // as last read or written

  constructor(shell, source, replay) {
    const world = new World(replay.scenario, replay.names, null);
    const viewer = new Viewer(shell, world, {
      inspect: (query) => source.get("/inspect", query),
      advance: (now, elapsed) => this.#advance(now, elapsed),
    });
    const playback = new Playback(world, source, replay);
    Object.assign(this, { shell, source, world, viewer, playback });
    this.timeline = new Timeline(playback, viewer.keys);
    this.findings = new Findings(viewer.keys, ({ tick, entity }) => this.#jump(tick, entity));
    viewer.details.goToTick = (tick) => this.#jump(tick, viewer.focus[0]);
    viewer.start({ panel: this.findings.node, footer: this.timeline.node });

    this.#label(replay);
    addEventListener("hashchange", () => this.#readAddress());
    this.#readAddress();
    this.#load();
    this.#watch();
  }

  #label({ file, truncated, end, last_tick: last, same_rules: sameRules }) {
    const { shell, world } = this;
    shell.title = file;
    if (location.search) shell.tools.append(el("a.button", { href: "./" }, "Lobby"));
    if (truncated)
      shell.label(el("b", {}, "Cut short"), `It plays to its last whole tick, ${number(last)}.`);
    const result =
      end && verdict(world, end.outcome ? "decided" : end.reason, end.outcome?.winners);
    if (result) shell.label(el("b", {}, "Finished"), el("bdi", {}, result));
    if (!sameRules) shell.label(el("b", {}, "Other rules"), "It has no waypoints or flow arrows.");
  }

  /** What takes a pass over all of the file. */
  async #load() {
    const { source, viewer, world, findings } = this;
    try {
      const query = { type: "inspect", layers: ["shapes"], tick: this.playback.first };
      const { shapes } = await source.get("/inspect", query);
      if (shapes) world.useShapes(shapes);
      const found = await source.get("/findings");
      findings.show(found);
      this.timeline.mark(found, (finding) => findings.visit(finding));
      viewer.chat.add(await source.get("/chat"));
      viewer.refresh();
    } catch (error) {
      if (!error.code) throw error;
      if (error.code === "connection_lost") setTimeout(() => this.#load(), WATCH_MS);
      else findings.fail(error);
    }
  }

  /** Notice the server stop or come back, and start over if the file is recorded again. */
  async #watch() {
    try {
      if (await this.source.isStale()) {
        this.#writeAddress();
        return location.reload();
      }
      this.#fault = null;
    } catch (error) {
      if (error.message !== this.#fault?.message) this.#fault = error;
    }
    return setTimeout(() => this.#watch(), WATCH_MS);
  }

  #readAddress() {
    const whole = (name) => Math.trunc(Number(address().get(name))) || 0;
    const [tick, unit] = [whole("tick"), whole("unit")];
    this.#hash = location.hash;
    this.#visit(tick, unit > 0 && unit <= ID_MAX ? unit : 0);
    this.findings.point(tick, unit);
  }

  #writeAddress(options) {
    const [unit] = this.viewer.selection.ids;
    setAddress({ tick: this.playback.tick, ...(unit && { unit }) }, options);
    this.#hash = location.hash;
  }

  /** A visit that the browser's Back undoes. */
  #jump(tick, unit) {
    this.#writeAddress();
    this.#visit(tick, unit);
    this.#writeAddress({ isNewEntry: true });
  }

  #visit(tick, unit) {
    this.playback.pauseAt(tick);
    this.viewer.selection.set([unit]);
    this.#sought = unit;
  }

  #advance(now, elapsed) {
    const { playback, viewer } = this;
    playback.advance(elapsed);
    const { tick, speed, isPlaying, isLoading } = playback;
    const fault = this.#fault ?? (isLoading ? playback.fault : null);
    if (this.#clockChanged(tick, isPlaying, speed)) this.timeline.update();
    if (this.#stateChanged(isPlaying, isLoading, fault)) this.#showState(fault);
    // Back changes the address a moment before `hashchange` says so, and must not be written over.
    const mayWrite = now >= this.#addressAt && location.hash === this.#hash;
    if (mayWrite && this.#placeChanged(tick, viewer.selection.ids[0])) {
      this.#writeAddress();
      this.#addressAt = now + ADDRESS_MS;
    }
    if (isLoading) return;
    if (this.#sought) viewer.lookAt(this.#sought, CLOSE_SCALE);
    this.#sought = 0;
  }

  #showState(fault) {
    const { shell, playback, viewer } = this;
    viewer.inspector.absence = fault && sentence(fault.text);
    if (fault) return showFault(shell, fault);
    shell.clearBanner();
    if (playback.isLoading) return shell.state("Loading", "waiting");
    return playback.isPlaying ? shell.state("Playing", "good") : shell.state("Paused", "plain");
  }
}

function showFault(shell, { code, text }) {
  const heading = code === "connection_lost" ? "Disconnected" : "Cannot read the replay";
  shell.state(heading, "bad");
  shell.banner(heading, sentence(text));
}

function open(shell, source) {
  source.open().then(
    (replay) => new ReplayPage(shell, source, replay),
    (error) => {
      showFault(shell, error);
      setTimeout(() => open(shell, source), WATCH_MS);
    },
  );
}

const shell = new Shell();
shell.state("Loading", "waiting");
open(shell, new Source());
