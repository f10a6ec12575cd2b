// Small marks on a canvas, in CSS pixels.

import { blankCanvas } from "../dom.js";
import { INK, PAPER } from "../palette.js";

export const font = (size, weight = 600) => `${weight} ${size}px system-ui, sans-serif`;

export function trace(pen, points, closed = false) {
  points.forEach(([x, y], place) => (place ? pen.lineTo(x, y) : pen.moveTo(x, y)));
  if (closed) pen.closePath();
}

export function circle(pen, x, y, radius) {
  pen.moveTo(x + radius, y);
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

export function arrow(pen, [x, y], [tipX, tipY], head) {
  const angle = Math.atan2(y - tipY, x - tipX);
  const barb = (turn) => [
    tipX + head * Math.cos(angle + turn),
    tipY + head * Math.sin(angle + turn),
  ];
  trace(pen, [
    [x, y],
    [tipX, tipY],
  ]);
  trace(pen, [barb(0.5), [tipX, tipY], barb(-0.5)]);
}

/** Fill and stroke what `outline` traces. A halo keeps a line legible on any ground. */
export function paint(pen, { fill, stroke, width = 1, halo = false, dash = [] }, outline) {
  pen.beginPath();
  outline();
  pen.lineJoin = pen.lineCap = "round";
  pen.setLineDash(dash);
  if (fill) {
    pen.fillStyle = fill;
    pen.fill();
  }
  for (const [colour, thickness] of [
    [halo && PAPER, width + 2.5],
    [stroke, width],
  ]) {
    if (!colour) continue;
    [pen.strokeStyle, pen.lineWidth] = [colour, thickness];
    pen.stroke();
  }
  pen.setLineDash([]);
}

export function label(pen, text, x, y, size, colour = INK, weight = 600) {
  Object.assign(pen, {
    font: font(size, weight),
    fillStyle: colour,
    textAlign: "center",
    textBaseline: "middle",
  });
  pen.fillText(text, x, y + size * 0.05);
}

export function badge(pen, text, x, y, fill, size = 11) {
  pen.font = font(size);
  const [width, height] = [
    Math.max(pen.measureText(text).width + size * 0.7, size * 1.4),
    size * 1.4,
  ];
  paint(pen, { fill, stroke: PAPER }, () =>
    pen.roundRect(x - width / 2, y - height / 2, width, height, size / 2.5),
  );
  label(pen, text, x, y, size, PAPER);
}

/** A square picture to stamp many times. `draw` has its origin in the middle. */
export function sprite(side, draw) {
  const pixels = Math.ceil(side * devicePixelRatio);
  const canvas = blankCanvas(pixels, pixels);
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, pixels / 2, pixels / 2);
  draw(pen);
  return canvas;
}

/** A picture with a pixel for each cell of a grid whose south row comes first. */
export function gridImage(width, height, colourAt) {
  const image = new ImageData(width, height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++)
      image.data.set(colourAt(x, y), 4 * ((height - 1 - y) * width + x));
  }
  const canvas = blankCanvas(width, height);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}
