// The page of `wayfield replay view`. Its address holds the tick and unit on show.

import { changeWatcher } from "../screen.js";
import { Shell, address, setAddress } from "../shell.js";
import { Viewer } from "../viewer.js";
import { World } from "../world.js";
import { Findings } from "./findings.js";
import { Playback } from "./playback.js";
import { fetched } from "./source.js";
import { Timeline } from "./timeline.js";

const ADDRESS_MS = 400; // browsers limit how often a page may change its address
const CLOSE_SCALE = 0.7;
const ID_MAX = 2 ** 32 - 1;

class ReplayPage {
  #sought = 0; // the unit to look at, once its tick has come
  #askedForShapes = false;
  #clockChanged = changeWatcher();
  #stateChanged = changeWatcher();
  #addressChanged = changeWatcher();
  #addressAt = 0;

  constructor(shell, replay) {
    const world = new World(replay.scenario, replay.teams, replay.names, null);
    const viewer = new Viewer(shell, world, {
      inspect: (query) => fetched("replay/inspect", query),
      advance: (now, elapsed) => this.#advance(now, elapsed),
    });
    const playback = new Playback(world, replay);
    Object.assign(this, { shell, world, viewer, playback });
    this.timeline = new Timeline(playback, viewer.keys);
    this.findings = new Findings(viewer.keys, ({ tick, entity }) => this.#visit(tick, entity));
    viewer.details.goToTick = (tick) => this.#visit(tick, viewer.focus[0]);
    viewer.start({ panel: this.findings.node, footer: this.timeline.node });

    shell.title = replay.file;
    if (replay.truncated) shell.toast("This replay is cut short. It plays to its last whole tick.");
    if (!replay.same_rules)
      shell.toast("Recorded under other rules, so it has no waypoints or flow arrows.");
    addEventListener("hashchange", () => this.#readAddress());
    this.#readAddress();
    this.#diagnose();
  }

  async #diagnose() {
    try {
      const findings = await fetched("replay/findings");
      this.findings.show(findings);
      this.timeline.mark(findings, (finding) => this.findings.visit(finding));
    } catch (error) {
      this.findings.fail(error);
    }
  }

  #readAddress() {
    const whole = (name) => Math.trunc(Number(address().get(name))) || 0;
    this.#visit(whole("tick"), whole("unit") > 0 && whole("unit") <= ID_MAX ? whole("unit") : 0);
  }

  #visit(tick, unit) {
    this.playback.pauseAt(tick);
    this.viewer.selection.set([unit]);
    this.#sought = unit;
    this.#addressAt = 0;
  }

  #advance(now, elapsed) {
    const { playback, viewer } = this;
    playback.advance(elapsed);
    if (this.#clockChanged(playback.tick, playback.isPlaying, playback.speed))
      this.timeline.update();
    if (this.#stateChanged(playback.isPlaying, playback.isLoading, playback.fault))
      this.#showState();
    const [unit] = viewer.selection.ids;
    if (now >= this.#addressAt && this.#addressChanged(playback.tick, unit)) {
      setAddress({ tick: playback.tick, ...(unit && { unit }) });
      this.#addressAt = now + ADDRESS_MS;
    }
    if (playback.isLoading) return;
    if (this.#sought) viewer.lookAt(this.#sought, CLOSE_SCALE);
    this.#sought = 0;
    if (!this.#askedForShapes) this.#askForShapes();
  }

  async #askForShapes() {
    this.#askedForShapes = true;
    const query = { type: "inspect", layers: ["shapes"], tick: this.playback.first };
    const answer = await fetched("replay/inspect", query).catch(() => null);
    if (answer?.shapes) this.world.useShapes(answer.shapes);
  }

  #showState() {
    const { isPlaying, isLoading, fault } = this.playback;
    if (fault && isLoading) return showFault(this.shell, fault);
    this.shell.clearBanner();
    if (isLoading) return this.shell.state("Loading", "waiting");
    return this.shell.state(isPlaying ? "Playing" : "Paused", isPlaying ? "good" : "plain");
  }
}

function showFault(shell, { isPassing, message }) {
  const heading = isPassing ? "Disconnected" : "Cannot read the replay";
  shell.state(heading, "bad");
  shell.banner(heading, message);
}

const shell = new Shell();
shell.state("Loading", "waiting");
fetched("replay").then(
  (replay) => new ReplayPage(shell, replay),
  (error) => showFault(shell, error),
);
