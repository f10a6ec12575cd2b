// Compiled by `npm run check`, and never run: the declarations against the source, and in use.

import * as declared from "wayfield-client";

import type { Game } from "../src/game.js";
import type * as source from "../src/index.js";
import type { Admin, Lobby } from "../src/lobby.js";
import type { View } from "../src/view.js";

/** Compiles only for `never`, so an error names the member that one side lacks. */
type None<_ extends never> = true;
type OnOneSide<A, B> = Exclude<keyof A, keyof B> | Exclude<keyof B, keyof A>;

export type SameMembers = [
  None<OnOneSide<typeof source, typeof declared>>,
  None<OnOneSide<typeof source.protocol, typeof declared.protocol>>,
  None<OnOneSide<source.ServerError, declared.ServerError>>,
  None<OnOneSide<source.ViewReader, declared.ViewReader>>,
  None<OnOneSide<Game, declared.Game>>,
  None<OnOneSide<View, declared.View>>,
  None<OnOneSide<Lobby, declared.Lobby>>,
  None<OnOneSide<Admin, declared.Admin>>,
];

const lobby = await declared.lobby("127.0.0.1:7777");
const match = await lobby.create("two-fords", { players: 1, paused: true });
const game = await declared.connect("http://127.0.0.1:7778", { match: match.id });
game.on("status", ({ match }) => match.seats.map((seat) => seat.name));
game.on("connection_lost", (cause) => cause.code);
for await (const view of game) {
  const [{ id, x, y }] = view.entities("peasant");
  const answer = await game.send({ type: "move", units: [id], to: [x, y + view.resources.gold] });
  if (answer?.type === "refused") answer.reason.toUpperCase();
  // @ts-expect-error: a move needs `to`
  game.send({ type: "move", units: [id] });
  // @ts-expect-error: there is no such order
  game.send({ type: "dance", units: [id] });
  // @ts-expect-error: there is no such column
  view.rows[0].colour;
}
// @ts-expect-error: there is no such mode
lobby.create("two-fords", { mode: "turns" });
