// Numbers and codes as people read them.

import { TICKS_PER_SECOND } from "./codes.js";

export const spaced = (code) => code.replaceAll("_", " ");
export const titled = (code) => code.charAt(0).toUpperCase() + spaced(code.slice(1));
export const number = (value = 0) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export function clockTime(tick) {
  const seconds = Math.floor(tick / TICKS_PER_SECOND);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
