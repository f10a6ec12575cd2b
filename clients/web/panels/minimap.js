// The whole map in small, with the screen's outline. A click looks there, and a right click orders.

import { Camera } from "../camera.js";
import { el, fitted } from "../dom.js";
import { paint } from "../draw/pen.js";
import { INK, playerColour } from "../palette.js";
import { changeWatcher } from "../screen.js";

const WIDTH = 200;
const HEIGHT_MAX = 200;
const RIGHT = 2;

export class Minimap {
  #ground = el("canvas");
  #canvas = el("canvas", { role: "img", ariaLabel: "Minimap" });
  #groundChanged = changeWatcher();
  #changed = changeWatcher();
  node = el("div.minimap", {}, this.#ground, this.#canvas);

  constructor(viewer) {
    const { west, south, east, north } = viewer.world.bounds;
    const scale = Math.min(WIDTH / (east - west), HEIGHT_MAX / (north - south));
    const height = Math.ceil((north - south) * scale);
    this.viewer = viewer;
    this.camera = new Camera(viewer.world.bounds);
    Object.assign(this.camera, {
      x: (west + east) / 2,
      y: (south + north) / 2,
      scale,
      width: WIDTH,
      height,
    });
    this.node.style.height = `${height}px`;
    this.#canvas.oncontextmenu = (event) => event.preventDefault();
    this.#canvas.onpointermove = (event) => event.buttons === 1 && this.#look(event);
    this.#canvas.onpointerdown = (event) => {
      this.#canvas.setPointerCapture(event.pointerId);
      const click = { point: this.#point(event), target: 0, queue: event.shiftKey };
      if (event.button === RIGHT) viewer.commander?.command(click);
      else if (viewer.commander?.isAiming) viewer.commander.aim(click);
      else this.#look(event);
    };
  }

  #point = (event) => this.camera.toWorld(event.offsetX, event.offsetY);

  #look(event) {
    this.viewer.following = false;
    this.viewer.camera.lookAt(...this.#point(event));
  }

  draw() {
    const { camera, viewer } = this;
    const { world } = viewer;
    if (this.#groundChanged(devicePixelRatio, ...viewer.groundParts)) {
      viewer.scene.drawGround(fitted(this.#ground, camera.width, camera.height), camera);
    }
    if (!this.#changed(world.revision, viewer.camera.key)) return;
    const pen = fitted(this.#canvas, camera.width, camera.height);
    let owner = null;
    for (const unit of world.units) {
      if (owner !== unit.owner) pen.fillStyle = playerColour((owner = unit.owner));
      pen.fillRect(Math.round(camera.left(unit.x)) - 1, Math.round(camera.top(unit.y)) - 1, 2, 2);
    }
    paint(pen, { stroke: INK, halo: true }, () => pen.rect(...camera.rect(viewer.camera.area)));
  }
}
