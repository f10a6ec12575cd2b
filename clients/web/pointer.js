// The mouse on the map: selecting, panning, zooming, and handing clicks to whoever gives orders.

const DRAG_PIXELS = 5;
const SLACK_PIXELS = 5;
const ZOOM_PER_PIXEL = 0.0015;
const LINE_PIXELS = 30;
const [LEFT, RIGHT] = [0, 2];

export class Pointer {
  at = null; // on the screen, while it is over the map
  box = null; // being dragged, in world units
  #press = null;

  constructor(viewer, surface) {
    this.viewer = viewer;
    surface.onpointerdown = (event) => {
      surface.setPointerCapture(event.pointerId);
      document.activeElement.blur();
      this.at = [event.offsetX, event.offsetY];
      const pans = event.button !== LEFT || event.altKey || event.pointerType === "touch";
      this.#press = { from: this.at, pans, dragged: false };
    };
    surface.onpointermove = (event) => this.#move([event.offsetX, event.offsetY]);
    surface.onpointerup = (event) => this.#release(event);
    surface.onpointercancel = () => (this.#press = this.box = null);
    surface.onpointerleave = () => (this.at = null);
    surface.ondblclick = (event) => this.#selectAlike([event.offsetX, event.offsetY]);
    surface.oncontextmenu = (event) => event.preventDefault();
    surface.addEventListener("wheel", (event) => this.#zoom(event), { passive: false });
  }

  /** The world point under it, or null. */
  get point() {
    return this.at && this.viewer.camera.toWorld(...this.at);
  }

  #entityAt(at) {
    const { camera, world } = this.viewer;
    return world.entityAt(...camera.toWorld(...at), SLACK_PIXELS / camera.scale);
  }

  #move(at) {
    const [press, before] = [this.#press, this.at ?? at];
    this.at = at;
    if (!press) return;
    press.dragged ||= Math.hypot(at[0] - press.from[0], at[1] - press.from[1]) > DRAG_PIXELS;
    if (!press.dragged) return;
    if (press.pans) {
      this.viewer.pan(before[0] - at[0], before[1] - at[1]);
      return;
    }
    const [[x, y], [toX, toY]] = [this.viewer.camera.toWorld(...press.from), this.point];
    this.box = {
      west: Math.min(x, toX),
      south: Math.min(y, toY),
      east: Math.max(x, toX),
      north: Math.max(y, toY),
    };
  }

  #release({ button, shiftKey }) {
    const { selection, commander } = this.viewer;
    const [press, box] = [this.#press, this.box];
    this.#press = this.box = null;
    if (box) selection.set([...(shiftKey ? selection.ids : []), ...selection.unitsIn(box)]);
    if (!press || press.dragged) return;
    const click = { point: this.point, target: this.#entityAt(this.at), queue: shiftKey };
    if (button === RIGHT) commander?.command(click);
    else if (button !== LEFT || commander?.aim(click)) return;
    else if (shiftKey) selection.toggle(click.target);
    else selection.set([click.target]);
  }

  #selectAlike(at) {
    const { selection, camera, world } = this.viewer;
    const { kind, owner } = world.table;
    const model = world.table.rowOf(this.#entityAt(at));
    if (model < 0) return;
    const isAlike = (row) => kind[row] === kind[model] && owner[row] === owner[model];
    selection.set([world.table.id[model], ...selection.unitsIn(camera.area, isAlike)]);
  }

  #zoom(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? LINE_PIXELS : 1);
    this.viewer.camera.zoom(Math.exp(-pixels * ZOOM_PER_PIXEL), event.offsetX, event.offsetY);
  }
}
