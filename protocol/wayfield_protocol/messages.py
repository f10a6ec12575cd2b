"""Every message of the wire protocol. docs/protocol.md tells how they are used.

The server refuses a client's unknown field, since ignoring it could change a match. A client
ignores the server's unknown fields and messages, so the protocol can grow without a new version.
"""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct, field

from wayfield_protocol.events import Event, Resources
from wayfield_protocol.fields import EntityId, PlayerId, Point, Schema, Tick
from wayfield_protocol.game_data import VarValue
from wayfield_protocol.limits import NAME_MAX, PLAYERS_MAX, TICKS_MAX
from wayfield_protocol.orders import Order
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.snapshots import Delta

VERSION = 1
EXACT_MAX = (1 << 53) - 1  # the largest integer that every language holds exactly
SECRET_MAX = 256
RULE_CHANGES_MAX = 64

Name = Annotated[str, Meta(max_length=NAME_MAX)]
Secret = Annotated[str, Meta(max_length=SECRET_MAX)]
Number = Annotated[int, Meta(ge=0, le=EXACT_MAX)]
Seq = Annotated[int, Meta(ge=1, le=EXACT_MAX)]
TickCount = Annotated[int, Meta(ge=1, le=TICKS_MAX)]
Speed = Annotated[float, Meta(ge=0.1, le=100)]
Mode = Literal["realtime", "step"]
Level = Literal["easy", "normal", "hard"]
LEVELS: tuple[Level, ...] = get_args(Level)
RuleChanges = Annotated[dict[Name, bool | int | Name | None], Meta(max_length=RULE_CHANGES_MAX)]
RulesVersions = dict[Name, Number]
"""Asks for lockstep, and gives the version of each ruleset that the client can simulate."""


class Message(Struct, frozen=True, omit_defaults=True, tag_field="type"):
    pass


class Ping(Message, frozen=True, tag="ping"):
    """From either end, as a heartbeat. The other answers with `pong`."""

    nonce: Number = 0


class Pong(Message, frozen=True, tag="pong"):
    """The answer to the `ping` with the same nonce."""

    nonce: Number = 0


# From the client.


class Hello(Message, frozen=True, tag="hello"):
    """The first message. Unknown fields are ignored, so any two versions can greet."""

    protocol: int
    name: Name = ""
    password: Secret = ""


class Command(Schema, frozen=True, tag_field="type"):
    pass


class Request(Command, frozen=True, kw_only=True):
    """A command that gets exactly one reply, or an `error`, with the same `ref`."""

    ref: Number = 0


class ListMatches(Request, frozen=True, tag="list"):
    """Ask for the matches and the maps."""


class Computer(Schema, frozen=True):
    """A seat that the server plays. Left out, `seat` is one of the last that are free."""

    seat: PlayerId | None = None
    level: Level = "normal"


class Create(Request, frozen=True, tag="create"):
    """Make a match. It starts once every seat is taken and ready."""

    map: Name = ""
    players: Annotated[int, Meta(ge=1, le=PLAYERS_MAX)] | None = None
    name: Name = ""
    mode: Mode = "realtime"
    speed: Speed = 1.0
    deadline_ms: Annotated[int, Meta(ge=1, le=3_600_000)] = 10_000
    ticks: TickCount | None = None
    seed: Number | None = None
    password: Secret = ""
    observers: bool = False
    paused: bool = False
    rules: RuleChanges = field(default_factory=dict)
    admin_token: Secret = ""  # the server's, where only its admins may create
    computers: Annotated[tuple[Computer, ...], Meta(max_length=PLAYERS_MAX)] = ()
    lockstep: bool = False  # its players may ask for that, and so know everything


class Join(Request, frozen=True, tag="join"):
    """Take a seat: in the open match, in a named one, or the one that a token stands for."""

    match: Name = ""
    password: Secret = ""
    seat: PlayerId | None = None
    token: Secret = ""
    lockstep: RulesVersions | None = None


class Spectate(Request, frozen=True, tag="spectate"):
    """Watch everything, in a match that allows observers or with an admin token."""

    match: Name = ""
    password: Secret = ""
    admin_token: Secret = ""
    lockstep: RulesVersions | None = None


class Recall(Request, frozen=True, tag="recall"):
    """Lockstep: ask for the state of a past tick, to compare with one whose hash differed."""

    tick: Tick


class Leave(Request, frozen=True, tag="leave"):
    """Give up the seat for good, or stop watching."""


class AskRoute(Request, frozen=True, tag="route"):
    """Ask which way a unit would go. Nothing changes."""

    unit: EntityId
    to: Point


class Control(Request, frozen=True, tag="control"):
    """Admin: work a match's clock, or give a free seat to a computer before the start.

    `ticks` belongs to `step`, `speed` to `speed`, and `level` to `add_computer`.
    """

    match: Name
    admin_token: Secret
    action: Literal["pause", "resume", "step", "speed", "end", "add_computer"]
    ticks: TickCount = 1
    speed: Speed = 1.0
    level: Level = "normal"


class Script(Request, frozen=True, tag="script"):
    """Admin: give an order as no player. The reply follows the step that applies it."""

    match: Name
    admin_token: Secret
    order: Order


class Ready(Command, frozen=True, tag="ready"):
    """Agree to start."""


class Submit(Command, frozen=True, tag="order"):
    """Give an order as this seat. `seq` rises with each new order."""

    seq: Seq
    order: Order


class Done(Command, frozen=True, tag="done"):
    """Step mode: this seat has no more orders for any view up to `tick`."""

    tick: Tick


ClientMessage = (
    Hello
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
    | Pong
)


# From the server.


class SeatInfo(Struct, frozen=True):
    """`state` is free, taken, ready, playing, away or gone."""

    name: str
    team: int
    state: str
    computer: str = ""  # the level, if the server plays this seat


class MatchInfo(Struct, frozen=True):
    """`state` is lobby, starting, running, paused or over. A seat's place is its player."""

    id: str
    name: str
    map: str
    state: str
    tick: int
    mode: str
    speed: float
    deadline_ms: int
    ticks: int
    open: bool
    locked: bool
    observers: bool
    seats: tuple[SeatInfo, ...]
    lockstep: bool = False


class Welcome(Message, frozen=True, tag="welcome"):
    """The answer to `hello`."""

    protocol: int
    heartbeat_ms: int
    timeout_ms: int
    rejoin_ms: int


class Reply(Message, frozen=True):
    ref: int


class Matches(Reply, frozen=True, tag="matches"):
    """The reply to `list`."""

    matches: tuple[MatchInfo, ...]
    maps: tuple[str, ...]


class Created(Reply, frozen=True, tag="created"):
    """The reply to `create`."""

    match: MatchInfo
    admin_token: str


class Joined(Reply, frozen=True, tag="joined"):
    """The reply to `join` and `spectate`. The scenario holds nothing that fog hides."""

    match: MatchInfo
    scenario: AnyScenario
    player: int | None
    token: str
    last_seq: int


class Path(Reply, frozen=True, tag="path"):
    """The reply to `route`."""

    points: tuple[Point, ...]


class Recalled(Reply, frozen=True, tag="recalled"):
    """The reply to `recall`."""

    save: bytes


class Ok(Reply, frozen=True, tag="ok"):
    """The reply to `leave`, `control` and `script`, with the match's tick."""

    tick: int


class Error(Reply, frozen=True, tag="error"):
    """A request failed, or a message could not be used. The connection stays open."""

    code: str
    message: str


class Status(Message, frozen=True, tag="status"):
    """A seat or the clock changed."""

    match: MatchInfo


class Update(Message, frozen=True, tag="view"):
    """One tick. A player gets `resources`; an observer gets `stocks` and `hash` instead."""

    tick: int
    entities: Delta
    events: tuple[Event, ...] = ()
    resources: Resources | None = None
    stocks: tuple[Resources, ...] = ()
    hash: str | None = None
    queues: Delta | None = None  # to the queue table; a keyframe of `entities` empties that too
    vars: dict[str, VarValue] | None = None  # all the public ones, if any changed; and likewise
    projectiles: Delta | None = None  # a keyframe of all those in sight, if any is


class State(Message, frozen=True, tag="state"):
    """Lockstep, in place of a keyframe: the whole match, with no order queued."""

    tick: int
    hash: str
    save: bytes


class Step(Message, frozen=True, tag="step"):
    """Lockstep, in place of a delta: submit the orders in turn, and step once to reach `hash`."""

    tick: int
    hash: str
    orders: tuple[tuple[int | None, Order], ...] = ()  # each after its player


class Ack(Message, frozen=True, tag="ack"):
    """The order is in the replay, and was applied in the step that ended at `tick`."""

    seq: int
    tick: int


class Refused(Message, frozen=True, tag="refused"):
    """The order did nothing. Without a `tick`, it never reached the game."""

    seq: int
    reason: str
    tick: int | None = None
    message: str = ""


class Over(Message, frozen=True, tag="over"):
    """The match has ended. `reason` is decided, tick_limit, ended, abandoned or failed."""

    match: str
    tick: int
    reason: str
    winners: tuple[int, ...] = ()
    message: str = ""


class Goodbye(Message, frozen=True, tag="goodbye"):
    """The server is closing this connection."""

    code: str
    message: str


ServerMessage = (
    Welcome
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
    | Pong
)
