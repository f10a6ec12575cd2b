// Keeps asking the server for the explanation and overlays on show, as their subject changes.

const PAUSE_MS = 200; // between answers about the same subject
const RETRY_MS = 1000;
const UNITS_MAX = 64;

// Each group has one query out at a time, so a slow layer holds up only its own group.
const GROUPS = [
  { layers: ["why"], needsUnit: true },
  { layers: ["route", "flow", "range"], needsUnit: true },
  { layers: ["pathing", "sectors", "hulls", "blockers", "queue"], needsUnit: false },
];
const BY_AREA = ["flow", "pathing", "sectors"];
const BY_KIND = ["pathing", "sectors"];
const WORTH_RETRYING = [
  "connection_lost",
  "try_again",
  "rate_limited",
  "not_joined",
  "not_started",
];

export class Inspector {
  answers = {}; // every group's latest, merged; a new object at each change
  #absence = null;
  #groups = GROUPS.map((group) => ({
    ...group,
    subject: "",
    asked: "",
    answer: {},
    answered: [], // the layers that `answer` is for
    isAsking: false,
    readyAt: 0,
  }));

  constructor(viewer, ask) {
    this.viewer = viewer;
    this.ask = ask;
  }

  /** Say why there is nobody to ask, which forgets every answer; or null, to ask again. */
  set absence(note) {
    if (note === this.#absence) return;
    this.#absence = note;
    for (const group of this.#groups) this.#forget(group);
  }

  hasAnswered(layer) {
    return this.#groupOf(layer)?.answered.includes(layer) ?? true;
  }

  /** The server's reason for lacking a layer, if it gave one. */
  noteOn(layer) {
    const group = this.#groupOf(layer);
    return group && (this.#absence ?? group.answer.note);
  }

  update() {
    if (this.#absence) return;
    const { viewer } = this;
    const units = viewer.focus.slice(0, UNITS_MAX);
    for (const group of this.#groups) {
      const layers = group.layers.filter((name) => name === "why" || viewer.shown.has(name));
      const subject = group.needsUnit ? String(units[0]) : "";
      const isWanted = layers.length && (units.length || !group.needsUnit);
      if (subject !== group.subject) this.#forget(Object.assign(group, { subject }));
      if (isWanted && !group.isAsking && performance.now() >= group.readyAt)
        this.#refresh(group, this.#query(layers, units));
    }
  }

  #groupOf = (layer) => this.#groups.find(({ layers }) => layers.includes(layer));

  #query(layers, units) {
    const { camera, scene, world, pathingKind } = this.viewer;
    const wants = (names) => layers.some((name) => names.includes(name));
    const query = { type: "inspect", layers, units, tick: world.tick };
    if (wants(BY_AREA)) query.area = scene.terrain.cellsIn(camera.area);
    if (wants(BY_KIND)) query.kind = pathingKind;
    return query;
  }

  async #refresh(group, query) {
    const asked = JSON.stringify(query);
    if (asked === group.asked) return;
    Object.assign(group, { asked, isAsking: true });
    const answer = await this.ask(query).catch((error) =>
      WORTH_RETRYING.includes(error.code) ? null : { note: error.text ?? error.message },
    );
    group.isAsking = false;
    if (group.asked !== asked) return; // it was forgotten meanwhile
    group.readyAt = performance.now() + (answer ? PAUSE_MS : RETRY_MS);
    if (answer) this.#keep(group, answer, query.layers);
    else group.asked = "";
  }

  #forget(group) {
    this.#keep(Object.assign(group, { asked: "", readyAt: 0 }), {}, []);
  }

  #keep(group, answer, answered) {
    Object.assign(group, { answer, answered });
    this.answers = Object.assign({}, ...this.#groups.map((each) => each.answer));
  }
}
