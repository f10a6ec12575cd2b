// The selection, and the server's account of why its first entity does what it does.

import { FLAG, PHASES, RESOURCES } from "../codes.js";
import { el, refill, section, swatch } from "../dom.js";
import { playerColour } from "../palette.js";
import { number, spaced, titled } from "../words.js";

export class Details {
  #summary = el("div.summary");
  #why = el("div.why");
  summary = section("Selection", this.#summary);
  why = section("Why", this.#why);
  goToTick = null; // in a replay, what a click on a moment of the history does

  constructor(viewer) {
    this.viewer = viewer;
  }

  update() {
    const { focus, inspector } = this.viewer;
    const [lead, groups] = [this.#lead(focus[0]), focus.length > 1 ? this.#groups(focus) : []];
    refill(this.#summary, [lead, groups.map(([name, ids]) => [name, ids.length])], () => [
      lead ? this.#card(lead) : el("p.note", {}, "Click a unit, or drag a box round several."),
      groups.length > 0 &&
        el(
          "div.chips",
          {},
          groups.map(([name, ids]) => this.#chip(name, ids)),
        ),
    ]);
    const { why, note = "Asking…" } = inspector.answers;
    const instead = focus.length
      ? note
      : "A selected unit explains here what it is doing, and what it waits for.";
    refill(this.#why, why ?? instead, () => (why ? this.#account(why) : el("p.note", {}, instead)));
  }

  #lead(id) {
    const { world } = this.viewer;
    const { table } = world;
    const row = table.rowOf(id);
    if (row < 0) return id ? { title: `Entity ${id}`, owner: -1, facts: ["Not in view"] } : null;
    const [kind, owner, amount] = [world.kindOf(row), table.owner[row], table.amount[row]];
    const facts = [
      owner < 0 ? "Neutral" : world.nameOf(owner),
      ...world.ruleset.facts(kind, table.hp[row], amount),
      kind.resource && `${number(amount)} ${kind.resource}`,
      table.carrying[row] && `carrying ${amount} ${RESOURCES[table.carrying[row]]}`,
      table.phase[row] && spaced(PHASES[table.phase[row]] ?? ""),
      table.flags[row] & FLAG.UNFINISHED && "unfinished",
      table.flags[row] & FLAG.REMEMBERED && "as last seen",
    ];
    return { title: `${titled(kind.name)} ${id}`, owner, facts: facts.filter(Boolean) };
  }

  #card({ title, owner, facts }) {
    return [
      el("h3", {}, swatch(playerColour(owner), "round"), title),
      el(
        "p.facts",
        {},
        facts.map((each) => el("bdi", {}, each)),
      ),
    ];
  }

  #groups(ids) {
    const { world } = this.viewer;
    const living = ids.filter((id) => world.table.rowOf(id) >= 0);
    return [...Map.groupBy(living, (id) => world.kindOf(world.table.rowOf(id)).name)];
  }

  #chip(name, ids) {
    const narrow = () =>
      this.viewer.selection.set(new Map(this.#groups(this.viewer.focus)).get(name));
    return el(
      "button",
      { onclick: narrow, title: "Select only these" },
      `${number(ids.length)} × ${spaced(name)}`,
    );
  }

  #account({ sentences, history = [] }) {
    const when = (tick) =>
      this.goToTick
        ? el("button.link", { onclick: () => this.goToTick(tick) }, tick)
        : el("span", {}, tick);
    return [
      sentences.map((text) => el(text.startsWith(" ") ? "p.step" : "p", {}, text)),
      el(
        "ol.history",
        {},
        history
          .toReversed()
          .map(({ tick, text }) => el("li", {}, when(tick), el("span", {}, text))),
      ),
    ];
  }
}
