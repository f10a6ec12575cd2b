// From world units, where y runs north, to CSS pixels, where it runs down.

const SCALE_MAX = 3;
const MARGIN = 0.96;

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Camera {
  x = 0;
  y = 0;
  scale = 1; // pixels a world unit
  width = 1;
  height = 1;

  constructor(bounds) {
    this.bounds = bounds;
  }

  /** Differs whenever the picture would. */
  get key() {
    return `${this.x} ${this.y} ${this.scale} ${this.width} ${this.height} ${devicePixelRatio}`;
  }

  /** The part of the world that is on the screen. */
  get area() {
    const [west, north] = this.toWorld(0, 0);
    const [east, south] = this.toWorld(this.width, this.height);
    return { west, south, east, north };
  }

  left = (x) => (x - this.x) * this.scale + this.width / 2;
  top = (y) => (this.y - y) * this.scale + this.height / 2;
  toScreen = ([x, y]) => [this.left(x), this.top(y)];

  toWorld(left, top) {
    return [
      this.x + (left - this.width / 2) / this.scale,
      this.y - (top - this.height / 2) / this.scale,
    ];
  }

  /** A box as left, top, width and height. */
  rect({ west, south, east, north }) {
    return [
      this.left(west),
      this.top(north),
      (east - west) * this.scale,
      (north - south) * this.scale,
    ];
  }

  lookAt(x, y, scale = this.scale) {
    const { west, south, east, north } = this.bounds;
    this.scale = clamp(scale, Math.min(this.#wholeScale, SCALE_MAX), SCALE_MAX);
    this.x = within(x, west, east, this.width / this.scale);
    this.y = within(y, south, north, this.height / this.scale);
  }

  pan(right, down) {
    this.lookAt(this.x + right / this.scale, this.y - down / this.scale);
  }

  /** Zoom, keeping still whatever is under a point of the screen. */
  zoom(factor, left = this.width / 2, top = this.height / 2) {
    const [x, y] = this.toWorld(left, top);
    this.lookAt(this.x, this.y, this.scale * factor);
    this.lookAt(x - (left - this.width / 2) / this.scale, y + (top - this.height / 2) / this.scale);
  }

  showAll() {
    this.lookAt(0, 0, 0);
  }

  resize(width, height) {
    const showedAll = this.scale <= this.#wholeScale;
    [this.width, this.height] = [Math.max(width, 1), Math.max(height, 1)];
    this.lookAt(this.x, this.y, showedAll ? 0 : this.scale);
  }

  get #wholeScale() {
    const { west, south, east, north } = this.bounds;
    return MARGIN * Math.min(this.width / (east - west), this.height / (north - south));
  }
}

/** A centre that keeps a span on the map, but for a thin margin. */
function within(centre, low, high, span) {
  const half = (span * MARGIN) / 2;
  return 2 * half >= high - low ? (low + high) / 2 : clamp(centre, low + half, high - half);
}
