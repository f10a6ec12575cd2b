// The page of `wayfield serve` and `demo`: the lobby, and then one match.
// Its address ends in `#play=ID` or `#watch=ID` while it is in one.

import { askForPassword } from "../dialogs.js";
import { el } from "../dom.js";
import { Shell, address, setAddress } from "../shell.js";
import { sentence } from "../words.js";
import { Lobby } from "./lobby.js";
import { Match } from "./match.js";
import { forgetOld, heldSeat, ownToken, recordOf } from "./seats.js";
import { Server, sleep } from "./server.js";

const RETRY_MS = 1000;
const WORTH_RETRYING = ["try_again", "connection_lost"];

const shell = new Shell();
const server = new Server(shell);
const lobby = new Lobby(shell, server, enter);

/** Join or watch, with `connect`'s options. Resolves with whether the page is now in the match. */
async function enter(options) {
  const adminToken = server.adminTokenFor(options.match);
  try {
    const game = await server.connect({ adminToken, ...options });
    lobby.hide();
    shell.clearLabels();
    setAddress({ [options.spectate ? "watch" : "play"]: options.match });
    new Match(shell, server, game, options.matchPassword).play();
    return true;
  } catch (refusal) {
    if (!refusal.code) throw refusal;
    const next = await nextTry(options, refusal);
    return next ? enter(next) : false;
  }
}

/** The options to try after a refusal, or null if there is no use in it. */
async function nextTry(options, { code, text }) {
  if (WORTH_RETRYING.includes(code)) {
    await sleep(RETRY_MS);
    await server.lobby();
    return options;
  }
  if (code === "bad_password") {
    const why = options.matchPassword ? "That password is wrong." : "This match has a password.";
    const matchPassword = await askForPassword("Match password", why);
    return matchPassword === null ? null : { ...options, matchPassword };
  }
  // A lobby frees the seat of a page that is reloaded.
  if (code === "bad_token" && options.token) return { ...options, token: undefined };
  const { replay } = recordOf(options.match);
  if (code === "match_over" && replay)
    shell.label("That match is over. ", el("a", { href: replay }, "Open its replay"));
  else shell.toast(sentence(text));
  return null;
}

/** What the address asks for, if that needs no choice from the visitor. */
async function wanted() {
  const [watch, match] = [address().get("watch"), address().get("play")];
  const connection = await server.lobby();
  if (watch) return { match: watch, spectate: true };
  if (!match) return null;
  if (ownToken(match)) return { match, token: ownToken(match) };
  const listed = (await connection.matches().catch(() => [])).find(({ id }) => id === match);
  const { tokens, adminToken } = recordOf(match);
  const [token] = Object.values(tokens);
  if (!listed || (adminToken && !token)) return { match, token }; // it has ended, or we just made it
  const seat = heldSeat(listed);
  return seat?.isEmpty ? { match, token: seat.token } : null;
}

forgetOld();
shell.state("Connecting", "waiting");
addEventListener("hashchange", () => location.reload());
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
const options = await wanted();
if (!options || !(await enter(options))) {
  if (options) setAddress({});
  lobby.show(address().get("play"));
}
