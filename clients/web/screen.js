// The map's two canvases. Each is drawn again only when something in it has changed.

import { el, fitted } from "./dom.js";
import { paint } from "./draw/pen.js";
import { INK, PAPER, faded } from "./palette.js";

/** A function that says whether any of its arguments differs from the time before. */
export function changeWatcher() {
  let before = [];
  return (...now) => {
    const differs = now.some((each, place) => each !== before[place]);
    before = now;
    return differs;
  };
}

export class Screen {
  #ground = el("canvas");
  #groundChanged = changeWatcher();
  #changed = changeWatcher();
  surface = el("canvas", { role: "img", ariaLabel: "The map" });
  node = el("main.map", {}, this.#ground, this.surface);

  constructor(viewer) {
    this.viewer = viewer;
    this.layers = viewer.layers.toSorted((one, other) => one.depth - other.depth);
  }

  draw() {
    const { camera, world, scene, selection, inspector, pointer, commander, shown, groundParts } =
      this.viewer;
    if (this.#groundChanged(camera.key, ...groundParts)) {
      scene.drawGround(fitted(this.#ground, camera.width, camera.height), camera);
    }
    const parts = [
      world.revision,
      world.blend,
      selection.ids,
      inspector.answers,
      shown,
      pointer.box,
    ];
    if (!this.#changed(camera.key, ...parts, commander?.drawingKey)) return;

    const pen = fitted(this.surface, camera.width, camera.height);
    const drawLayers = (wanted) => {
      for (const { name, depth, draw } of this.layers) {
        if (shown.has(name) && wanted(depth))
          draw({ pen, camera, world, terrain: scene.terrain }, inspector.answers);
      }
    };
    drawLayers((depth) => depth < 0);
    scene.drawUnits(pen, camera, selection.entities);
    commander?.draw(pen, camera);
    drawLayers((depth) => depth > 0);
    if (pointer.box)
      paint(pen, { fill: faded(PAPER, 0.2), stroke: INK }, () =>
        pen.rect(...camera.rect(pointer.box)),
      );
  }
}
