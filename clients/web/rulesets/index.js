// The one list of the rulesets that the viewer can draw. `rts.js` explains what each supplies.

import { hex } from "./hex.js";
import { rts } from "./rts.js";

const RULESETS = new Map(Object.entries({ rts, hex }));

/** One that is not listed is drawn as a real-time match, from its `ground` and `kinds`. */
export const rulesetOf = (scenario) => RULESETS.get(scenario.ruleset) ?? rts;
