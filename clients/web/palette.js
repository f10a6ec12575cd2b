// The colours of `wayfield map render`. Terrain differs in lightness, so it reads without hue.

export const GROUND = "#e4e0cb";
export const ROUGH = "#d5ceb6";
export const SHALLOWS = "#bad7e0";
export const DEEPS = "#7aa8c7";
export const ROCK = "#928b82";
export const WALL = "#48484e";
export const MIRE = "#967654";
export const TREE = "#4e7c60";
export const GOLD = "#f0c83c";
export const PLANKS = "#be986c";
export const NEUTRAL = "#b0aabe";
export const INK = "#222228";
export const PAPER = "#ffffff";
export const ROUTE = "#aa1e6e";

export const FIRE = "#e8843c";
export const SAND = "#cdb27a";
export const ALARM = "#b3261e";
export const VIOLET = "#5a328c";
export const TEAL = "#00695c";
export const AMBER = "#a35200";
export const OLIVE = "#4f6600";
export const ENERGY = "#7cb8ec";
export const HEALTHY = "#5fd0b0";
export const FOG = "#1c2f55";
export const FOG_OPACITY = 0.27;

// After Okabe and Ito's palette for colour-blind readers.
export const PLAYERS = [
  "#005cb2",
  "#d55e00",
  "#cc79a7",
  "#009e73",
  "#56b4e9",
  "#e69f00",
  "#5a328c",
  "#1e1e1e",
];

// Gold, lumber, and a game's other resources.
const RESOURCES = [
  GOLD,
  PLANKS,
  "#aab7c4",
  "#c79be0",
  "#e58f7b",
  "#8fd4d0",
  "#b5cc6a",
  "#f0b6d2",
  "#d9d9d9",
  "#8fa3e8",
];

export const resourceColour = (place) => RESOURCES[place];
export const playerColour = (owner) => (owner < 0 ? NEUTRAL : PLAYERS[owner % PLAYERS.length]);
export const channelsOf = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));

const hexByte = (value) => Math.round(value).toString(16).padStart(2, "0");

export const faded = (colour, opacity) => colour + hexByte(255 * opacity);

/** The colour that lies `share` of the way to `other`. */
export function mix(colour, other, share) {
  const far = channelsOf(other);
  return `#${channelsOf(colour)
    .map((near, at) => hexByte(near + (far[at] - near) * share))
    .join("")}`;
}
