"""A turn-based battle on the hex board, with every file resolved.

It offers the `ground`, `kinds`, `players` and `teams` of a real-time scenario, so that servers,
clients and replay tools handle both alike.
"""

from functools import cache
from importlib.resources import files
from typing import Annotated, Literal, Self, get_args

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from wayfield_protocol.fields import KindName, Schema
from wayfield_protocol.hex_board import (
    BOARD_HEIGHT,
    BOARD_WIDTH,
    HEX_WIDTH,
    HEXES,
    TAILS,
    covered,
    playable,
)
from wayfield_protocol.kinds import Kind, Kinds
from wayfield_protocol.limits import CELL, KINDS_MAX, NAME_MAX, SPEED_MAX
from wayfield_protocol.scenario import BaseScenario, Ground, Player, TimedOrder

SIDES = 2
HEX_SPEED_MAX = SPEED_MAX // HEX_WIDTH
STACK_COUNT_MAX = 100_000
CREATURE_HP_MAX = 10_000
_DRAWN_RADIUS = 24

assert STACK_COUNT_MAX * CREATURE_HP_MAX < 1 << 31

FeatureKind = Literal["obstacle", "moat", "quicksand", "fire_wall"]
TieBreak = Literal["guide", "priority"]
FEATURE_KINDS: tuple[str, ...] = get_args(FeatureKind)

_Side = Annotated[int, Meta(ge=0, lt=SIDES)]
_Skill = Annotated[int, Meta(ge=0, le=1000)]
_Damage = Annotated[int, Meta(ge=0, le=10_000)]


class Creature(Schema, frozen=True):
    """One member of a stack."""

    hp: Annotated[int, Meta(ge=1, le=CREATURE_HP_MAX)] = 10
    speed: Annotated[int, Meta(ge=1, le=HEX_SPEED_MAX)] = 5  # hexes a turn
    attack: _Skill = 0
    defence: _Skill = 0
    damage: _Damage = 1
    damage_spread: _Damage = 0  # a blow does damage + 0..damage_spread
    flies: bool = False
    wide: bool = False  # covers two hexes of a row

    def tail(self, side: int) -> int:
        """What to add to its hex to find its other one; 0 if it has none."""
        return TAILS[side] if self.wide else 0

    def as_kind(self) -> Kind:
        return Kind(
            hp=self.hp,
            radius=_DRAWN_RADIUS,
            movement="air" if self.flies else "ground",
            speed=self.speed * HEX_WIDTH,
            damage=self.damage,
            damage_spread=self.damage_spread,
        )


Creatures = Annotated[dict[KindName, Creature], Meta(max_length=KINDS_MAX - len(FEATURE_KINDS))]


@cache
def _bundled() -> Creatures:
    text = files("wayfield_protocol").joinpath("creatures.toml").read_bytes()
    return msgspec.toml.decode(text, type=dict[str, Creature])


def bundled_creatures() -> Creatures:
    """A fresh copy of the table that battles start from."""
    return dict(_bundled())


class HexRules(Schema, frozen=True):
    """The switches of one battle. docs/hex.md explains each."""

    tie_break: TieBreak = "guide"
    turn_ticks: Annotated[int, Meta(ge=1, le=1_000_000)] = 300
    rounds: Annotated[int, Meta(ge=1, le=1_000_000)] = 100
    fire_damage: Annotated[int, Meta(ge=0, le=1_000_000)] = 40
    fog: bool | None = None  # only false shows a side the other's quicksand


class Stack(Schema, frozen=True):
    """Creatures of one kind that move and fight as one. Ids count from 1 in this order."""

    kind: KindName
    owner: _Side
    hex: int
    count: Annotated[int, Meta(ge=1, le=STACK_COUNT_MAX)] = 1


class Feature(Schema, frozen=True):
    """Hexes with the same thing on them. Each is an entity, numbered after the stacks."""

    kind: FeatureKind
    hexes: Annotated[tuple[int, ...], Meta(max_length=HEXES)]
    owner: _Side | None = None  # who laid this quicksand; the other side finds it by stepping in


class HexScenario(BaseScenario, frozen=True, tag="hex"):
    """A battle between players 0 and 1."""

    stacks: Annotated[tuple[Stack, ...], Meta(max_length=HEXES)]
    name: Annotated[str, Meta(max_length=4 * NAME_MAX)] = ""
    rules: HexRules = HexRules()
    features: Annotated[tuple[Feature, ...], Meta(max_length=HEXES)] = ()
    orders: tuple[TimedOrder, ...] = ()
    creatures: Creatures = msgspec.field(default_factory=bundled_creatures)

    def __post_init__(self) -> None:
        if clash := self.creatures.keys() & set(FEATURE_KINDS):
            raise ValueError(f"a creature cannot be called `{min(clash)}`")
        self._check_features()
        self._check_stacks()

    def _check_features(self) -> None:
        used = set()
        for number, feature in enumerate(self.features, 1):
            if feature.owner is not None and feature.kind != "quicksand":
                raise ValueError(f"feature {number}: only quicksand takes an `owner`")
            for place in feature.hexes:
                if not playable(place):
                    raise ValueError(f"feature {number}: hex {place} is not on the battlefield")
                if place in used:
                    raise ValueError(f"feature {number}: hex {place} already has a feature")
                used.add(place)

    def _check_stacks(self) -> None:
        taken = self.hexes_of("obstacle")
        for number, stack in enumerate(self.stacks, 1):
            if stack.kind not in self.creatures:
                raise ValueError(f"stack {number}: unknown creature `{stack.kind}`")
            for place in sorted(covered(stack.hex, self.creatures[stack.kind].tail(stack.owner))):
                what = f"hex {place}" if place == stack.hex else f"its second hex, {place},"
                if not playable(place):
                    raise ValueError(f"stack {number}: {what} is not on the battlefield")
                if place in taken:
                    raise ValueError(f"stack {number}: {what} is taken")
                taken.add(place)
        if len({stack.owner for stack in self.stacks}) < SIDES:
            raise ValueError("a battle needs a stack for each of owners 0 and 1")

    def public(self) -> Self:
        plain = tuple(each for each in self.features if each.owner is None)
        return replace(self, features=plain, orders=())

    def hexes_of(self, *kinds: FeatureKind) -> set[int]:
        """Every hex that has one of these features."""
        return {place for each in self.features if each.kind in kinds for place in each.hexes}

    @property
    def players(self) -> tuple[Player, ...]:
        return (Player(),) * SIDES

    @property
    def teams(self) -> tuple[int, ...]:
        return tuple(range(SIDES))

    @property
    def kinds(self) -> Kinds:
        """The creatures, then the features, as the table that snapshots index."""
        features = {
            name: Kind(radius=_DRAWN_RADIUS, footprint=("#" if name == "obstacle" else "-",))
            for name in FEATURE_KINDS
        }
        return {name: each.as_kind() for name, each in self.creatures.items()} | features

    @property
    def ground(self) -> Ground:
        """Open ground as large as the board."""
        width, height = BOARD_WIDTH // CELL, BOARD_HEIGHT // CELL
        return Ground(width, height, bytes(width * height))
