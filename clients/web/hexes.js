// The hex board's geometry, as docs/hex.md gives it.

const COLUMNS = 17;
const ROWS = 11;
const PITCH = 56;

export const HEX_WIDTH = 64;
export const BOARD = { west: 56, south: 0, east: 1064, north: 640 };
export const PLAYABLE = Array.from({ length: COLUMNS * ROWS }, (_, hex) => hex).filter(
  (hex) => hex % COLUMNS > 0 && hex % COLUMNS < COLUMNS - 1,
);

export function centre(hex) {
  const row = Math.floor(hex / COLUMNS);
  return [HEX_WIDTH * ((hex % COLUMNS) + (row % 2 ? 0.5 : 1)), 600 - PITCH * row];
}

/** The corners of the hex centred on a point, drawn in to `share` of its size. */
export function corners([x, y], share = 1) {
  const [across, up] = [(share * HEX_WIDTH) / 2, (share * PITCH) / 3];
  const offsets = [
    [0, 2],
    [1, 1],
    [1, -1],
    [0, -2],
    [-1, -1],
    [-1, 1],
  ];
  return offsets.map(([dx, dy]) => [x + dx * across, y + dy * up]);
}

/** The playable hex under a point, or null. */
export function hexAt(x, y) {
  const away = (hex) => Math.hypot(centre(hex)[0] - x, centre(hex)[1] - y);
  const nearest = PLAYABLE.reduce((best, hex) => (away(hex) < away(best) ? hex : best));
  return away(nearest) < (2 * PITCH) / 3 ? nearest : null;
}

/** How far east a stack's second hex is; 0 if it has none. */
export const tailOf = ({ kind, owner }) => (kind.wide ? (owner ? HEX_WIDTH : -HEX_WIDTH) : 0);
