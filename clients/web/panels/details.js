// The selection, and the server's account of why its first entity does what it does.

import { FLAGS } from "../client.js";
import { el, refill, section, swatch } from "../dom.js";
import { playerColour } from "../palette.js";
import { counted, number, spaced, titled } from "../words.js";

const NOTHING_SELECTED = "A selected unit explains here what it is doing, and what it waits for.";

export class Details {
  #card = el("div.summary");
  #kinds = el("div.chips");
  #groups = el("div.chips");
  #sentences = el("div.why");
  #history = el("ol.history");
  summary = section("Selection", this.#card, this.#kinds, this.#groups);
  why = section("Why", this.#sentences, this.#history);
  goToTick = null; // in a replay, what a click on a moment of the history does

  constructor(viewer) {
    this.viewer = viewer;
  }

  // Each part is rebuilt only when it changes, so that a tick does not take a button from a click.
  update() {
    const { focus, inspector, groups } = this.viewer;
    const lead = focus.length ? this.#describe(focus[0]) : null;
    refill(this.#card, lead, () =>
      lead ? card(lead) : el("p.note", {}, "Click a unit, or drag a box round several."),
    );
    const counts =
      focus.length > 1 ? [...this.#byKind()].map(([name, all]) => [name, all.length]) : [];
    refill(this.#kinds, counts, () => counts.map(([name, count]) => this.#kindChip(name, count)));
    const { sizes } = groups;
    refill(this.#groups, sizes, () => sizes.map(([digit, size]) => this.#groupChip(digit, size)));

    const { sentences, history = [] } = inspector.answers.why ?? {};
    const instead = focus.length ? (inspector.noteOn("why") ?? "Asking…") : NOTHING_SELECTED;
    refill(
      this.#sentences,
      sentences ?? instead,
      () =>
        sentences?.map((text) => el(text.startsWith(" ") ? "p.step" : "p", {}, text)) ??
        el("p.note", {}, instead),
    );
    refill(this.#history, history, () => history.toReversed().map((each) => this.#moment(each)));
  }

  #describe(id) {
    const { world } = this.viewer;
    const entity = world.get(id);
    const { kind, owner = -1, facts } = entity ? this.#present(entity) : this.#absent(id);
    const whose = kind && (owner < 0 ? "Neutral" : world.nameOf(owner));
    const title = `${titled(kind?.name ?? "entity")} ${id}`;
    return { title, owner, facts: [whose, ...facts].filter(Boolean) };
  }

  #present(entity) {
    const { kind, owner, phase } = entity;
    const facts = [
      ...this.viewer.world.ruleset.facts(entity),
      phase && phase !== "none" && spaced(phase),
      entity.isUnfinished && "unfinished",
      entity.has(FLAGS.REMEMBERED) && "as last seen",
    ];
    return { kind, owner, facts };
  }

  /** What it was, or will be: a replay's server knows, and live the page remembers. */
  #absent(id) {
    const { world, inspector } = this.viewer;
    const { life } = inspector.answers;
    if (life) {
      const fact =
        world.tick < life.first_tick
          ? `appears at tick ${number(life.first_tick)}`
          : `gone since tick ${number(life.last_tick + 1)}`;
      return { kind: world.kinds[life.kind], owner: life.owner, facts: [fact] };
    }
    const { entity, tick, died } = world.gone.get(id) ?? {};
    if (!entity) return { facts: [inspector.hasAnswered("why") && "No entity has this id"] };
    const fact = died ? `gone since tick ${number(tick + 1)}` : `last seen at tick ${number(tick)}`;
    return { kind: entity.kind, owner: entity.owner, facts: [fact] };
  }

  #byKind() {
    return Map.groupBy(this.viewer.selection.entities, ({ kind }) => kind.name);
  }

  #kindChip(name, count) {
    const onclick = () =>
      this.viewer.selection.set(
        this.#byKind()
          .get(name)
          ?.map(({ id }) => id),
      );
    return el(
      "button",
      { onclick, title: "Select only these" },
      `${number(count)} × ${spaced(name)}`,
    );
  }

  #groupChip(digit, size) {
    const properties = {
      onclick: () => this.viewer.groups.select(digit),
      title: `Select group ${digit}`,
    };
    return el("button", properties, el("kbd", {}, digit), ` ${counted(size, "unit")}`);
  }

  #moment({ tick, text }) {
    const when = this.goToTick
      ? el("button.link", { onclick: () => this.goToTick(tick) }, tick)
      : el("span", {}, tick);
    return el("li", {}, when, el("span", {}, text));
  }
}

function card({ title, owner, facts }) {
  return [
    el("h3", {}, swatch(playerColour(owner), "round"), title),
    el(
      "p.facts",
      {},
      facts.map((each) => el("bdi", {}, each)),
    ),
  ];
}
