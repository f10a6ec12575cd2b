// A scenario's named regions.

import { INK, PAPER, faded } from "../palette.js";
import { font, label, paint } from "./pen.js";

const NAME_PIXELS = 12;

export function drawRegions(pen, camera, regions) {
  for (const { name, box } of regions) {
    const [left, top, width, height] = camera.rect(box);
    const style = { fill: faded(PAPER, 0.25), stroke: faded(INK, 0.6), dash: [8, 5] };
    paint(pen, style, () => pen.rect(left, top, width, height));
    pen.font = font(NAME_PIXELS);
    if (pen.measureText(name).width < width && height > 2 * NAME_PIXELS)
      label(pen, name, left + width / 2, top + NAME_PIXELS, NAME_PIXELS, faded(INK, 0.75));
  }
}
