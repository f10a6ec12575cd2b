// What differs between rulesets, for a client.

import { HEX_FEATURES } from "./protocol.js";

// Only a ruleset whose scenario has no `kinds` needs an entry.
const KIND_NAMES = new Map([
  ["hex", ({ creatures }) => [...Object.keys(creatures), ...HEX_FEATURES]],
]);

/** The name for each value of the `kind` column. */
export function kindNames(scenario) {
  return KIND_NAMES.get(scenario.ruleset)?.(scenario) ?? Object.keys(scenario.kinds);
}
