// What a selection can be told to do, worked out from the scenario's tables alone.
//
// A command has a `group`, a `label` and an `order`. One with an `aim` needs a click on a "point",
// "site" or "entity" first. `units` picks those that the order goes to, given that click.

import { QUEUES } from "../client.js";
import { named } from "../tables.js";
import { amounts, spaced, titled } from "../words.js";

export const ACTIONS = [
  { label: "Attack-move", key: "A", order: { type: "attack_move" }, aim: "point" },
  { label: "Patrol", key: "P", order: { type: "patrol" }, aim: "point" },
  { label: "Stop", key: "S", order: { type: "stop" } },
  { label: "Hold", key: "H", order: { type: "hold" } },
];
export const STANCES = { guard: "Z", aggressive: "X", passive: "C" };
export const ABILITY_KEYS = ["Q", "W", "E", "R"];
const AIMS = { friend: "entity", enemy: "entity", point: "point" };

const hasResearched = ({ stocks, player }, name) => stocks[player].research.includes(name);
const idsOf = (entities) => entities.map(({ id }) => id);

export function commandsFor(world, selected) {
  const able = selected.filter((entity) => !entity.isUnfinished);
  return [actions, stances, abilities, builds, trains, research].flatMap((each) =>
    each(world, able),
  );
}

/** Each name in one of the kinds' lists, with the entities that have it. */
function havers(entities, list) {
  const names = new Set(
    [...new Set(entities.map(({ kind }) => kind))].flatMap((kind) => kind[list]),
  );
  return [...names].map((name) => [name, entities.filter(({ kind }) => kind[list].includes(name))]);
}

function nearest(entities, [x, y]) {
  const distance = (entity) => Math.hypot(entity.x - x, entity.y - y);
  return entities.reduce((best, next) => (distance(next) < distance(best) ? next : best));
}

/** A command's cost as `detail`, or what it lacks. `isOutOfReach` if the server would refuse it. */
function terms(world, { price, requires = [], meta }, extras = {}) {
  const stock = world.stockOf(world.player);
  const isOwned = (name) =>
    hasResearched(world, name) ||
    [...world.entities.values()].some(
      (each) => each.isOurs && each.kind.name === name && !each.isUnfinished,
    );
  const missing = requires.filter((name) => !isOwned(name));
  const isDear = Object.entries(price).some(([name, amount]) => amount > stock[name]);
  const cost = amounts({
    ...price,
    ...Object.fromEntries(Object.entries(extras).filter(([, amount]) => amount)),
  });
  return {
    detail: missing.length ? `Needs ${missing.map(spaced).join(", ")}` : cost,
    hint: typeof meta?.description === "string" ? meta.description : cost,
    isOutOfReach: isDear || missing.length > 0,
  };
}

function actions(_, entities) {
  const movers = entities.filter(({ kind }) => kind.movement);
  return movers.length
    ? ACTIONS.map((action) => ({ ...action, group: "", units: () => idsOf(movers) }))
    : [];
}

function stances(_, entities) {
  const fighters = entities.filter(({ kind }) => kind.movement && kind.damage);
  return Object.entries(fighters.length ? STANCES : {}).map(([value, key]) => ({
    group: "Stance",
    label: titled(value),
    key,
    order: { type: "stance", value },
    isOn: fighters.every(({ stance }) => stance === value),
    units: () => idsOf(fighters),
  }));
}

function abilities(world, entities) {
  return havers(entities, "abilities").flatMap(([name, casters], place) => {
    const ability = named(world.tables.abilities, name);
    const ready = casters.filter(
      (each) => !each.isCooling(ability) && each.row.energy >= ability.energy,
    );
    const able = ready.length ? ready : casters;
    const isOn = casters.every((each) => each.autocasts(ability));
    const cast = {
      group: "Cast",
      label: titled(name),
      key: ABILITY_KEYS[place],
      order: { type: "cast", name },
      aim: AIMS[ability.target],
      area: ability.area,
      units: (click) => idsOf(click ? [nearest(able, click.point)] : able),
      ...terms(world, ability, { energy: ability.energy }),
      ...(!ready.length && { isOutOfReach: true }),
      ...(casters.every((each) => each.isCooling(ability)) && { detail: "Cooling down" }),
    };
    if (!ability.autocast) return cast;
    const order = { type: "autocast", name, value: !isOn };
    const label = `Autocast ${spaced(name)}`;
    return [cast, { group: "Cast", label, order, isOn, units: () => idsOf(casters) }];
  });
}

function builds(world, entities) {
  return havers(entities, "builds").map(([name, builders]) => ({
    group: "Build",
    label: titled(name),
    order: { type: "build", kind: name },
    aim: "site",
    // A builder that is at work is left to it, unless this order is to follow that one.
    units: ({ point, queue }) => {
      const free = builders.filter(({ order }) => order !== "build");
      return queue ? [builders[0].id] : [nearest(free.length ? free : builders, point).id];
    },
    ...terms(world, world.kindNamed(name)),
  }));
}

/** One press makes one thing, where the queue is shortest. */
function leastBusy(world, buildings) {
  const load = ({ id }) =>
    world.queueOf(id).filter(({ place }) => place !== QUEUES.RALLY_PLACE).length;
  return () => [buildings.reduce((best, next) => (load(next) < load(best) ? next : best)).id];
}

function trains(world, entities) {
  return havers(entities, "trains").map(([name, buildings]) => {
    const kind = world.kindNamed(name);
    return {
      group: "Train",
      label: titled(name),
      order: { type: "train", kind: name },
      units: leastBusy(world, buildings),
      ...terms(world, kind, { food: kind.food }),
    };
  });
}

function research(world, entities) {
  return world.tables.research.flatMap((item) => {
    const buildings = entities.filter(({ kind }) => [item.at].flat().includes(kind.name));
    if (!buildings.length) return [];
    const isDone = hasResearched(world, item.name);
    return {
      group: "Research",
      label: titled(item.name),
      order: { type: "research", name: item.name },
      units: leastBusy(world, buildings),
      ...terms(world, item),
      ...(isDone && { detail: "Done", isOutOfReach: false, isDisabled: true }),
    };
  });
}
