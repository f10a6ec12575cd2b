// Numbers and codes as people read them.

import { TICKS_PER_SECOND } from "./client.js";

const ENDINGS = {
  tick_limit: "Time ran out.",
  ended: "An admin ended it.",
  abandoned: "Every player left.",
};

export const spaced = (code) => code.replaceAll("_", " ");
export const titled = (code) => code.charAt(0).toUpperCase() + spaced(code.slice(1));
export const sentence = (text) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
export const number = (value = 0) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** `{ gold: 5, stone: 2 }` as "5 gold, 2 stone". */
export const amounts = (table) =>
  Object.entries(table)
    .map(([name, amount]) => `${number(amount)} ${spaced(name)}`)
    .join(", ");

export function clockTime(tick) {
  const seconds = Math.floor(tick / TICKS_PER_SECOND);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** How a match ended, or null if `reason` does not say. */
export function verdict(world, reason, winners) {
  if (winners?.length) return `Won by ${winners.map(world.nameOf).join(", ")}.`;
  return reason === "decided" ? "Nobody won." : (ENDINGS[reason] ?? null);
}
