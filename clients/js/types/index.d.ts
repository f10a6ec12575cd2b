// docs/clients.md explains the client, and docs/protocol.md the messages.

import type * as protocol from "./protocol.js";

export * as protocol from "./protocol.js";

export type Point = readonly [number, number];
type Message<Type> = Extract<protocol.ServerMessage, { type: Type }>;

export interface LobbyOptions {
  /** Shown to others. */
  name?: string;
  /** The server's. */
  password?: string;
  /** For HOST:PORT: `true`, or options for Node's `tls.connect`. */
  tls?: boolean | object;
  /** For a URL, where there is no global one. */
  WebSocket?: new (url: string, subprotocol: string) => object;
}

export interface ConnectOptions extends LobbyOptions {
  /** A match's id. By default, the open match. */
  match?: string;
  matchPassword?: string;
  seat?: number;
  /** With `match`: retake a seat. */
  token?: string;
  /** With `false`, call `game.ready()` later. */
  ready?: boolean;
  /** Observe. The match must allow it, or give `adminToken`. */
  spectate?: boolean;
  adminToken?: string;
  /** How long to keep trying after a lost connection. By default, the server's rejoin period. */
  reconnectMs?: number;
}

/** Takes a seat, or observes. The address is HOST:PORT for TCP, or a URL for a WebSocket. */
export function connect(address: string | URL, options?: ConnectOptions): Promise<Game>;

/** Connects to list, create and control matches. */
export function lobby(address: string | URL, options?: LobbyOptions): Promise<Lobby>;

/** A field of bytes, such as the ground's `cells`, from either transport. */
export function bytesOf(field?: Uint8Array | string): Uint8Array;

/** The amount of each named resource, as in `view.stock`. */
export function stockOf(
  resources: protocol.Resources,
  names: readonly string[],
): Record<string, number>;

export class ServerError extends Error {
  constructor(code: string, message: string);
  /** One of the protocol's, or `connection_lost`, `bad_server` or `failed`. */
  code: string;
  /** The message without the code. */
  text: string;
}

export interface Result {
  tick: number;
  reason: string;
  winners: number[];
}

/** Iterate over it for one view a tick. Asking for the next ends the turn in step mode. */
export interface Game extends AsyncIterable<View> {
  /** Null for an observer. */
  readonly player: number | null;
  readonly scenario: protocol.Joined["scenario"];
  readonly match: protocol.MatchInfo;
  readonly token: string;
  readonly result: Result | null;

  ready(): void;
  /** Resolves with null if the match or the seat ends before the answer. */
  send(order: protocol.Order): Promise<protocol.Ack | protocol.Refused | null>;
  /** The points that one of your units would walk through. */
  route(unit: number, to: Point): Promise<Point[]>;
  /** Returns the function that stops it. */
  on(type: "connection_lost", listener: (cause: ServerError) => void): () => void;
  on<Type extends protocol.ServerMessage["type"]>(
    type: Type,
    listener: (message: Message<Type>) => void,
  ): () => void;
  /** This match's controls, over this connection. */
  admin(adminToken: string): Admin;
  request(message: protocol.ClientMessage): Promise<protocol.ServerMessage>;
  /** Gives the seat up. Its units stay. */
  leave(): Promise<void>;
  /** Disconnects, and keeps the seat for its token. */
  close(): void;
}

/** A row, with `x` and `y` in world units. */
export interface Entity extends Omit<protocol.Row, "kind"> {
  kind: string;
  idle: boolean;
}

export interface Queued {
  entity: number;
  place: number;
  /** A place in `protocol.CODES.OrderType`. */
  order: number;
  target: number;
  /** What the order makes, or "". */
  kind: string;
  /** The research or ability that it names, or "". */
  name: string;
  x: number;
  y: number;
}

/** `kind` and `owner` are the shooter's, and places are in world units. */
export interface Projectile extends Pick<
  Entity,
  "id" | "kind" | "owner" | "target" | "facing" | "x" | "y" | "goal_x" | "goal_y"
> {
  /** Until it lands. */
  ticks: number;
}

export interface View {
  readonly tick: number;
  readonly events: readonly protocol.Event[];
  /** A player's own. */
  readonly resources: Required<protocol.Resources>;
  /** The amount of each of the game's resources. */
  readonly stock: Readonly<Record<string, number>>;
  /** For an observer, every player's. */
  readonly stocks: readonly Required<protocol.Resources>[];
  /** For an observer, the state hash. */
  readonly hash: string | null;
  /** Those that the game's script makes public. */
  readonly vars: Readonly<Record<string, number | string>>;
  readonly rows: readonly Readonly<protocol.Row>[];

  entities(kind?: string): Entity[];
  queues(): Queued[];
  projectiles(): Projectile[];
}

/** Turns one match's `view` messages, given in order, into views. `connect` has one of its own. */
export class ViewReader {
  constructor(scenario: protocol.Joined["scenario"]);
  read(message: protocol.Update): View;
}

export interface Lobby {
  /** Resolves with the cause once the connection has closed. It does not reconnect. */
  readonly closed: Promise<ServerError>;

  matches(): Promise<protocol.MatchInfo[]>;
  maps(): Promise<string[]>;
  /** Makes a match, and does not join it. */
  create(map?: string, terms?: Omit<protocol.Create, "type" | "map" | "ref">): Promise<Admin>;
  admin(match: string, adminToken: string): Admin;
  request(message: protocol.ClientMessage): Promise<protocol.ServerMessage>;
  close(): void;
}

/** One match's controls. Each resolves with the match's tick, once it is done and recorded. */
export interface Admin {
  readonly id: string;
  readonly adminToken: string;

  pause(): Promise<number>;
  resume(): Promise<number>;
  /** Pauses, and advances this many ticks. */
  step(ticks?: number): Promise<number>;
  setSpeed(speed: number): Promise<number>;
  end(): Promise<number>;
  /** Before the start: has the server play the last free seat. */
  addComputer(level?: protocol.Computer["level"]): Promise<number>;
  /** Gives an order as no player. A paused match must be stepped before it resolves. */
  send(order: protocol.Order): Promise<number>;
}
