"""A scenario with every file resolved: all that a match needs besides its seed and orders."""

import math
from typing import Annotated, Any, ClassVar, Literal, Self, cast

import msgspec
import numpy as np
from msgspec import Meta
from msgspec.structs import replace
from numpy.typing import NDArray

from wayfield_protocol.abilities import Abilities
from wayfield_protocol.fields import (
    Amount,
    EntityId,
    KindName,
    MetaTable,
    PlayerId,
    Point,
    Schema,
    Tick,
)
from wayfield_protocol.game_data import check_meta
from wayfield_protocol.kinds import Footprint, Kinds, bundled_kinds, check_footprint
from wayfield_protocol.limits import (
    CELL,
    ENTITIES_MAX,
    MAP_CELLS_MAX,
    NAME_MAX,
    ORIGIN_MAX,
    PLAYERS_MAX,
    TILE,
)
from wayfield_protocol.mistakes import likely_fix
from wayfield_protocol.orders import Order
from wayfield_protocol.references import check_references
from wayfield_protocol.research import ResearchTable
from wayfield_protocol.resources import RELEASED, ResourceNames, Stock, move_released, whole_table
from wayfield_protocol.stats import DamageTable
from wayfield_protocol.wins import Wins

HEIGHT_STEPS = 4  # stored heights are quarters of a world unit
NO_WATER = -(1 << 15)
COST_MAX = 254
REGIONS_MAX = 1024

CrowdPolicy = Literal["queue_pass_right", "alternating_slide", "direct_wait", "flow"]

_Side = Annotated[int, Meta(ge=1, le=MAP_CELLS_MAX)]
_Origin = Annotated[int, Meta(ge=-ORIGIN_MAX, le=ORIGIN_MAX)]


class Ground(Schema, frozen=True):
    """The terrain before any footprint. Every grid runs west to east, the south row first."""

    width: _Side
    height: _Side
    cells: bytes  # a byte of channels for each cell
    origin: tuple[_Origin, _Origin] = (0, 0)  # the south-west corner
    costs: bytes = b""  # 1 to COST_MAX for each cell; empty means all 1
    heights: bytes = b""  # a little-endian int16 for each tile corner; empty means flat
    water: bytes = b""  # the same for the water's surface, or NO_WATER

    def __post_init__(self) -> None:
        count = self.width * self.height
        if len(self.cells) != count or len(self.costs) not in (0, count):
            raise ValueError("the terrain's grids do not match its size")
        if 0 in self.costs or COST_MAX + 1 in self.costs:
            raise ValueError(f"a cell's cost must be 1 to {COST_MAX}")
        if not {len(self.heights), len(self.water)} <= {0, 2 * math.prod(self.corner_shape)}:
            raise ValueError("the terrain's heights do not match its size")

    @property
    def corner_shape(self) -> tuple[int, int]:
        """Rows and columns of tile corners."""
        return -(-self.height // TILE) + 1, -(-self.width // TILE) + 1

    def grid(self) -> NDArray[np.uint8]:
        """The channels as a read-only array indexed [y, x]."""
        return np.frombuffer(self.cells, np.uint8).reshape(self.height, self.width)

    def contains(self, point: Point) -> bool:
        """Whether a world point is on the map. One that is not finite is not."""
        x, y = point[0] - self.origin[0], point[1] - self.origin[1]
        return 0 <= x < self.width * CELL and 0 <= y < self.height * CELL


class Rules(Schema, frozen=True):
    """The switches of one match. docs/rules.md explains each."""

    routing: Literal["auto", "field", "sectors"] = "auto"
    path_work_budget: Annotated[int, Meta(ge=256, le=65_536)] = 65_536
    victory: bool = False
    crowd_policy: CrowdPolicy = "queue_pass_right"
    worker_collision: bool = False
    fog: bool | None = None  # left out, a server turns it on and a local simulation off


class Player(Schema, frozen=True):
    gold: Amount = 0
    lumber: Amount = 0
    team: PlayerId | None = None  # left out, the player is a team of their own
    seat: bool = True  # False for a side that only the game's script commands
    stock: Stock = msgspec.field(default_factory=dict)  # besides `gold` and `lumber`

    @property
    def holdings(self) -> dict[str, int]:
        """What they start with of each resource, gold and lumber included."""
        return whole_table(self.gold, self.lumber, self.stock)

    def __hash__(self) -> int:
        return hash((self.gold, self.lumber, self.team))

    def __post_init__(self) -> None:
        move_released(self, "stock")


# A map has thousands, and a garbage collection that walked them all would make ticks late.
class Placement(Schema, frozen=True, gc=False):
    """One entity at the start. Ids count from 1 in the scenario's order."""

    kind: KindName
    at: Point
    owner: PlayerId | None = None
    facing: Annotated[float, Meta(ge=-3600, le=3600)] | None = None  # units 0, the rest 270
    amount: Amount | None = None
    hp: Annotated[int, Meta(ge=1, le=1_000_000)] | None = None
    exit: Point | None = None  # a Way Gate's
    z: Annotated[float, Meta(ge=-8000, le=8000)] | None = None  # a deck's own height
    footprint: Footprint = ()  # replaces the kind's

    def __post_init__(self) -> None:
        if self.footprint:
            check_footprint(self.footprint)


class Region(Schema, frozen=True):
    """A named rectangle between two opposite world corners."""

    corner: Point = msgspec.field(name="from")
    to: Point

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, (*self.corner, *self.to))):
            raise ValueError("a region's corners must be finite")
        if self.corner[0] == self.to[0] or self.corner[1] == self.to[1]:
            raise ValueError("a region needs a width and a height")

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """Its west, south, east and north edges, which are part of it."""
        (west, east), (south, north) = map(sorted, zip(self.corner, self.to, strict=True))
        return west, south, east, north


RegionName = Annotated[str, Meta(pattern=r"^[^\x00-\x1f\x7f]+$(?!\n)", max_length=NAME_MAX)]
Regions = Annotated[dict[RegionName, Region], Meta(max_length=REGIONS_MAX)]


class OwnFootprint(Schema, frozen=True):
    """A footprint that the map gives these entities, in place of their kind's."""

    footprint: Annotated[Footprint, Meta(min_length=1)]
    ids: tuple[EntityId, ...]

    def __post_init__(self) -> None:
        check_footprint(self.footprint)


class TimedOrder(Schema, frozen=True):
    """An order that is submitted when the simulation's tick equals `tick`."""

    tick: Tick
    player: PlayerId | None
    order: Order


class BaseScenario(Schema, frozen=True, omit_defaults=False, tag_field="ruleset"):
    """A ruleset's scenario. Its `tag` names the ruleset.

    Each also has `name`, `rules`, `ground`, `kinds`, `players`, `teams` and `orders`, as fields or
    properties, with the meanings that they have in `Scenario`.
    """

    HAS_ECONOMY: ClassVar[bool] = False  # whether reports give each player's gold and lumber

    @property
    def seats(self) -> int:
        """How many of the players, from the first, a client or a bot may be."""
        players: tuple[Player, ...] = cast(Any, self).players
        return sum(player.seat for player in players)

    def public(self) -> Self:
        """What any player may be told on joining: the scenario without its secrets."""
        return replace(self, orders=())

    def own_footprint(self, entity: int) -> Footprint:
        """The footprint that replaces this entity's kind's, or an empty one."""
        return ()

    def own_footprints(self) -> tuple[OwnFootprint, ...]:
        """Those that anyone may know of: the neutral entities'."""
        return ()

    def start_locations(self) -> tuple[Point, ...]:
        """Where the map lets players begin."""
        return ()

    def research_and_abilities(self) -> tuple[ResearchTable, Abilities]:
        return {}, {}


class Scenario(BaseScenario, frozen=True, tag="rts"):
    """A real-time match. `players` has an entry for every owner."""

    HAS_ECONOMY: ClassVar[bool] = True

    ground: Ground
    name: Annotated[str, Meta(max_length=4 * NAME_MAX)] = ""
    rules: Rules = Rules()
    players: Annotated[tuple[Player, ...], Meta(max_length=PLAYERS_MAX)] = ()
    entities: Annotated[tuple[Placement, ...], Meta(max_length=ENTITIES_MAX)] = ()
    orders: tuple[TimedOrder, ...] = ()
    kinds: Kinds = msgspec.field(default_factory=bundled_kinds)
    regions: Regions = msgspec.field(default_factory=dict)
    starts: Annotated[tuple[Point, ...], Meta(max_length=PLAYERS_MAX)] = ()  # taken or not
    footprints: tuple[OwnFootprint, ...] = ()  # only where `public` has taken the entities out
    resources: ResourceNames = RELEASED
    wins: Wins = ()
    meta: MetaTable = msgspec.field(default_factory=dict)
    damage_table: DamageTable = msgspec.field(default_factory=dict)
    research: ResearchTable = msgspec.field(default_factory=dict)
    abilities: Abilities = msgspec.field(default_factory=dict)

    def __post_init__(self) -> None:
        check_meta(self.meta)
        check_references(self)
        if not all(player.seat for player in self.players[: self.seats]):
            raise ValueError("a player with `seat = false` must come after all who have a seat")
        for number, entity in enumerate(self.entities, 1):
            if fault := self._fault(entity):
                raise ValueError(f"entity {number}: {fault}")

    def _fault(self, entity: Placement) -> str | None:
        if entity.kind not in self.kinds:
            return f"unknown kind `{entity.kind}`{likely_fix(entity.kind, self.kinds)}"
        if entity.owner is not None and entity.owner >= len(self.players):
            return f"there is no player {entity.owner}"
        for point in (entity.at, entity.exit):
            if point is not None and not self.ground.contains(point):
                return f"{list(point)} is off the map"
        if entity.footprint and self.kinds[entity.kind].movement:
            return "a unit cannot have a footprint"
        if entity.exit is not None and not self.kinds[entity.kind].gate_reach:
            return "only a Way Gate takes `exit`"
        return None

    def public(self) -> Self:
        players = tuple(Player(team=each.team, seat=each.seat) for each in self.players)
        told = {"starts": tuple(sorted(self.starts)), "footprints": self.own_footprints()}
        return replace(self, players=players, entities=(), orders=(), **told)

    def own_footprints(self) -> tuple[OwnFootprint, ...]:
        users: dict[Footprint, list[int]] = {}
        for number, entity in enumerate(self.entities, 1):
            if entity.footprint and entity.owner is None:
                users.setdefault(entity.footprint, []).append(number)
        return (
            tuple(OwnFootprint(rows, tuple(ids)) for rows, ids in users.items()) or self.footprints
        )

    def start_locations(self) -> tuple[Point, ...]:
        return self.starts

    def own_footprint(self, entity: int) -> Footprint:
        return self.entities[entity - 1].footprint if 0 < entity <= len(self.entities) else ()

    def research_and_abilities(self) -> tuple[ResearchTable, Abilities]:
        return self.research, self.abilities

    @property
    def teams(self) -> tuple[int, ...]:
        """Each player's team, renumbered from 0 in order of first appearance."""
        numbers: dict[tuple[bool, int], int] = {}
        keys = (
            (player.team is None, seat if player.team is None else player.team)
            for seat, player in enumerate(self.players)
        )
        return tuple(numbers.setdefault(key, len(numbers)) for key in keys)
