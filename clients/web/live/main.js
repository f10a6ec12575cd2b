// The page of `wayfield serve` and `demo`: the lobby, and then one match.

import { el } from "../dom.js";
import { Shell, address, setAddress } from "../shell.js";
import { titled } from "../words.js";
import { Connection } from "./connection.js";
import { Lobby } from "./lobby.js";
import { Match } from "./match.js";

const RETRY_MS = 1000;

// This tab's ticket outlives a reload, so that reloading keeps the seat.
const remembered = (key) => JSON.parse(sessionStorage.getItem(key));
const remember = (key, value) => sessionStorage.setItem(key, JSON.stringify(value));

const shell = new Shell();
const connection = new Connection({ opened, lost, heard: (message) => match?.hear(message) });
const lobby = new Lobby(shell, connection, enter);
const watched = address().get("watch");
let ticket =
  watched && watched !== remembered("ticket")?.match
    ? { type: "spectate", match: watched }
    : remembered("ticket");
let match = null;

connection.name = lobby.name;
connection.password = remembered("password") ?? "";
shell.state("Connecting", "waiting");
shell.banner("Connecting…", `To ${location.host}`);
connection.open();
addEventListener("hashchange", () => location.reload());

function opened() {
  shell.clearBanner();
  shell.state("Connected", "good");
  if (ticket) present(ticket);
  else lobby.show();
}

/** Join or watch from the lobby. A name is given in the greeting, so a new one needs another. */
function enter(request) {
  ticket = request;
  if (connection.name === lobby.name) return present(request);
  connection.name = lobby.name;
  return connection.open();
}

async function present(request) {
  let joined;
  try {
    joined = await connection.ask(request);
  } catch (refusal) {
    return refused(request, refusal);
  }
  const isPlayer = joined.player !== null;
  keep({ ...request, match: joined.match.id, ...(isPlayer && { token: joined.token }) });
  if (!isPlayer) setAddress({ watch: joined.match.id });
  lobby.hide();
  match ??= new Match(shell, connection, joined, { leave, ended });
  return match.resume(joined);
}

function refused(request, { code, message }) {
  if (code === "disconnected" || match?.isOver) return;
  if (code === "try_again") {
    setTimeout(() => ticket === request && present(request), RETRY_MS);
  } else if (code === "bad_token" && !match?.hasStarted) {
    present({ ...request, token: "", ...(match && { seat: match.world.player }) }); // a lobby frees a dropped seat
  } else if (match) {
    ended();
    match.stop("The match is gone", `${titled(message)}.`);
  } else {
    keep(null);
    setAddress({});
    lobby.show();
    shell.toast(`${titled(message)}.`);
  }
}

function keep(next) {
  if ((next ?? ticket)?.type === "join") remember("ticket", next); // watching forfeits no seat
  ticket = next;
}

function ended() {
  keep(null);
  setAddress({});
  connection.close();
}

async function leave() {
  await connection.ask({ type: "leave" }).catch(() => null); // we go whether or not it hears
  ended();
  const isUp = await fetch("healthz").then(
    (response) => response.ok,
    () => false,
  );
  if (isUp) return location.reload();
  const retry = el("button", { onclick: leave }, "Try again");
  return shell.banner(
    "The server has stopped",
    "Its replay opens with `wayfield replay view`.",
    retry,
  );
}

function lost(goodbye, willRetry) {
  shell.state(willRetry ? "Reconnecting" : "Disconnected", "bad");
  const cause = goodbye ? `${titled(goodbye.message)}.` : "The server is not answering.";
  if (goodbye?.code === "bad_password") askForPassword();
  else if (willRetry) shell.banner("Disconnected", `${cause} Trying again…`);
  else
    shell.banner(
      "Disconnected",
      cause,
      el("button", { onclick: () => connection.open() }, "Connect again"),
    );
}

function askForPassword() {
  const field = el("input", { type: "password", ariaLabel: "Server password", maxLength: 256 });
  const onsubmit = (event) => {
    event.preventDefault();
    remember("password", (connection.password = field.value));
    connection.open();
  };
  const text = connection.password ? "That password is wrong." : "This server needs its password.";
  shell.banner(
    "Password",
    text,
    el("form.row", { onsubmit }, field, el("button.primary", {}, "Connect")),
  );
  field.focus();
}
