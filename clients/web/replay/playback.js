// The replay's clock. It fetches runs of views, each from a keyframe, and applies them to the world.

import { clamp } from "../camera.js";
import { TICKS_PER_SECOND, ViewReader } from "../client.js";
import { RECENT_TICKS } from "../world.js";

const RUNS_KEPT = 6;
const RETRY_MS = 2000;

export class Playback {
  isPlaying = false;
  speed = 1;
  fault = null; // why the run that is needed cannot be had
  #runs = new Map(); // by first tick, the last used last; null while on its way
  #reader;
  #position; // in ticks; between two, units are on their way to the later

  constructor(world, source, { first_tick: first, last_tick: last, run_ticks: runTicks }) {
    Object.assign(this, { world, source, first, last, runTicks });
    this.#reader = new ViewReader(world.scenario);
    this.#position = first;
  }

  /** The tick on show, or on its way. */
  get tick() {
    return Math.ceil(this.#position);
  }

  get isLoading() {
    return this.world.tick !== this.tick;
  }

  seek(tick) {
    this.#position = clamp(Math.round(tick), this.first, this.last);
  }

  pauseAt(tick) {
    this.isPlaying = false;
    this.seek(tick);
  }

  toggle() {
    if (this.isPlaying) return this.pauseAt(this.tick);
    this.isPlaying = true;
    return this.seek(this.tick === this.last ? this.first : this.tick);
  }

  advance(elapsedMs) {
    if (this.isPlaying && !this.isLoading) {
      this.#position = Math.min(
        this.#position + (elapsedMs * TICKS_PER_SECOND * this.speed) / 1000,
        this.last,
      );
      this.isPlaying = this.#position < this.last;
    }
    const { world, tick } = this;
    // A run ends on the next one's first tick, and is the one to reach it by.
    const start =
      this.first + Math.floor(Math.max(tick - this.first - 1, 0) / this.runTicks) * this.runTicks;
    const views = this.#run(start);
    if (!views) return;
    if (this.isPlaying && start + this.runTicks < this.last) this.#run(start + this.runTicks);
    const canGoOn = world.tick !== null && world.tick >= start && world.tick <= tick;
    world.blend = 1;
    for (let next = canGoOn ? world.tick + 1 : start; next <= tick; next++) {
      const view = this.#reader.read(views[next - start]);
      if (next > tick - RECENT_TICKS) world.apply(view); // earlier ones leave nothing to draw
    }
    world.blend = 1 - (tick - this.#position);
  }

  #run(start) {
    const views = this.#runs.get(start);
    const isBusy = [...this.#runs.values()].filter((each) => !each).length > 1;
    if (views === undefined && !isBusy) this.#load(start);
    if (views) this.#runs.delete(start) && this.#runs.set(start, views);
    return views;
  }

  async #load(start) {
    this.#runs.set(start, null);
    try {
      this.#runs.set(start, await this.source.get(`/views/${start}`));
      this.fault = null;
    } catch (error) {
      this.fault = error;
      setTimeout(() => this.#runs.delete(start), RETRY_MS);
    }
    const others = [...this.#runs].filter(([first, views]) => views && first !== start);
    for (const [first] of others.slice(0, -RUNS_KEPT)) this.#runs.delete(first);
  }
}
