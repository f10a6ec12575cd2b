// The layout of a match: the map between two panels, each of which folds away.

import { el } from "./dom.js";

// Each starts folded in a window that is narrower than this.
const SIDES = {
  left: { title: "Overlays", pixelsMin: 1000 },
  right: { title: "Details", pixelsMin: 600 },
};

function side(name, panels) {
  const { title, pixelsMin } = SIDES[name];
  const node = el(`aside.${name}`, {}, panels);
  const button = el(`button.fold.${name}`, { onclick: () => show(node.hidden) }, title);
  function show(isShown) {
    node.hidden = !isShown;
    button.ariaExpanded = isShown;
    button.title = isShown ? "Fold this panel away" : "Open this panel";
  }
  const isWide = matchMedia(`(width >= ${pixelsMin}px)`);
  isWide.onchange = () => show(isWide.matches);
  show(isWide.matches);
  return { node, button };
}

export function stage({ left, map, right, footer }) {
  const sides = [side("left", left), side("right", right)];
  map.append(...sides.map(({ button }) => button));
  return el("div.stage", {}, sides[0].node, map, sides[1].node, footer);
}
