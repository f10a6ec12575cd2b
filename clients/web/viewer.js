// One match on the page, live or recorded: the map, its panels and the loop that draws them.

import { Camera } from "./camera.js";
import { el, fill } from "./dom.js";
import { ControlGroups } from "./groups.js";
import { Inspector } from "./inspector.js";
import { Keys } from "./keys.js";
import { Chat } from "./panels/chat.js";
import { Details } from "./panels/details.js";
import { Legend } from "./panels/legend.js";
import { Minimap } from "./panels/minimap.js";
import { OverlayList } from "./panels/overlay-list.js";
import { Production } from "./panels/production.js";
import { Score } from "./panels/score.js";
import { Standings } from "./panels/standings.js";
import { Pointer } from "./pointer.js";
import { Screen, changeWatcher } from "./screen.js";
import { Selection } from "./selection.js";
import { stage } from "./stage.js";

const NEAR_SCALE = 0.4;
const ZOOM_STEP = 1.4;
const FRAME_MS_MAX = 100;

export class Viewer {
  commander = null; // gives orders, for a player
  following = false;
  shown; // layers; a new set at each change
  focus = []; // the ids that the panels and overlays are about
  groundParts = [];
  #refreshes = 0;
  #viewChanged = changeWatcher();
  #subjectChanged = changeWatcher();

  /** `inspect` answers a query, and `advance` is called before each frame with the time. */
  constructor(shell, world, { inspect, advance }) {
    Object.assign(this, { shell, world, advance });
    this.camera = new Camera(world.bounds);
    this.scene = new world.ruleset.Scene(world);
    this.layers = world.ruleset.layers;
    this.shown = new Set(this.layers.filter((each) => each.atFirst).map(({ name }) => name));
    this.pathingKind = world.kinds.find((kind) => kind.movement)?.name;
    this.selection = new Selection(world);
    this.inspector = new Inspector(this, inspect);
    this.keys = new Keys();
    this.screen = new Screen(this);
    this.pointer = new Pointer(this, this.screen.surface);
    this.minimap = world.ruleset.isLarge ? new Minimap(this) : null;
    this.details = new Details(this);
    this.overlayList = new OverlayList(this);
    this.standings = new Standings(world);
    this.legend = new Legend(this);
    this.production = new Production(this);
    this.score = new Score(world);
    this.chat = new Chat(world);
    this.#addKeys();
    this.groups = new ControlGroups(this);
    globalThis.viewer = this; // for the browser's console
  }

  /** Lay out the page and begin to draw. */
  start({ panel = null, footer = null } = {}) {
    const { shell, screen, camera } = this;
    const { minimap, overlayList, legend, details, production, commander } = this;
    const left = [minimap?.node, overlayList.node, legend.node];
    const right = [details.summary, commander?.node, production.node, details.why, panel];
    screen.node.append(this.score.node, this.chat.node);
    fill(shell.middle, this.standings.node);
    shell.tools.prepend(el("button", { onclick: () => this.keys.showHelp() }, "Keys"));
    shell.show(stage({ left, map: screen.node, right, footer }));
    const measure = () => camera.resize(screen.node.clientWidth, screen.node.clientHeight);
    new ResizeObserver(measure).observe(screen.node);
    measure();
    camera.showAll();
    let before = performance.now();
    const frame = (now) => {
      requestAnimationFrame(frame);
      this.#frame(now, Math.min(Math.max(now - before, 0), FRAME_MS_MAX));
      before = now;
    };
    requestAnimationFrame(frame);
  }

  /** Bring the panels up to date at the next frame, though no view has come. */
  refresh() {
    this.#refreshes++;
  }

  pan(right, down) {
    this.following = false;
    this.camera.pan(right, down);
  }

  /** Bring an entity to the middle, near enough to make out. */
  lookAt(id, scale = NEAR_SCALE) {
    const point = this.world.pointOf(id);
    if (point) this.camera.lookAt(...point, Math.max(this.camera.scale, scale));
  }

  showLayer(name, isShown = !this.shown.has(name)) {
    this.shown = new Set(this.shown);
    if (isShown) this.shown.add(name);
    else this.shown.delete(name);
  }

  #frame(now, elapsed) {
    const { world, camera } = this;
    this.advance(now, elapsed);
    if (this.#viewChanged(world.revision)) this.groundParts = this.scene.update();
    const subject = [this.selection.ids, this.inspector.answers, this.shown, this.#refreshes];
    if (this.#subjectChanged(world.revision, ...subject)) this.#updatePanels();
    const pan = this.keys.panIn(elapsed);
    if (pan.some(Boolean)) this.pan(...pan);
    const followed = this.following && world.pointOf(this.focus[0]);
    if (followed) camera.lookAt(...followed);
    if (world.tick !== null) this.inspector.update();
    this.screen.draw();
    this.minimap?.draw();
  }

  #updatePanels() {
    this.focus = this.selection.focus;
    const { standings, score, chat, details, production, overlayList, legend, commander } = this;
    for (const panel of [
      standings,
      score,
      chat,
      details,
      production,
      overlayList,
      legend,
      commander,
    ])
      panel?.update();
  }

  #addKeys() {
    const { keys, camera, selection } = this;
    const zoomIn = () => camera.zoom(ZOOM_STEP);
    keys.add("Look", ["Arrows", "Right drag"], "Pan");
    keys.add("Look", ["Wheel", "+", "−"], "Zoom", {
      "+": zoomIn,
      "=": zoomIn,
      "-": () => camera.zoom(1 / ZOOM_STEP),
    });
    keys.add("Look", ["0"], "Show the whole map", { 0: () => camera.showAll() });
    keys.add("Look", ["F"], "Follow the selection", {
      f: () => (this.following = !this.following),
    });
    keys.add("Look", ["?"], "Show this help", { "?": () => keys.showHelp() });
    keys.add("Select", ["Click", "Drag"], "One entity, or the units in a box");
    keys.add("Select", ["Shift"], "Add to the selection");
    keys.add("Select", ["Double click"], "All of that kind on the screen");
    keys.add("Select", ["Esc"], "Cancel, or select nothing", {
      escape: () => this.commander?.cancel() || selection.set([]),
    });
  }
}
