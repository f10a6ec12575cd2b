// Written by protocol/generate.py. Do not edit.
// Bytes are a Uint8Array over TCP, and base64 over a WebSocket.

export type ClientMessage =
  | Hello
  | ListMatches
  | Create
  | Join
  | Spectate
  | Recall
  | Leave
  | AskRoute
  | Control
  | Script
  | Ready
  | Submit
  | Done
  | Ping
  | Pong;

export type ServerMessage =
  | Welcome
  | Matches
  | Created
  | Joined
  | Path
  | Recalled
  | Ok
  | Error
  | Status
  | Update
  | State
  | Step
  | Ack
  | Refused
  | Over
  | Goodbye
  | Ping
  | Pong;

export type Order =
  | Move
  | AttackMove
  | Patrol
  | Attack
  | Follow
  | Harvest
  | Repair
  | UseGate
  | Stop
  | Hold
  | Stance
  | ReturnResources
  | Build
  | Train
  | Research
  | Cast
  | Autocast
  | Rally
  | Cancel
  | Resign
  | HexMove
  | WaitTurn
  | Defend
  | Chat
  | GameMessage
  | Spawn
  | Remove
  | SetPosition
  | SetXY
  | SetPropWindow
  | SetPathing
  | SetElevator
  | SetHp
  | SetOwner
  | Grant
  | SetStock
  | Reveal
  | EndMatch
  | Tell
  | SetVars;

/** The first message. Unknown fields are ignored, so any two versions can greet. */
export interface Hello {
  type: "hello";
  protocol: number;
  name?: string;
  password?: string;
}

/** Ask for the matches and the maps. */
export interface ListMatches {
  type: "list";
  ref?: number;
}

/** Make a match. It starts once every seat is taken and ready. */
export interface Create {
  type: "create";
  map?: string;
  players?: number | null;
  name?: string;
  mode?: "realtime" | "step";
  speed?: number;
  deadline_ms?: number;
  ticks?: number | null;
  seed?: number | null;
  password?: string;
  observers?: boolean;
  paused?: boolean;
  rules?: Record<string, boolean | number | string | null>;
  admin_token?: string;
  computers?: ReadonlyArray<Computer>;
  lockstep?: boolean;
  ref?: number;
}

/** A seat that the server plays. Left out, `seat` is one of the last that are free. */
export interface Computer {
  seat?: number | null;
  level?: "easy" | "hard" | "normal";
}

/** Take a seat: in the open match, in a named one, or the one that a token stands for. */
export interface Join {
  type: "join";
  match?: string;
  password?: string;
  seat?: number | null;
  token?: string;
  lockstep?: Record<string, number> | null;
  ref?: number;
}

/** Watch everything, in a match that allows observers or with an admin token. */
export interface Spectate {
  type: "spectate";
  match?: string;
  password?: string;
  admin_token?: string;
  lockstep?: Record<string, number> | null;
  ref?: number;
}

/** Lockstep: ask for the state of a past tick, to compare with one whose hash differed. */
export interface Recall {
  type: "recall";
  tick: number;
  ref?: number;
}

/** Give up the seat for good, or stop watching. */
export interface Leave {
  type: "leave";
  ref?: number;
}

/** Ask which way a unit would go. Nothing changes. */
export interface AskRoute {
  type: "route";
  unit: number;
  to: readonly [number, number];
  ref?: number;
}

/** Admin: work a match's clock, or give a free seat to a computer before the start. */
export interface Control {
  type: "control";
  match: string;
  admin_token: string;
  action: "add_computer" | "end" | "pause" | "resume" | "speed" | "step";
  ticks?: number;
  speed?: number;
  level?: "easy" | "hard" | "normal";
  ref?: number;
}

/** Admin: give an order as no player. The reply follows the step that applies it. */
export interface Script {
  type: "script";
  match: string;
  admin_token: string;
  order: Move | AttackMove | Patrol | Attack | Follow | Harvest | Repair | UseGate | Stop | Hold | Stance | ReturnResources | Build | Train | Research | Cast | Autocast | Rally | Cancel | Resign | HexMove | WaitTurn | Defend | Chat | GameMessage | Spawn | Remove | SetPosition | SetXY | SetPropWindow | SetPathing | SetElevator | SetHp | SetOwner | Grant | SetStock | Reveal | EndMatch | Tell | SetVars;
  ref?: number;
}

/** Walk to a point. A group gets a formation slot each. */
export interface Move {
  type: "move";
  units: ReadonlyArray<number>;
  to: readonly [number, number];
  queue?: boolean;
  facing?: number | null;
  partial?: boolean;
}

/** Walk to a point, fighting whatever comes into reach on the way. */
export interface AttackMove {
  type: "attack_move";
  units: ReadonlyArray<number>;
  to: readonly [number, number];
  queue?: boolean;
  partial?: boolean;
}

/** Attack-move between here and a point until told otherwise. */
export interface Patrol {
  type: "patrol";
  units: ReadonlyArray<number>;
  to: readonly [number, number];
  queue?: boolean;
  partial?: boolean;
}

/** Chase a target and fight it. */
export interface Attack {
  type: "attack";
  units: ReadonlyArray<number>;
  target: number;
  queue?: boolean;
  partial?: boolean;
}

/** Stay near a target. */
export interface Follow {
  type: "follow";
  units: ReadonlyArray<number>;
  target: number;
  queue?: boolean;
  partial?: boolean;
}

/** Work a mine or a tree, carrying each load to the nearest depot. */
export interface Harvest {
  type: "harvest";
  units: ReadonlyArray<number>;
  target: number;
  queue?: boolean;
  partial?: boolean;
}

/** Mend a friendly building, or carry on building an unfinished one. */
export interface Repair {
  type: "repair";
  units: ReadonlyArray<number>;
  target: number;
  queue?: boolean;
  partial?: boolean;
}

/** Walk into a Way Gate and come out at its exit. */
export interface UseGate {
  type: "use_gate";
  units: ReadonlyArray<number>;
  target: number;
  queue?: boolean;
  partial?: boolean;
}

/** Drop every order. A building's training is refunded. */
export interface Stop {
  type: "stop";
  units: ReadonlyArray<number>;
  queue?: boolean;
  partial?: boolean;
}

/** Stand fast: fight what is in range, but never chase or step aside. */
export interface Hold {
  type: "hold";
  units: ReadonlyArray<number>;
  queue?: boolean;
  partial?: boolean;
}

/** Set how far units go in fights of their own: "guard", "aggressive" or "passive". */
export interface Stance {
  type: "stance";
  units: ReadonlyArray<number>;
  value: string;
  partial?: boolean;
}

/** Carry the present load to a depot. */
export interface ReturnResources {
  type: "return_resources";
  units: ReadonlyArray<number>;
  queue?: boolean;
  partial?: boolean;
}

/** Put up a building. The first unit founds it and the others help. */
export interface Build {
  type: "build";
  units: ReadonlyArray<number>;
  kind: string;
  at: readonly [number, number];
  queue?: boolean;
  partial?: boolean;
}

/** Add a unit to each building's training queue. It always appends. */
export interface Train {
  type: "train";
  units: ReadonlyArray<number>;
  kind: string;
  queue?: boolean;
  partial?: boolean;
}

/** Add research to the queue of the least busy of these buildings. It always appends. */
export interface Research {
  type: "research";
  units: ReadonlyArray<number>;
  name: string;
  queue?: boolean;
  partial?: boolean;
}

/** Have each use an ability: on a target, at a point, or with neither on itself. */
export interface Cast {
  type: "cast";
  units: ReadonlyArray<number>;
  name: string;
  target?: number | null;
  at?: readonly [number, number] | null;
  queue?: boolean;
  partial?: boolean;
}

/** Switch the unbidden use of an ability on or off. */
export interface Autocast {
  type: "autocast";
  units: ReadonlyArray<number>;
  name: string;
  value: boolean;
  partial?: boolean;
}

/** Send the units that these buildings train to a point, a mine or tree, or a unit to follow. */
export interface Rally {
  type: "rally";
  units: ReadonlyArray<number>;
  to?: readonly [number, number] | null;
  queue?: boolean;
  target?: number | null;
  partial?: boolean;
}

/** Refund one entry of each building's queue, from 0; with no index, an unfinished building. */
export interface Cancel {
  type: "cancel";
  units: ReadonlyArray<number>;
  index?: number | null;
  partial?: boolean;
}

/** Give up the match. */
export interface Resign {
  type: "resign";
}

/** Hex battle: go to a hex by its number, and strike `target` from there if one is given. */
export interface HexMove {
  type: "hex_move";
  units: ReadonlyArray<number>;
  hex: number;
  target?: number | null;
  partial?: boolean;
}

/** Hex battle: put this turn off until the end of the round. */
export interface WaitTurn {
  type: "wait";
  units: ReadonlyArray<number>;
  partial?: boolean;
}

/** Hex battle: spend the turn on a better defence, which lasts until the next one. */
export interface Defend {
  type: "defend";
  units: ReadonlyArray<number>;
  partial?: boolean;
}

/** Say something to everyone, or to one's own team. */
export interface Chat {
  type: "chat";
  text: string;
  team?: boolean;
}

/** Send plain data to the game's script. */
export interface GameMessage {
  type: "message";
  data: unknown;
}

/** Script: make an entity. `order` is its first, written without `units`. */
export interface Spawn {
  type: "spawn";
  kind: string;
  at: readonly [number, number];
  owner?: number | null;
  hp?: number | null;
  order?: Record<string, unknown> | null;
}

/** Script: take an entity out of the world. */
export interface Remove {
  type: "remove";
  target: number;
}

/** Script: put units at the first free place on a spiral round a point. */
export interface SetPosition {
  type: "set_position";
  units: ReadonlyArray<number>;
  to: readonly [number, number];
  partial?: boolean;
}

/** Script: put units exactly at a point, legal or not. */
export interface SetXY {
  type: "set_xy";
  units: ReadonlyArray<number>;
  to: readonly [number, number];
  partial?: boolean;
}

/** Script: set the propulsion window in degrees. At zero a unit turns but holds. */
export interface SetPropWindow {
  type: "set_prop_window";
  units: ReadonlyArray<number>;
  value: number;
  partial?: boolean;
}

/** Script: switch all collision off (false or 0) or on for these units. */
export interface SetPathing {
  type: "set_pathing";
  units: ReadonlyArray<number>;
  value: boolean | number;
  partial?: boolean;
}

/** Script: set elevators to level 1, 2 or 3. */
export interface SetElevator {
  type: "set_elevator";
  units: ReadonlyArray<number>;
  value: number;
  partial?: boolean;
}

/** Script: set hit points, even above the kind's own. Zero kills. */
export interface SetHp {
  type: "set_hp";
  units: ReadonlyArray<number>;
  value: number;
  partial?: boolean;
}

/** Script: hand units or buildings over, without their orders. With no owner, to nobody. */
export interface SetOwner {
  type: "set_owner";
  units: ReadonlyArray<number>;
  owner?: number | null;
  partial?: boolean;
}

/** Script: add to a player's stock of one resource, or take from it as far as it goes. */
export interface Grant {
  type: "grant";
  owner: number;
  resource: string;
  value: number;
}

/** Script: set a player's stock of one resource. */
export interface SetStock {
  type: "set_stock";
  owner: number;
  resource: string;
  value: number;
}

/** Script: let a player's team see the rectangle between two corners, for a time. */
export interface Reveal {
  type: "reveal";
  owner: number;
  area: readonly [readonly [number, number], readonly [number, number]];
  ticks?: number;
}

/** Script: end the match with these winners, or in a draw. */
export interface EndMatch {
  type: "end_match";
  winners?: ReadonlyArray<number>;
}

/** Script: send plain data to one player, or to all. */
export interface Tell {
  type: "tell";
  data: unknown;
  owner?: number | null;
}

/** Script: set some of the match's `vars`, or delete those given as null; and show some. */
export interface SetVars {
  type: "set_vars";
  values?: Record<string, number | string | null>;
  public?: ReadonlyArray<string>;
}

/** Agree to start. */
export interface Ready {
  type: "ready";
}

/** Give an order as this seat. `seq` rises with each new order. */
export interface Submit {
  type: "order";
  seq: number;
  order: Move | AttackMove | Patrol | Attack | Follow | Harvest | Repair | UseGate | Stop | Hold | Stance | ReturnResources | Build | Train | Research | Cast | Autocast | Rally | Cancel | Resign | HexMove | WaitTurn | Defend | Chat | GameMessage | Spawn | Remove | SetPosition | SetXY | SetPropWindow | SetPathing | SetElevator | SetHp | SetOwner | Grant | SetStock | Reveal | EndMatch | Tell | SetVars;
}

/** Step mode: this seat has no more orders for any view up to `tick`. */
export interface Done {
  type: "done";
  tick: number;
}

/** From either end, as a heartbeat. The other answers with `pong`. */
export interface Ping {
  type: "ping";
  nonce?: number;
}

/** The answer to the `ping` with the same nonce. */
export interface Pong {
  type: "pong";
  nonce?: number;
}

/** The answer to `hello`. */
export interface Welcome {
  type: "welcome";
  protocol: number;
  heartbeat_ms: number;
  timeout_ms: number;
  rejoin_ms: number;
}

/** The reply to `list`. */
export interface Matches {
  type: "matches";
  ref: number;
  matches: ReadonlyArray<MatchInfo>;
  maps: ReadonlyArray<string>;
}

/** `state` is lobby, starting, running, paused or over. A seat's place is its player. */
export interface MatchInfo {
  id: string;
  name: string;
  map: string;
  state: string;
  tick: number;
  mode: string;
  speed: number;
  deadline_ms: number;
  ticks: number;
  open: boolean;
  locked: boolean;
  observers: boolean;
  seats: ReadonlyArray<SeatInfo>;
  lockstep?: boolean;
}

/** `state` is free, taken, ready, playing, away or gone. */
export interface SeatInfo {
  name: string;
  team: number;
  state: string;
  computer?: string;
}

/** The reply to `create`. */
export interface Created {
  type: "created";
  ref: number;
  match: MatchInfo;
  admin_token: string;
}

/** The reply to `join` and `spectate`. The scenario holds nothing that fog hides. */
export interface Joined {
  type: "joined";
  ref: number;
  match: MatchInfo;
  scenario: Scenario | HexScenario;
  player: number | null;
  token: string;
  last_seq: number;
}

/** A real-time match. `players` has an entry for every owner. */
export interface Scenario {
  ruleset: "rts";
  ground: Ground;
  name?: string;
  rules?: Rules;
  players?: ReadonlyArray<Player>;
  entities?: ReadonlyArray<Placement>;
  orders?: ReadonlyArray<TimedOrder>;
  kinds?: Record<string, Kind>;
  regions?: Record<string, Region>;
  starts?: ReadonlyArray<readonly [number, number]>;
  footprints?: ReadonlyArray<OwnFootprint>;
  resources?: ReadonlyArray<string>;
  wins?: ReadonlyArray<HoldRegion | ReachRegion | CollectStock | OwnKinds | DestroyKinds | ProtectKinds | Survive>;
  meta?: Record<string, unknown>;
  damage_table?: Record<string, Record<string, number>>;
  research?: Record<string, ResearchItem>;
  abilities?: Record<string, Ability>;
}

/** The terrain before any footprint. Every grid runs west to east, the south row first. */
export interface Ground {
  width: number;
  height: number;
  cells: Uint8Array | string;
  origin?: readonly [number, number];
  costs?: Uint8Array | string;
  heights?: Uint8Array | string;
  water?: Uint8Array | string;
}

/** The switches of one match. docs/rules.md explains each. */
export interface Rules {
  routing?: "auto" | "field" | "sectors";
  path_work_budget?: number;
  victory?: boolean;
  crowd_policy?: "alternating_slide" | "direct_wait" | "flow" | "queue_pass_right";
  worker_collision?: boolean;
  fog?: boolean | null;
}

export interface Player {
  gold?: number;
  lumber?: number;
  team?: number | null;
  seat?: boolean;
  stock?: Record<string, number>;
}

/** One entity at the start. Ids count from 1 in the scenario's order. */
export interface Placement {
  kind: string;
  at: readonly [number, number];
  owner?: number | null;
  facing?: number | null;
  amount?: number | null;
  hp?: number | null;
  exit?: readonly [number, number] | null;
  z?: number | null;
  footprint?: ReadonlyArray<string>;
}

/** An order that is submitted when the simulation's tick equals `tick`. */
export interface TimedOrder {
  tick: number;
  player: number | null;
  order: Move | AttackMove | Patrol | Attack | Follow | Harvest | Repair | UseGate | Stop | Hold | Stance | ReturnResources | Build | Train | Research | Cast | Autocast | Rally | Cancel | Resign | HexMove | WaitTurn | Defend | Chat | GameMessage | Spawn | Remove | SetPosition | SetXY | SetPropWindow | SetPathing | SetElevator | SetHp | SetOwner | Grant | SetStock | Reveal | EndMatch | Tell | SetVars;
}

/** A unit has `movement`; anything else stands still and has a `footprint`. */
export interface Kind {
  hp?: number;
  sight?: number;
  radius?: number;
  movement?: "air" | "amphibious" | "ground" | "sea" | null;
  speed?: number;
  turn_rate?: number;
  window?: number;
  hovers?: boolean;
  height?: number;
  footprint?: ReadonlyArray<string>;
  gate_reach?: number;
  lift?: number;
  damage?: number;
  damage_spread?: number;
  range?: number;
  cooldown?: number;
  acquire?: number;
  hits_air?: boolean;
  damage_type?: string;
  min_range?: number;
  projectile_speed?: number;
  homing?: boolean;
  splash?: number;
  friendly_fire?: boolean;
  armour?: number;
  armour_type?: string;
  regen?: number;
  energy?: number;
  energy_regen?: number;
  abilities?: ReadonlyArray<string>;
  gold?: number;
  lumber?: number;
  food?: number;
  feeds?: number;
  build_ticks?: number;
  builds?: ReadonlyArray<string>;
  trains?: ReadonlyArray<string>;
  gold_load?: number;
  lumber_load?: number;
  chop?: number;
  chop_ticks?: number;
  tree_reach?: number;
  lives_in_tree?: boolean;
  accepts?: ReadonlyArray<string>;
  resource?: string | null;
  amount?: number;
  capacity?: number;
  stay_ticks?: number;
  cost?: Record<string, number>;
  loads?: Record<string, number>;
  gather?: "mine" | "tree" | null;
  requires?: ReadonlyArray<string>;
  meta?: Record<string, unknown>;
}

/** A named rectangle between two opposite world corners. */
export interface Region {
  from: readonly [number, number];
  to: readonly [number, number];
}

/** A footprint that the map gives these entities, in place of their kind's. */
export interface OwnFootprint {
  footprint: ReadonlyArray<string>;
  ids: ReadonlyArray<number>;
}

/** Be the only team with units in a region, for so many ticks. */
export interface HoldRegion {
  type: "hold";
  region: string;
  ticks: number;
  kinds?: ReadonlyArray<string>;
  in_a_row?: boolean;
  players?: ReadonlyArray<number>;
}

/** Have so many units in a region at once. */
export interface ReachRegion {
  type: "reach";
  region: string;
  count?: number;
  kinds?: ReadonlyArray<string>;
  players?: ReadonlyArray<number>;
}

/** Have this much in stock, over the whole team. */
export interface CollectStock {
  type: "collect";
  stock: Record<string, number>;
  players?: ReadonlyArray<number>;
}

/** Own so many finished entities of these kinds, for so many ticks in a row. */
export interface OwnKinds {
  type: "own";
  kinds: ReadonlyArray<string>;
  count?: number;
  ticks?: number;
  players?: ReadonlyArray<number>;
}

/** See the last entity of these kinds outside the team go, neutral ones included. */
export interface DestroyKinds {
  type: "destroy";
  kinds: ReadonlyArray<string>;
  players?: ReadonlyArray<number>;
}

/** A team that loses its last entity of these kinds is defeated. */
export interface ProtectKinds {
  type: "protect";
  kinds: ReadonlyArray<string>;
  players?: ReadonlyArray<number>;
}

/** Still be in the game at this tick. */
export interface Survive {
  type: "survive";
  ticks: number;
  players?: ReadonlyArray<number>;
}

/** One that changes nothing may still be required by others. */
export interface ResearchItem {
  at: string | ReadonlyArray<string>;
  cost?: Record<string, number>;
  ticks?: number;
  kinds?: ReadonlyArray<string>;
  add?: Stats;
  scale?: Stats;
  requires?: ReadonlyArray<string>;
  meta?: Record<string, unknown>;
}

/** A number for some of a kind's stats. */
export interface Stats {
  hp?: number | null;
  speed?: number | null;
  sight?: number | null;
  damage?: number | null;
  damage_spread?: number | null;
  range?: number | null;
  min_range?: number | null;
  splash?: number | null;
  cooldown?: number | null;
  acquire?: number | null;
  armour?: number | null;
  regen?: number | null;
  energy?: number | null;
  energy_regen?: number | null;
}

export interface Ability {
  target: "enemy" | "friend" | "point" | "self";
  effects: ReadonlyArray<Effect>;
  range?: number;
  cooldown?: number;
  energy?: number;
  cost?: Record<string, number>;
  area?: number;
  autocast?: boolean;
  hits_air?: boolean;
  buildings?: boolean | null;
  requires?: ReadonlyArray<string>;
  meta?: Record<string, unknown>;
}

/** One of: `damage`, `heal`, `add` and `scale` for `ticks`, or `summon`. */
export interface Effect {
  damage?: number;
  damage_type?: string | null;
  heal?: number;
  add?: Stats;
  scale?: Stats;
  summon?: string | null;
  count?: number;
  ticks?: number;
  affects?: "all" | "enemies" | "friends" | null;
}

/** A battle between players 0 and 1. */
export interface HexScenario {
  ruleset: "hex";
  stacks: ReadonlyArray<Stack>;
  name?: string;
  rules?: HexRules;
  features?: ReadonlyArray<Feature>;
  orders?: ReadonlyArray<TimedOrder>;
  creatures?: Record<string, Creature>;
}

/** Creatures of one kind that move and fight as one. Ids count from 1 in this order. */
export interface Stack {
  kind: string;
  owner: number;
  hex: number;
  count?: number;
}

/** The switches of one battle. docs/hex.md explains each. */
export interface HexRules {
  tie_break?: "guide" | "priority";
  turn_ticks?: number;
  rounds?: number;
  fire_damage?: number;
  fog?: boolean | null;
}

/** Hexes with the same thing on them. Each is an entity, numbered after the stacks. */
export interface Feature {
  kind: "fire_wall" | "moat" | "obstacle" | "quicksand";
  hexes: ReadonlyArray<number>;
  owner?: number | null;
}

/** One member of a stack. */
export interface Creature {
  hp?: number;
  speed?: number;
  attack?: number;
  defence?: number;
  damage?: number;
  damage_spread?: number;
  flies?: boolean;
  wide?: boolean;
}

/** The reply to `route`. */
export interface Path {
  type: "path";
  ref: number;
  points: ReadonlyArray<readonly [number, number]>;
}

/** The reply to `recall`. */
export interface Recalled {
  type: "recalled";
  ref: number;
  save: Uint8Array | string;
}

/** The reply to `leave`, `control` and `script`, with the match's tick. */
export interface Ok {
  type: "ok";
  ref: number;
  tick: number;
}

/** A request failed, or a message could not be used. The connection stays open. */
export interface Error {
  type: "error";
  ref: number;
  code: string;
  message: string;
}

/** A seat or the clock changed. */
export interface Status {
  type: "status";
  match: MatchInfo;
}

/** One tick. A player gets `resources`; an observer gets `stocks` and `hash` instead. */
export interface Update {
  type: "view";
  tick: number;
  entities: Delta;
  events?: ReadonlyArray<Event>;
  resources?: Resources | null;
  stocks?: ReadonlyArray<Resources>;
  hash?: string | null;
  queues?: Delta | null;
  vars?: Record<string, number | string> | null;
  projectiles?: Delta | null;
}

/** What turns one tick's table into the next. */
export interface Delta {
  keyframe?: boolean;
  removed?: Uint8Array | string;
  added?: Uint8Array | string;
  columns?: Record<string, Uint8Array | string>;
  wide?: boolean;
  moved?: Uint8Array | string;
  changed?: Record<string, Uint8Array | string>;
}

/** One thing that happened in the step that ended at `tick`. */
export interface Event {
  type: string;
  tick: number;
  entity?: number;
  reason?: string | null;
  player?: number | null;
  order?: string | null;
  target?: number;
  amount?: number;
  at?: readonly [number, number] | null;
  ticks?: number;
  job?: readonly [number, number] | null;
  depth?: number;
  text?: string | null;
  data?: unknown;
  name?: string | null;
}

/** A player's stock, and the totals that account for it. */
export interface Resources {
  gold?: number;
  lumber?: number;
  food_used?: number;
  food_cap?: number;
  gold_mined?: number;
  lumber_cut?: number;
  gold_spent?: number;
  lumber_spent?: number;
  others?: ReadonlyArray<Account>;
  win_ticks?: ReadonlyArray<number>;
  research?: ReadonlyArray<string>;
}

/** A player's stock of one resource, and the totals that account for it. */
export interface Account {
  name: string;
  amount?: number;
  gathered?: number;
  spent?: number;
}

/** Lockstep, in place of a keyframe: the whole match, with no order queued. */
export interface State {
  type: "state";
  tick: number;
  hash: string;
  save: Uint8Array | string;
}

/** Lockstep, in place of a delta: submit the orders in turn, and step once to reach `hash`. */
export interface Step {
  type: "step";
  tick: number;
  hash: string;
  orders?: ReadonlyArray<readonly [number | null, Move | AttackMove | Patrol | Attack | Follow | Harvest | Repair | UseGate | Stop | Hold | Stance | ReturnResources | Build | Train | Research | Cast | Autocast | Rally | Cancel | Resign | HexMove | WaitTurn | Defend | Chat | GameMessage | Spawn | Remove | SetPosition | SetXY | SetPropWindow | SetPathing | SetElevator | SetHp | SetOwner | Grant | SetStock | Reveal | EndMatch | Tell | SetVars]>;
}

/** The order is in the replay, and was applied in the step that ended at `tick`. */
export interface Ack {
  type: "ack";
  seq: number;
  tick: number;
}

/** The order did nothing. Without a `tick`, it never reached the game. */
export interface Refused {
  type: "refused";
  seq: number;
  reason: string;
  tick?: number | null;
  message?: string;
}

/** The match has ended. `reason` is decided, tick_limit, ended, abandoned or failed. */
export interface Over {
  type: "over";
  match: string;
  tick: number;
  reason: string;
  winners?: ReadonlyArray<number>;
  message?: string;
}

/** The server is closing this connection. */
export interface Goodbye {
  type: "goodbye";
  code: string;
  message: string;
}

/** A row of the entity table. */
export interface Row {
  id: number;
  x: number;
  y: number;
  hp: number;
  amount: number;
  target: number;
  blocker: number;
  goal_x: number;
  goal_y: number;
  z: number;
  kind: number;
  owner: number;
  facing: number;
  flags: number;
  carrying: number;
  order: number;
  phase: number;
  wait: number;
  router: number;
  queue_place: number;
  reload_tick: number;
  queued: number;
  product: number;
  progress: number;
  energy: number;
  cooling: number;
  autocast: number;
  extra_speed: number;
  extra_hp: number;
  buffs: number;
}

/** The version that `hello` gives. */
export const PROTOCOL: number;

/** Of the `facing` column, in a turn. */
export const FACING_STEPS: number;

/** World units, and the limits on input. */
export const LIMITS: {
  CELL: number;
  TILE: number;
  FINE: number;
  TICKS_PER_SECOND: number;
  MAP_CELLS_MAX: number;
  ORIGIN_MAX: number;
  ENTITIES_MAX: number;
  PLAYERS_MAX: number;
  KINDS_MAX: number;
  KIND_NAME_MAX: number;
  RESOURCES_MAX: number;
  WINS_MAX: number;
  META_BYTES_MAX: number;
  KIND_ABILITIES_MAX: number;
  FOOTPRINT_CELLS_MAX: number;
  RADIUS_MAX: number;
  SPEED_MIN: number;
  SPEED_MAX: number;
  REACH_MAX: number;
  AMOUNT_MAX: number;
  TICKS_MAX: number;
  NAME_MAX: number;
  SELECTION_MAX: number;
  REVEALS_MAX: number;
  ORDER_QUEUE_MAX: number;
  CLIENT_FRAME_BYTES_MAX: number;
  UNPACKED_BYTES_MAX: number;
  CHAT_MAX: number;
  SECRET_MAX: number;
};

/** Of a computer player. */
export const LEVELS: ReadonlyArray<string>;

/** The entity table's columns, with their types. */
export const COLUMNS: {
  id: string;
  x: string;
  y: string;
  hp: string;
  amount: string;
  target: string;
  blocker: string;
  goal_x: string;
  goal_y: string;
  z: string;
  kind: string;
  owner: string;
  facing: string;
  flags: string;
  carrying: string;
  order: string;
  phase: string;
  wait: string;
  router: string;
  queue_place: string;
  reload_tick: string;
  queued: string;
  product: string;
  progress: string;
  energy: string;
  cooling: string;
  autocast: string;
  extra_speed: string;
  extra_hp: string;
  buffs: string;
};

/** A row as a delta adds it. */
export const EMPTY_ROW: {
  id: number;
  x: number;
  y: number;
  hp: number;
  amount: number;
  target: number;
  blocker: number;
  goal_x: number;
  goal_y: number;
  z: number;
  kind: number;
  owner: number;
  facing: number;
  flags: number;
  carrying: number;
  order: number;
  phase: number;
  wait: number;
  router: number;
  queue_place: number;
  reload_tick: number;
  queued: number;
  product: number;
  progress: number;
  energy: number;
  cooling: number;
  autocast: number;
  extra_speed: number;
  extra_hp: number;
  buffs: number;
};

/** Bits of the `flags` column. */
export const FLAGS: {
  IDLE: number;
  HIDDEN: number;
  UNFINISHED: number;
  REMEMBERED: number;
  PASSING: number;
  NO_PATHING: number;
  AGGRESSIVE: number;
  PASSIVE: number;
};

/** Bits of a cell of the ground. */
export const CHANNELS: {
  NO_WALK: number;
  NO_FLY: number;
  NO_BUILD: number;
  NO_SWIM: number;
  CHANNELS: number;
  DECK: number;
};

/** The places in the queue table. */
export const QUEUES: {
  PLACES: number;
  RALLY_PLACE: number;
};

/** The name for each number in a column or an event. */
export const CODES: {
  OrderType: ReadonlyArray<string>;
  MoveClass: ReadonlyArray<string>;
  Resource: ReadonlyArray<string>;
  Phase: ReadonlyArray<string>;
  Wait: ReadonlyArray<string>;
  RouterKind: ReadonlyArray<string>;
  EventType: ReadonlyArray<string>;
  Reason: ReadonlyArray<string>;
};

/** The kinds after a battle's creatures. */
export const HEX_FEATURES: ReadonlyArray<string>;

/** What the wire leaves out, by the schema's names. */
export const DEFAULTS: {
  Hello: Record<string, unknown>;
  ListMatches: Record<string, unknown>;
  Create: Record<string, unknown>;
  Computer: Record<string, unknown>;
  Join: Record<string, unknown>;
  Spectate: Record<string, unknown>;
  Recall: Record<string, unknown>;
  Leave: Record<string, unknown>;
  AskRoute: Record<string, unknown>;
  Control: Record<string, unknown>;
  Script: Record<string, unknown>;
  Move: Record<string, unknown>;
  AttackMove: Record<string, unknown>;
  Patrol: Record<string, unknown>;
  Attack: Record<string, unknown>;
  Follow: Record<string, unknown>;
  Harvest: Record<string, unknown>;
  Repair: Record<string, unknown>;
  UseGate: Record<string, unknown>;
  Stop: Record<string, unknown>;
  Hold: Record<string, unknown>;
  Stance: Record<string, unknown>;
  ReturnResources: Record<string, unknown>;
  Build: Record<string, unknown>;
  Train: Record<string, unknown>;
  Research: Record<string, unknown>;
  Cast: Record<string, unknown>;
  Autocast: Record<string, unknown>;
  Rally: Record<string, unknown>;
  Cancel: Record<string, unknown>;
  HexMove: Record<string, unknown>;
  WaitTurn: Record<string, unknown>;
  Defend: Record<string, unknown>;
  Chat: Record<string, unknown>;
  Spawn: Record<string, unknown>;
  SetPosition: Record<string, unknown>;
  SetXY: Record<string, unknown>;
  SetPropWindow: Record<string, unknown>;
  SetPathing: Record<string, unknown>;
  SetElevator: Record<string, unknown>;
  SetHp: Record<string, unknown>;
  SetOwner: Record<string, unknown>;
  Reveal: Record<string, unknown>;
  EndMatch: Record<string, unknown>;
  Tell: Record<string, unknown>;
  SetVars: Record<string, unknown>;
  Ping: Record<string, unknown>;
  Pong: Record<string, unknown>;
  MatchInfo: Record<string, unknown>;
  SeatInfo: Record<string, unknown>;
  Scenario: Record<string, unknown>;
  Ground: Record<string, unknown>;
  Rules: Record<string, unknown>;
  Player: Record<string, unknown>;
  Placement: Record<string, unknown>;
  Kind: Record<string, unknown>;
  HoldRegion: Record<string, unknown>;
  ReachRegion: Record<string, unknown>;
  CollectStock: Record<string, unknown>;
  OwnKinds: Record<string, unknown>;
  DestroyKinds: Record<string, unknown>;
  ProtectKinds: Record<string, unknown>;
  Survive: Record<string, unknown>;
  ResearchItem: Record<string, unknown>;
  Stats: Record<string, unknown>;
  Ability: Record<string, unknown>;
  Effect: Record<string, unknown>;
  HexScenario: Record<string, unknown>;
  Stack: Record<string, unknown>;
  HexRules: Record<string, unknown>;
  Feature: Record<string, unknown>;
  Creature: Record<string, unknown>;
  Update: Record<string, unknown>;
  Delta: Record<string, unknown>;
  Event: Record<string, unknown>;
  Resources: Record<string, unknown>;
  Account: Record<string, unknown>;
  Step: Record<string, unknown>;
  Refused: Record<string, unknown>;
  Over: Record<string, unknown>;
};
