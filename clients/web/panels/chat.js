// Over the map: what has been said up to the tick on show, and a player's line to say more.

import { LIMITS } from "../client.js";
import { el, refill, swatch } from "../dom.js";
import { playerColour } from "../palette.js";

const LINES_SHOWN = 50;

export class Chat {
  #events = [];
  #log = el("ol", { role: "log" });
  node = el("div.chat", { role: "region", ariaLabel: "Chat" }, this.#log);

  constructor(world) {
    this.world = world;
  }

  /** Take the chat among these events, and any text that a script tells. */
  add(events) {
    for (const event of events) {
      const { type, tick, data } = event;
      if (type === "chat") this.#events.push(event);
      if (type === "told" && typeof data === "string") this.#events.push({ tick, text: data });
    }
  }

  /** Add the line to type in. `say` is given an order, and resolves with whether it was taken. */
  open(keys, say) {
    const field = el("input", {
      ariaLabel: "Say",
      placeholder: "Enter to chat",
      maxLength: LIMITS.CHAT_MAX,
      autocomplete: "off",
    });
    const team = el("input", { type: "checkbox" });
    const { teams, player } = this.world;
    const hasAllies = teams.some((each, other) => each === teams[player] && other !== player);
    field.onkeydown = ({ key }) => {
      if (key === "Escape") field.blur();
    };
    const onsubmit = async (event) => {
      event.preventDefault();
      const text = field.value.trim().toWellFormed();
      field.value = "";
      field.blur();
      if (text && !(await say({ type: "chat", text, team: team.checked }))) field.value ||= text;
    };
    this.node.append(
      el("form", { onsubmit }, field, hasAllies && el("label.switch", {}, team, "To the team")),
    );
    keys.add("Order", ["Enter"], "Chat", { enter: () => field.focus() });
  }

  update() {
    const end = this.#events.findLastIndex(({ tick }) => tick <= this.world.tick) + 1;
    const events = this.#events.slice(Math.max(end - LINES_SHOWN, 0), end);
    // The list runs bottom up, so that it stays scrolled to the newest.
    refill(this.#log, end, () => events.toReversed().map((event) => this.#line(event)));
  }

  #line({ player, text, reason }) {
    const speaker = player !== undefined && [
      swatch(playerColour(player), "round"),
      el("bdi.name", {}, this.world.nameOf(player)),
      reason === "team" && el("span.you", {}, "team"),
    ];
    return el(speaker ? "li" : "li.notice", {}, speaker, el("bdi", {}, text));
  }
}
