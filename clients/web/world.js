// A match as this page knows it: the scenario, the entities and the players.

import { FACING_STEPS, stockOf } from "./client.js";
import { Entity } from "./entity.js";
import { contains } from "./footprints.js";
import { rulesetOf } from "./rulesets/index.js";
import { named, tablesOf } from "./tables.js";

/** For how long an event is drawn. */
export const RECENT_TICKS = 6;

export class World {
  view = null; // until the first
  revision = 0; // rises with each view
  blend = 1; // how far units are drawn from where they were towards where they are
  entities = new Map(); // by id
  units = []; // whatever moves
  fixtures = []; // everything else; a new array whenever their picture changes
  gone = new Map(); // by id: each `entity` that has left the table, its last `tick`, and if it `died`
  recent = []; // the events of the last few ticks
  stocks = []; // by player, as far as they are known
  #shapes = {};
  #fixtureDigest = null;
  #queues = null;

  /** `player` is null for someone who sees everything. */
  constructor(scenario, names, player) {
    Object.assign(this, { scenario, names, player });
    const ruleset = (this.ruleset = rulesetOf(scenario));
    this.kinds = ruleset.kinds(scenario);
    this.sides = ruleset.sides(scenario);
    this.teams = this.sides.map(({ team }, each) => team ?? -1 - each); // with none, it is alone
    this.tables = tablesOf(scenario);
    this.bounds = ruleset.bounds(scenario);
    this.fogged = player !== null && ruleset.hasFog(scenario);
  }

  get tick() {
    return this.view?.tick ?? null;
  }

  apply(view) {
    if (view.tick <= this.tick) [this.gone, this.recent] = [new Map(), []];
    this.#takeRows(view);
    this.recent = [...this.recent, ...view.events].filter(
      ({ tick }) => tick > view.tick - RECENT_TICKS,
    );
    this.stocks =
      this.player === null ? view.stocks : Object.assign([], { [this.player]: view.resources });
    [this.view, this.#queues] = [view, null];
    this.#sortOut();
  }

  /** Footprints that the map gave to single entities, by id. */
  useShapes(shapes) {
    [this.#shapes, this.#fixtureDigest] = [shapes, null];
    for (const fixture of this.fixtures) fixture.cells = null;
    this.#sortOut();
  }

  /** A player's amount of each resource. */
  stockOf = (player) => stockOf(this.stocks[player], this.tables.resourceNames);
  get = (id) => this.entities.get(id);
  kindNamed = (name) => named(this.kinds, name);
  nameOf = (player) => this.names[player] || `Player ${player}`;

  /** Where an entity is drawn, or null if it is not known. */
  pointOf = (id) => this.get(id)?.point ?? null;

  /** An entity's rows of the queue table, by place. A replay has none. */
  queueOf(id) {
    this.#queues ??= Map.groupBy(this.view.queues(), ({ entity }) => entity);
    return this.#queues.get(id) ?? [];
  }

  /** The id of the unit whose turn it is, or 0. */
  get activeUnit() {
    return this.ruleset.activeUnit(this);
  }

  /** The id of what is at a point, or 0. A unit within `slack` comes before a fixture. */
  entityAt(x, y, slack) {
    let [best, least] = [0, slack];
    for (const unit of this.units) {
      if (unit.isHidden) continue;
      const [dx, dy] = [x - unit.x, y - unit.y];
      const tail = this.ruleset.tailOf(unit);
      const gap = Math.min(Math.hypot(dx, dy), Math.hypot(dx - tail, dy)) - unit.kind.drawnRadius;
      if (gap < least) [best, least] = [unit.id, gap];
    }
    const under = this.fixtures.findLast((each) => contains(each.cells.core, x, y));
    return under && !under.kind.isDeck && least > 0 ? under.id : best || (under?.id ?? 0);
  }

  #takeRows({ rows, events }) {
    const before = this.entities;
    this.entities = new Map();
    for (const row of rows) {
      const known = before.get(row.id);
      known?.update(row, this.ruleset.strideMax);
      this.entities.set(row.id, known ?? new Entity(this, row));
    }
    const dead = new Set(events.filter(({ type }) => type === "died").map(({ entity }) => entity));
    for (const [id, entity] of before) {
      if (!this.entities.has(id))
        this.gone.set(id, { entity, tick: this.tick, died: dead.has(id) });
    }
  }

  #sortOut() {
    const fixtures = [];
    let digest = 0;
    this.units = [];
    for (const entity of this.entities.values()) {
      (entity.kind.movement ? this.units : fixtures).push(entity);
      if (entity.kind.movement) continue;
      for (const part of [entity.id, entity.owner, entity.isUnfinished])
        digest = Math.imul(digest, 0x9e3779b1) + part + 2;
      entity.cells ??= this.#cellsOf(entity);
    }
    if (digest !== this.#fixtureDigest)
      this.fixtures = fixtures.sort((a, b) => b.kind.isDeck - a.kind.isDeck);
    this.#fixtureDigest = digest;
    this.revision++;
  }

  #cellsOf({ id, kind, row, point }) {
    const degrees = (row.facing * 360) / FACING_STEPS;
    return this.ruleset.cells(this.#shapes[id] ?? kind.footprint, degrees, point, this.bounds);
  }
}
