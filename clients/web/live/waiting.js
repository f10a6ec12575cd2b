// What the banner offers while a match waits for players: a link, and a command for a bot.

import { el } from "../dom.js";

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

export function invitations(terms) {
  return [
    "Send a player this link:",
    copyable("Link", new URL(`#play=${terms.match}`, location.href).href),
    "Or seat a bot from a terminal:",
    copyable("Command", botCommand(terms)),
  ];
}
