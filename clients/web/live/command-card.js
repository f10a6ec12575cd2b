// The buttons for a selection's commands. They last for as long as the same commands do.

import { el, refill, section } from "../dom.js";

export const nameOf = ({ group, label, isOn }) =>
  group && isOn === undefined ? `${group} ${label.toLowerCase()}` : label;

export class CommandCard {
  #grid = el("div.commands");
  #prompt = el("p.note");
  #commands = [];
  #buttons = [];
  node = section("Orders", this.#grid, this.#prompt);

  /** `press` is given a command and the click. */
  constructor(press) {
    this.press = press;
  }

  show(commands, prompt) {
    this.#commands = commands;
    this.node.hidden = !commands.length;
    this.#prompt.textContent = prompt;
    refill(this.#grid, commands.map(nameOf), () => this.#build());
    commands.forEach(({ detail = "", hint = "", isOn = null, isOutOfReach, isDisabled }, place) => {
      const button = this.#buttons[place];
      Object.assign(button, { title: hint, ariaPressed: isOn, disabled: Boolean(isDisabled) });
      button.classList.toggle("dear", Boolean(isOutOfReach));
      if (button.lastChild.textContent !== detail) button.lastChild.textContent = detail;
    });
  }

  #build() {
    this.#buttons = this.#commands.map((command, place) =>
      el(
        "button.command",
        {
          ariaLabel: nameOf(command),
          onclick: (event) => this.press(this.#commands[place], event),
        },
        el("span", {}, command.label),
        command.key && el("kbd", {}, command.key),
        el("small"),
      ),
    );
    const groups = Map.groupBy(this.#buttons, (_, place) => this.#commands[place].group);
    return [...groups].map(([group, buttons]) => [
      group && el("small.group", {}, group),
      el(group === "Stance" ? "div.grid.three" : "div.grid", {}, buttons),
    ]);
  }
}
