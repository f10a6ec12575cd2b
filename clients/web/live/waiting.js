// What the banner offers while a match waits for players: a computer, a link, and a bot's command.

import { el } from "../dom.js";
import { levelList } from "./create-form.js";

const quoted = (word) =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

function botCommand({ match, tcpPort, password, matchPassword }) {
  const words = [
    ...["wayfield", "bot", `${location.hostname}:${tcpPort}`, "--match", match],
    location.protocol === "https:" && "--tls",
    password && `--password=${password}`,
    matchPassword && `--match-password=${matchPassword}`,
  ];
  return words.filter(Boolean).map(quoted).join(" ");
}

function copyable(label, text) {
  const code = el("code", { ariaLabel: label }, text);
  const button = el("button", { ariaLabel: `Copy the ${label.toLowerCase()}` }, "Copy");
  button.onclick = async () => {
    getSelection().selectAllChildren(code);
    // Only a secure page has a clipboard. On others the text is left selected.
    await navigator.clipboard?.writeText(text).then(
      () => (button.textContent = "Copied"),
      () => {},
    );
  };
  return el("div.copyable", {}, code, button);
}

const level = Object.assign(levelList(), { ariaLabel: "Level" }); // kept as the banner changes

/** `add` is given the level. The second click of a double click adds no second computer. */
export function computerOffer(text, add) {
  const button = el("button.primary", {}, text);
  button.onclick = async ({ detail }) => {
    button.disabled = true;
    if (detail < 2) await add(level.value);
    button.disabled = false;
  };
  return el("div.row", {}, level, button);
}

export function invitations(terms) {
  return [
    "To invite a player, send this link:",
    copyable("Link", new URL(`#play=${terms.match}`, location.href).href),
    "To seat a bot, run this:",
    copyable("Command", botCommand(terms)),
  ];
}
