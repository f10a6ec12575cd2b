// The client against a scripted server, for what a healthy real one does not do on demand.

import assert from "node:assert/strict";
import { on, once } from "node:events";
import net from "node:net";
import { test } from "node:test";

import { connect } from "wayfield-client";

import { encodeFrame, FrameReader } from "../src/frames.js";

const STOP = { type: "stop", units: [1] };
const view = (tick, fields) => ({ type: "view", tick, entities: {}, ...fields });
const over = (reason, fields) => ({ type: "over", match: "m", tick: 9, reason, ...fields });
const scripted = (name, script) => test(name, { timeout: 20_000 }, script);

/** The server's end of one connection. */
class Peer {
  #heard;

  constructor(socket) {
    const reader = new FrameReader();
    this.socket = socket;
    this.#heard = on(socket, "message");
    socket.on("data", (chunk) => {
      for (const message of reader.feed(chunk)) socket.emit("message", message);
    });
  }

  say(...messages) {
    this.socket.write(Buffer.concat(messages.map(encodeFrame)));
  }

  async hear(type) {
    const [message] = (await this.#heard.next()).value;
    assert.equal(message.type, type);
    return message;
  }

  /** Answers `hello`, and returns the `join`. */
  async greet(timeout_ms = 10_000) {
    await this.hear("hello");
    this.say({ type: "welcome", protocol: 1, heartbeat_ms: 2000, timeout_ms, rejoin_ms: 10_000 });
    return this.hear("join");
  }

  async seat({ state = "running", timeout_ms, ...fields } = {}) {
    const join = await this.greet(timeout_ms);
    const match = { id: "m", mode: "step", state };
    const scenario = { ruleset: "rts", kinds: { oak: {}, worker: {} } };
    const seat = { player: 0, token: "t", last_seq: 0, ...fields };
    this.say({ type: "joined", ref: join.ref, match, scenario, ...seat });
    await this.hear("ready");
    return join;
  }

  async refuse(code, ...first) {
    const { ref } = await this.greet();
    this.say(...first, { type: "error", ref, code, message: "no" });
  }
}

async function listen(t) {
  const server = net.createServer().listen(0, "127.0.0.1");
  const sockets = on(server, "connection");
  await once(server, "listening");
  t.after(() => server.close());
  async function accept() {
    const [socket] = (await sockets.next()).value;
    t.after(() => socket.destroy());
    return new Peer(socket);
  }
  return { server, accept, address: `127.0.0.1:${server.address().port}` };
}

async function seated(t, terms, options) {
  const { server, accept, address } = await listen(t);
  const joining = connect(address, options);
  const peer = await accept();
  await peer.seat(terms);
  const game = await joining;
  t.after(() => game.close());
  return { server, accept, peer, game, views: game[Symbol.asyncIterator]() };
}

scripted("a view has names, world units and the zeros that the wire leaves out", async (t) => {
  const { peer, views } = await seated(t);
  const columns = { x: Buffer.from("80ffffff", "hex"), kind: Buffer.of(1), flags: Buffer.of(3) };
  const entities = { keyframe: true, added: Buffer.of(7, 0, 0, 0), columns };
  peer.say({ type: "invented_later" }, view(0, { entities, resources: { gold: 5 } }));
  const { value } = await views.next();
  const [{ id, x, kind, idle }] = value.entities("worker");
  assert.deepEqual([id, x, kind, idle], [7, -0.5, "worker", true]);
  assert.deepEqual([value.resources.gold, value.resources.lumber, value.events], [5, 0, []]);
  assert.deepEqual(value.entities("oak"), []);
  assert.throws(() => value.entities("wroker"), /no kind named wroker/);
});

scripted("a rejoin resends unanswered orders, then done, and repeats no tick", async (t) => {
  const { accept, peer, game, views } = await seated(t, { last_seq: 4 });
  peer.say(view(0));
  await views.next();
  const answers = [game.send(STOP), game.send(STOP)];
  const next = views.next();
  for (const type of ["order", "order", "done"]) await peer.hear(type);
  peer.say({ type: "refused", seq: 5, reason: "rate_limited" });
  peer.socket.end();

  await (await accept()).refuse("try_again");
  const again = await accept();
  const { match, token } = await again.seat({ last_seq: 6 });
  assert.deepEqual([match, token], ["m", "t"]);
  assert.deepEqual(await again.hear("order"), { type: "order", seq: 6, order: STOP });
  assert.equal((await again.hear("done")).tick, 0);
  again.say(view(0), { type: "ack", seq: 6, tick: 1 }, view(1));
  assert.equal((await next).value.tick, 1);
  assert.deepEqual([(await answers[0]).type, (await answers[1]).type], ["refused", "ack"]);
});

scripted("a seat lost in the lobby is taken afresh", async (t) => {
  const { accept, peer, game } = await seated(t, { state: "lobby" });
  const answer = game.send(STOP);
  await peer.hear("order");
  peer.socket.end();
  await (await accept()).refuse("bad_token");
  const { match, token } = await (await accept()).seat({ player: 1, token: "u" });
  assert.deepEqual([match, token, game.player, await answer], [undefined, undefined, 1, null]);
});

scripted("pings are answered, and a silent server is dialled again", async (t) => {
  const { accept, peer } = await seated(t, { timeout_ms: 1000 });
  peer.say({ type: "ping", nonce: 2 ** 53 - 1 });
  assert.equal((await peer.hear("pong")).nonce, 2 ** 53 - 1);
  assert.equal((await (await accept()).seat()).token, "t");
});

scripted("a bot that falls behind skips views but no event", async (t) => {
  const { peer, game } = await seated(t);
  const ticks = [...Array(60).keys()];
  const answer = game.send(STOP);
  peer.say(...ticks.map((tick) => view(tick, { events: [{ tick }] })), over("tick_limit"));
  assert.equal(await answer, null);
  const seen = [];
  for await (const each of game) seen.push(each);
  const eventTicks = seen.flatMap(({ events }) => events.map(({ tick }) => tick));
  assert.deepEqual([seen.map(({ tick }) => tick), eventTicks], [ticks.slice(50), ticks]);
  assert.deepEqual(game.result, { tick: 9, reason: "tick_limit", winners: [] });
});

for (const [code, message] of [
  ["replaced", { type: "goodbye", code: "replaced", message: "a newer connection" }],
  ["failed", over("failed", { message: "the disk is full" })],
  ["bad_server", view(0, { entities: { moved: Buffer.alloc(8) } })],
]) {
  scripted(`the loop ends with the error ${code}`, async (t) => {
    const { peer, views } = await seated(t);
    peer.say(message);
    await assert.rejects(views.next(), { name: "ServerError", code });
  });
}

scripted("a server that stays away is given up", async (t) => {
  const { server, peer, views } = await seated(t, {}, { reconnectMs: 100 });
  server.close();
  peer.socket.end();
  await assert.rejects(views.next(), { code: "connection_lost" });
});

scripted("a token for a finished match gives match_over", async (t) => {
  const { accept, address } = await listen(t);
  const refused = assert.rejects(connect(address, { match: "m", token: "t" }), {
    code: "match_over",
  });
  await (await accept()).refuse("match_over", over("decided"));
  await refused;
});

test("an address needs a port", () => assert.rejects(connect("127.0.0.1"), /HOST:PORT/));
