// Keeps asking the server for the explanation and overlays on show, as their subject changes.

const PAUSE_MS = 200; // between answers about the same subject
const UNITS_MAX = 64;

// Each group has one query out at a time, so a slow layer holds up only its own group.
const GROUPS = [
  { layers: ["why"], needsUnit: true },
  { layers: ["route", "flow", "range"], needsUnit: true },
  { layers: ["pathing", "sectors", "hulls", "blockers", "queue"], needsUnit: false },
];
const BY_AREA = ["flow", "pathing", "sectors"];
const BY_KIND = ["pathing", "sectors"];

export class Inspector {
  answers = {}; // every group's latest, merged; a new object at each change
  #groups = GROUPS.map((group) => ({ ...group, subject: "", asked: "", answer: {}, readyAt: 0 }));

  constructor(viewer, ask) {
    this.viewer = viewer;
    this.ask = ask;
  }

  update() {
    const { viewer } = this;
    const units = viewer.focus.slice(0, UNITS_MAX);
    for (const group of this.#groups) {
      const layers = group.layers.filter((name) => name === "why" || viewer.shown.has(name));
      const subject = group.needsUnit ? String(units[0]) : "";
      const isWanted = layers.length && (units.length || !group.needsUnit);
      if (subject !== group.subject) {
        Object.assign(group, {
          subject,
          asked: "",
          readyAt: group.readyAt === Infinity ? Infinity : 0,
        });
        this.#keep(group, {});
      }
      if (isWanted && performance.now() >= group.readyAt)
        this.#refresh(group, this.#query(layers, units));
    }
  }

  #query(layers, units) {
    const { camera, scene, world, pathingKind } = this.viewer;
    const wants = (names) => layers.some((name) => names.includes(name));
    const query = { type: "inspect", layers, units, tick: world.tick };
    if (wants(BY_AREA)) query.area = scene.terrain.cellsIn(camera.area);
    if (wants(BY_KIND)) query.kind = pathingKind;
    return query;
  }

  async #refresh(group, query) {
    const [asked, { subject }] = [JSON.stringify(query), group];
    if (asked === group.asked) return;
    Object.assign(group, { asked, readyAt: Infinity });
    try {
      const answer = await this.ask(query);
      if (subject === group.subject) this.#keep(group, answer);
      group.readyAt = subject === group.subject ? performance.now() + PAUSE_MS : 0;
    } catch (error) {
      // A lost connection is announced elsewhere, and the query is tried again.
      if (!error.isPassing) this.#keep(group, { note: error.message });
      Object.assign(group, {
        asked: error.isPassing ? "" : asked,
        readyAt: performance.now() + 5 * PAUSE_MS,
      });
    }
  }

  #keep(group, answer) {
    group.answer = answer;
    this.answers = Object.assign({}, ...this.#groups.map((each) => each.answer));
  }
}
