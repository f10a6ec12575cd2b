// A match as this page knows it: the scenario, the entity table and the players.

import { FINE, FLAG } from "./codes.js";
import { contains } from "./footprints.js";
import { rulesetOf } from "./rulesets/index.js";
import { Table } from "./table.js";

export class World {
  table = new Table();
  tick = null; // until the first view
  revision = 0; // rises with each view
  blend = 1; // how far units are drawn from where they were towards where they are
  stocks = []; // by player, as far as they are known
  units = []; // rows of whatever moves
  fixtures = []; // everything else, with its cells; a new array whenever they change
  #shapes = {};
  #places = new Map();
  #fixtureDigest = null;

  /** `player` is null for someone who sees everything. */
  constructor(scenario, teams, names, player) {
    Object.assign(this, { scenario, teams, names, player });
    const ruleset = (this.ruleset = rulesetOf(scenario));
    this.kinds = ruleset.kinds(scenario);
    this.bounds = ruleset.bounds(scenario);
    this.fogged = player !== null && ruleset.hasFog(scenario);
  }

  apply(view) {
    const { table, blend } = this;
    for (const row of this.units) {
      table.from_x[row] += (table.x[row] - table.from_x[row]) * blend;
      table.from_y[row] += (table.y[row] - table.from_y[row]) * blend;
    }
    table.apply(view.entities);
    this.tick = view.tick;
    this.revision++;
    if (view.resources) this.stocks[this.player] = view.resources;
    if (view.stocks) this.stocks = view.stocks;
    this.#sortOut();
  }

  /** Footprints that the map gave to single entities, by id. */
  useShapes(shapes) {
    this.#shapes = shapes;
    this.#places.clear();
    this.#fixtureDigest = null;
    this.revision++;
    this.#sortOut();
  }

  kindOf = (row) => this.kinds[this.table.kind[row]];
  kindNamed = (name) => this.kinds.find((kind) => kind.name === name);
  nameOf = (player) => this.names[player] || `Player ${player}`;
  isOurs = (row) => this.table.owner[row] === this.player;
  isFriend = (row) =>
    this.player !== null && this.teams[this.table.owner[row]] === this.teams[this.player];

  drawnX(row) {
    const from = this.table.from_x[row];
    return (from + (this.table.x[row] - from) * this.blend) / FINE;
  }

  drawnY(row) {
    const from = this.table.from_y[row];
    return (from + (this.table.y[row] - from) * this.blend) / FINE;
  }

  /** Where an entity is drawn, or null if it is not known. */
  pointOf(id) {
    const row = this.table.rowOf(id);
    return row < 0 ? null : [this.drawnX(row), this.drawnY(row)];
  }

  cellsOf = (id) => this.#places.get(id);

  /** The id of the unit whose turn it is, or 0. */
  get activeUnit() {
    return this.ruleset.activeUnit(this);
  }

  /** The id of what is at a point, or 0. A unit within `slack` comes before a fixture. */
  entityAt(x, y, slack) {
    const { table } = this;
    let [best, least] = [0, slack];
    for (const row of this.units) {
      if (table.flags[row] & FLAG.HIDDEN) continue;
      const kind = this.kindOf(row);
      const [dx, dy] = [x - this.drawnX(row), y - this.drawnY(row)];
      const tail = this.ruleset.tailOf(kind, table.owner[row]);
      const gap = Math.min(Math.hypot(dx, dy), Math.hypot(dx - tail, dy)) - kind.drawnRadius;
      if (gap < least) [best, least] = [table.id[row], gap];
    }
    const under = this.fixtures.findLast((each) => each.cells && contains(each.cells.core, x, y));
    return under && !under.kind.isDeck && least > 0 ? under.id : best || (under?.id ?? 0);
  }

  #sortOut() {
    const { table } = this;
    const standing = [];
    let digest = 0;
    this.units = [];
    for (let row = 0; row < table.count; row++) {
      if (!this.kindOf(row).movement) {
        standing.push(row);
        digest =
          Math.imul(digest, 0x9e3779b1) + 2 * table.id[row] + !(table.flags[row] & FLAG.UNFINISHED);
        continue;
      }
      this.units.push(row);
      const stride =
        Math.abs(table.x[row] - table.from_x[row]) + Math.abs(table.y[row] - table.from_y[row]);
      if (stride > this.ruleset.strideMax) {
        [table.from_x[row], table.from_y[row]] = [table.x[row], table.y[row]];
      }
    }
    if (digest === this.#fixtureDigest) return;
    this.#fixtureDigest = digest;
    this.fixtures = standing
      .map((row) => this.#fixture(row))
      .sort((a, b) => b.kind.isDeck - a.kind.isDeck);
  }

  #fixture(row) {
    const { table } = this;
    const [id, kind, x, y] = [
      table.id[row],
      this.kindOf(row),
      table.x[row] / FINE,
      table.y[row] / FINE,
    ];
    if (!this.#places.has(id)) {
      const footprint = this.#shapes[id] ?? kind.footprint;
      this.#places.set(id, this.ruleset.cells(footprint, table.facing[row], x, y, this.bounds));
    }
    const unfinished = Boolean(table.flags[row] & FLAG.UNFINISHED);
    return { id, kind, x, y, owner: table.owner[row], unfinished, cells: this.#places.get(id) };
  }
}
