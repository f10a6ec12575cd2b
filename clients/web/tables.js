// A scenario's tables, with defaults filled in and the facts that drawing and ordering need.

import { CELL, DEFAULTS } from "./client.js";
import { boxBetween } from "./footprints.js";
import { resourceColour } from "./palette.js";

const FIRST_RESOURCES = ["gold", "lumber"]; // they always have the codes 1 and 2

const withoutZeros = (amounts) =>
  Object.fromEntries(Object.entries(amounts).filter(([, amount]) => amount));

/** A map by name as a list, in which a place is the number that rows give. */
const listed = (table = {}, defaults = {}) =>
  Object.entries(table).map(([name, fields], index) => ({ ...defaults, ...fields, name, index }));

const changesStats = ({ add, scale }) => Object.keys({ ...add, ...scale }).length > 0;

export function kindsOf(table) {
  return listed(table, DEFAULTS.Kind).map((kind) => {
    const { gold, lumber, gold_load, lumber_load, resource, gather } = kind;
    const carries = withoutZeros({ gold: gold_load, lumber: lumber_load, ...kind.loads });
    return {
      ...kind,
      price: withoutZeros({ gold, lumber, ...kind.cost }),
      carries,
      isWorker: Object.keys(carries).length > 0,
      isTree: Boolean(resource) && (gather ? gather === "tree" : resource === "lumber"),
      isDeck: kind.footprint.some((row) => row.includes("=")),
      drawnRadius: Math.max(kind.radius, kind.movement === "air" ? CELL : CELL / 4),
    };
  });
}

export function tablesOf(scenario) {
  const names = scenario.resources ?? DEFAULTS.Scenario.resources;
  const coded = [...new Set([...FIRST_RESOURCES, ...names])];
  const resources = coded.map((name, place) => ({ name, colour: resourceColour(place) }));
  const priced = (each) => ({ ...each, price: withoutZeros(each.cost ?? {}) });
  const abilities = listed(scenario.abilities, DEFAULTS.Ability).map(priced);
  return {
    resourceNames: names,
    resources: names.map((name) => resources[coded.indexOf(name)]),
    resourceAt: [undefined, ...resources], // by the `carrying` column
    research: listed(scenario.research, DEFAULTS.ResearchItem).map(priced),
    abilities,
    buffs: abilities.filter(({ effects }) => effects.some(changesStats)),
    regions: listed(scenario.regions).map(({ name, from, to }) => ({
      name,
      box: boxBetween(from, to),
    })),
    wins: scenario.wins ?? [],
  };
}

export const named = (list, name) => list.find((each) => each.name === name);
