// Questions that wait for an answer. Esc dismisses one, and it then resolves with null.

import { LIMITS } from "./client.js";
import { el } from "./dom.js";

function ask(heading, text, controls) {
  const form = el("form", { method: "dialog" }, el("h1", {}, heading), el("p", {}, text), controls);
  const dialog = el("dialog.question", { ariaLabel: heading }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue || null);
    };
  });
}

/** Resolves with the choice that was pressed. The first is the usual one. */
export function choose(heading, text, choices) {
  const buttons = choices.map((value, place) =>
    el(place ? "button" : "button.primary", { value }, value),
  );
  return ask(
    heading,
    text,
    el("div.row", {}, buttons, el("button", { value: "", autofocus: true }, "Cancel")),
  );
}

export async function askForPassword(label, text) {
  const field = el("input", { type: "password", ariaLabel: label, maxLength: LIMITS.SECRET_MAX });
  const button = el("button.primary", { value: "given" }, "Continue");
  return (await ask("Password", text, el("div.row", {}, field, button))) && field.value;
}
