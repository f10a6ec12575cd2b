// An overlay, as a ruleset lists them. The lowest `depth` is drawn first, and units at 0.

export const layer = (name, title, colour, depth, draw, hint) => ({
  name,
  title,
  colour,
  depth,
  draw,
  hint,
});

export const SHOWN_AT_FIRST = ["route", "range", "numbers"];
