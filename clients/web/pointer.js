// The mouse on the map: selecting, panning, zooming, and handing clicks to whoever gives orders.

import { boxBetween } from "./footprints.js";

// A hand that clicks in a hurry is still moving, so a press is a click until it has gone this far.
const DRAG_PIXELS = 10;
const ORDER_DRAG_PIXELS = 30;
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
      this.#begin(event);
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

  /** A click is about what was under the button as it went down. */
  #begin({ offsetX, offsetY, button, altKey, pointerType }) {
    const { commander } = this.viewer;
    this.at = [offsetX, offsetY];
    const pans = button !== LEFT || altKey || pointerType === "touch";
    const aims = !pans && Boolean(commander?.isAiming);
    const reach = commander && button === RIGHT ? ORDER_DRAG_PIXELS : DRAG_PIXELS;
    this.#press = {
      from: this.at,
      point: this.point,
      target: this.#entityAt(this.at),
      pans,
      reach: aims ? Infinity : reach,
      dragged: false,
    };
  }

  #move(at) {
    const [press, before] = [this.#press, this.at ?? at];
    this.at = at;
    if (!press) return;
    press.dragged ||= Math.hypot(at[0] - press.from[0], at[1] - press.from[1]) > press.reach;
    if (!press.dragged) return;
    if (press.pans) this.viewer.pan(before[0] - at[0], before[1] - at[1]);
    else this.box = boxBetween(press.point, this.point);
  }

  #release({ button, shiftKey }) {
    const { selection, commander } = this.viewer;
    const [press, box] = [this.#press, this.box];
    this.#press = this.box = null;
    if (box) {
      const inside = selection.unitsIn(box);
      selection.set([
        ...(shiftKey ? selection.ids : []),
        ...(inside.length ? inside : [press.target]),
      ]);
    }
    if (!press || press.dragged) return;
    const click = { point: press.point, target: press.target, queue: shiftKey };
    if (button === RIGHT) commander?.command(click);
    else if (button !== LEFT) return;
    else if (commander?.isAiming) commander.aim(click);
    else if (shiftKey) selection.toggle(click.target);
    else selection.set([click.target]);
  }

  #selectAlike(at) {
    const { selection, camera, world } = this.viewer;
    const model = world.get(this.#entityAt(at));
    // It is not selected if the clicks gave orders.
    if (model && selection.ids.includes(model.id))
      selection.set(selection.alike(model, camera.area));
  }

  #zoom(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? LINE_PIXELS : 1);
    this.viewer.camera.zoom(Math.exp(-pixels * ZOOM_PER_PIXEL), event.offsetX, event.offsetY);
  }
}
