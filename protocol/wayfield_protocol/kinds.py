"""The table of entity kinds. Distances are world units and durations are ticks."""

from functools import cache
from importlib.resources import files
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from wayfield_protocol.codes import DECK, NO_BUILD, NO_FLY, NO_SWIM, NO_WALK
from wayfield_protocol.fields import Amount, KindName, MetaTable, Schema
from wayfield_protocol.game_data import check_meta
from wayfield_protocol.limits import (
    FOOTPRINT_CELLS_MAX,
    KIND_ABILITIES_MAX,
    KINDS_MAX,
    RADIUS_MAX,
    REACH_MAX,
    SPEED_MAX,
    SPEED_MIN,
)
from wayfield_protocol.resources import Amounts, move_released, whole_table
from wayfield_protocol.stats import PLAIN_TYPE

FOOTPRINT_CELLS = {
    ".": 0,
    "-": NO_BUILD,
    "#": NO_WALK | NO_SWIM | NO_BUILD,
    "X": NO_WALK | NO_SWIM | NO_BUILD | NO_FLY,
    "^": NO_FLY,
    "*": NO_FLY | NO_BUILD,
    "=": DECK | NO_BUILD,
}

# Collision domains. Two units collide only where they share one.
_GROUND, _SEA, _AIR = 1, 2, 4
_DOMAINS = {None: 0, "ground": _GROUND, "sea": _SEA, "amphibious": _GROUND | _SEA, "air": _AIR}

_Row = Annotated[str, Meta(pattern=r"^[-.#X^*=]+$", max_length=FOOTPRINT_CELLS_MAX)]
Footprint = Annotated[tuple[_Row, ...], Meta(max_length=FOOTPRINT_CELLS_MAX)]
"""Rows of `FOOTPRINT_CELLS` characters, north first, as the entity stands when it faces 270."""

_Reach = Annotated[int, Meta(ge=0, le=REACH_MAX)]
_Count = Annotated[int, Meta(ge=0, le=1_000_000)]
_Period = Annotated[int, Meta(ge=1, le=1_000_000)]
Requires = Annotated[tuple[KindName, ...], Meta(max_length=KINDS_MAX)]
"""Kinds of which the player must own a finished one, and research that they must have done."""
_Rate = Annotated[float, Meta(ge=-1_000_000, le=1_000_000)]  # a second


def check_footprint(rows: Footprint) -> None:
    """Raise unless the rows make a rectangle with no stray character."""
    if len({len(row) for row in rows}) > 1 or set("".join(rows)) - set(FOOTPRINT_CELLS):
        raise ValueError("a footprint's rows must be equally long, of the characters .-#X^*=")


class Kind(Schema, frozen=True):
    """A unit has `movement`; anything else stands still and has a `footprint`."""

    hp: _Period = 100
    sight: _Reach = 0
    radius: Annotated[int, Meta(ge=0, le=RADIUS_MAX)] = 0

    movement: Literal["ground", "air", "sea", "amphibious"] | None = None
    speed: Annotated[int, Meta(ge=0, le=SPEED_MAX)] = 0  # a second
    turn_rate: Annotated[float, Meta(ge=0.01, le=4)] = 0.6  # radians a tick
    window: Annotated[float, Meta(ge=0, le=360)] = 60  # degrees
    hovers: bool = False  # stands on the water's surface, not its bed
    height: _Reach = 0  # a flyer's altitude, or a deck's height over the ground

    footprint: Footprint = ()
    gate_reach: _Reach = 0  # half the side of a Way Gate's entry rectangle
    lift: _Reach = 0  # what each elevator level adds to the deck

    damage: _Count = 0
    damage_spread: _Count = 0  # a blow does damage + 0..damage_spread
    range: _Reach = 0
    cooldown: _Period = 15
    acquire: _Reach = 0  # how far it looks for enemies when it has no target
    hits_air: bool = False
    damage_type: KindName = PLAIN_TYPE
    min_range: _Reach = 0
    projectile_speed: Annotated[int, Meta(ge=0, le=100_000)] = 0  # a second; 0 lands at once
    homing: bool = True  # else its projectile lands where the target stood
    splash: _Reach = 0  # a radius
    friendly_fire: bool = False  # its splash harms its own team too

    armour: Annotated[int, Meta(ge=-1_000_000, le=1_000_000)] = 0  # taken off each blow
    armour_type: KindName = PLAIN_TYPE
    regen: _Rate = 0
    energy: _Count = 0
    energy_regen: _Rate = 0
    abilities: Annotated[tuple[KindName, ...], Meta(max_length=KIND_ABILITIES_MAX)] = ()

    gold: _Count = 0
    lumber: _Count = 0
    food: _Count = 0
    feeds: _Count = 0
    build_ticks: _Period = 1
    builds: tuple[KindName, ...] = ()
    trains: tuple[KindName, ...] = ()

    gold_load: _Count = 0
    lumber_load: _Count = 0
    chop: _Count = 0  # what a blow takes from a tree
    chop_ticks: _Period = 11
    tree_reach: _Reach = 116
    lives_in_tree: bool = False  # a wisp: no trips, and the tree keeps its stock
    accepts: tuple[KindName, ...] = ()

    resource: KindName | None = None
    amount: Amount = 0
    capacity: _Period = 1  # workers inside a mine
    stay_ticks: _Period = 10

    cost: Amounts = msgspec.field(default_factory=dict)  # besides `gold` and `lumber`
    loads: Amounts = msgspec.field(default_factory=dict)  # besides `gold_load` and `lumber_load`
    gather: Literal["mine", "tree"] | None = None  # by default a tree if it gives lumber
    requires: Requires = ()
    meta: MetaTable = msgspec.field(default_factory=dict)

    @property
    def domains(self) -> int:
        """A bit for each domain in which it collides with other units."""
        return _DOMAINS[self.movement]

    @property
    def price(self) -> dict[str, int]:
        """What it costs of each resource, gold and lumber included."""
        return whole_table(self.gold, self.lumber, self.cost)

    @property
    def carries(self) -> dict[str, int]:
        """Its load of each resource that it can gather."""
        return whole_table(self.gold_load, self.lumber_load, self.loads)

    @property
    def is_tree(self) -> bool:
        """Whether workers take its resource by the blow, from outside."""
        return self.gather == "tree" if self.gather else self.resource == "lumber"

    @property
    def is_mine(self) -> bool:
        """Whether workers take turns to go inside for its resource."""
        return self.resource is not None and not self.is_tree

    def __hash__(self) -> int:
        return hash((self.hp, self.movement, self.speed, self.footprint, self.gold))

    def __post_init__(self) -> None:
        move_released(self, "cost")
        move_released(self, "loads", "_load")
        if self.gather == ("tree" if self.resource == "lumber" else "mine") and self.resource:
            msgspec.structs.force_setattr(self, "gather", None)  # so that equal kinds are equal
        check_meta(self.meta)
        check_footprint(self.footprint)
        if self.gather and not self.resource:
            raise ValueError("a kind with `gather` needs a `resource`")
        if self.movement is None and not self.footprint:
            raise ValueError("a kind needs `movement` or a `footprint`")
        if self.movement and (self.footprint or self.resource or self.accepts or self.trains):
            raise ValueError("a kind with `movement` cannot have a footprint, stock or train")
        if self.movement and (self.speed < SPEED_MIN or self.radius < 1):
            raise ValueError("a kind with `movement` needs a `speed` of 10 or more and a `radius`")
        if self.damage and self.min_range and self.min_range >= self.range:
            raise ValueError(f"`min_range` must be less than its `range`, which is {self.range}")
        if len(set(self.abilities)) < len(self.abilities):
            raise ValueError("`abilities` names one twice")
        if self.lumber_load and not self.chop:
            raise ValueError("a kind with a `lumber_load` needs a `chop`")


Kinds = Annotated[dict[KindName, Kind], Meta(min_length=1, max_length=KINDS_MAX)]
"""Kinds by name. Snapshots name a kind by its place in this table."""


@cache
def _bundled() -> Kinds:
    text = files("wayfield_protocol").joinpath("kinds.toml").read_bytes()
    return msgspec.toml.decode(text, type=dict[str, Kind])


def bundled_kinds() -> Kinds:
    """A fresh copy of the table that scenarios start from."""
    return dict(_bundled())
