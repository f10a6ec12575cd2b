// Copies small pictures straight into pixels. A canvas call for each of thousands is far slower.

import { blankCanvas } from "../dom.js";

const SHIFTS = 3; // places within a pixel, along each axis, so that slow units still glide

export class Stamps {
  #canvas = blankCanvas(1, 1);
  #easel = blankCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  #image = new ImageData(1, 1);
  #pixels = null;
  #pictures = new Map();
  #version = null;
  #ratio = 1; // reading the window's is slow

  /** Start an empty sheet. Pictures are kept for as long as `version` stays the same. */
  begin({ width, height }, version) {
    if (version !== this.#version) this.#pictures.clear();
    [this.#version, this.#ratio] = [version, devicePixelRatio];
    if (width !== this.#image.width || height !== this.#image.height) {
      this.#image = new ImageData(width, height);
      Object.assign(this.#canvas, { width, height });
    }
    this.#pixels = new Uint32Array(this.#image.data.buffer).fill(0);
  }

  /** Stamp the picture numbered `key`. `draw` makes it when first needed, within `reach` of 0, 0. */
  stamp(key, x, y, reach, draw) {
    const across = Math.round(x * this.#ratio * SHIFTS);
    const down = Math.round(y * this.#ratio * SHIFTS);
    const column = Math.floor(across / SHIFTS);
    const row = Math.floor(down / SHIFTS);
    const shiftX = across - column * SHIFTS;
    const shiftY = down - row * SHIFTS;
    const shifted = (key * SHIFTS + shiftX) * SHIFTS + shiftY;
    let picture = this.#pictures.get(shifted);
    if (!picture) this.#pictures.set(shifted, (picture = this.#make(reach, shiftX, shiftY, draw)));
    this.#copy(picture, column - picture.half, row - picture.half);
  }

  finish(pen) {
    const { width, height } = this.#image;
    this.#canvas.getContext("2d").putImageData(this.#image, 0, 0);
    pen.drawImage(this.#canvas, 0, 0, width / devicePixelRatio, height / devicePixelRatio);
  }

  #make(reach, shiftX, shiftY, draw) {
    const easel = this.#easel;
    const half = Math.ceil(reach * devicePixelRatio);
    const side = 2 * half + 1;
    if (easel.canvas.width < side) easel.canvas.width = easel.canvas.height = side;
    easel.reset();
    easel.translate(half + shiftX / SHIFTS, half + shiftY / SHIFTS);
    easel.scale(devicePixelRatio, devicePixelRatio);
    draw(easel);
    return {
      half,
      side,
      pixels: new Uint32Array(easel.getImageData(0, 0, side, side).data.buffer),
    };
  }

  /** Where two pictures overlap, the more opaque pixel wins. */
  #copy({ side, pixels }, left, top) {
    const { width, height } = this.#image;
    const sheet = this.#pixels;
    const [firstX, endX] = [Math.max(-left, 0), Math.min(side, width - left)];
    for (let y = Math.max(-top, 0); y < Math.min(side, height - top); y++) {
      const [from, to] = [y * side, (top + y) * width + left];
      for (let x = firstX; x < endX; x++) {
        if (pixels[from + x] >>> 24 >= sheet[to + x] >>> 24) sheet[to + x] = pixels[from + x];
      }
    }
  }
}
