// The secrets that this browser holds, so that a reload or a closed tab loses no seat.
//
// Every tab shares a record for each match: its `tokens` by player, `adminToken` and `replay`.
// Each tab also knows which player it was, since two tabs may play each other.

const PREFIX = "match ";
const KEPT_MS = 7 * 24 * 3600 * 1000;

export const recordOf = (match) =>
  JSON.parse(localStorage.getItem(PREFIX + match)) ?? { tokens: {} };

export function remember(match, fields) {
  const record = { ...recordOf(match), ...fields, at: Date.now() };
  localStorage.setItem(PREFIX + match, JSON.stringify(record));
}

export function rememberSeat({ match, player, token }) {
  remember(match.id, { tokens: { ...recordOf(match.id).tokens, [player]: token } });
  sessionStorage.setItem(PREFIX + match.id, player);
}

export function forgetSeat(match, player) {
  remember(match, { tokens: { ...recordOf(match).tokens, [player]: undefined } });
}

export function forgetOld() {
  for (const key of Object.keys(localStorage).filter((each) => each.startsWith(PREFIX))) {
    if (Date.now() - recordOf(key.slice(PREFIX.length)).at > KEPT_MS) localStorage.removeItem(key);
  }
}

/** The token of the seat that this very tab had. */
export const ownToken = (match) => recordOf(match).tokens[sessionStorage.getItem(PREFIX + match)];

/** A seat of a started match that this browser holds: one that nobody is in, if it can be. */
export function heldSeat({ id, state, seats }) {
  if (state === "lobby") return undefined;
  const held = Object.entries(recordOf(id).tokens).map(([player, token]) => ({
    token,
    isEmpty: seats[player].state !== "playing",
  }));
  return held.find(({ isEmpty }) => isEmpty) ?? held[0];
}
