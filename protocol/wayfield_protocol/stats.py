"""The stats that research and abilities change, and the table of damage against armour."""

import math
from typing import Annotated

from msgspec import Meta
from msgspec.structs import asdict

from wayfield_protocol.fields import KindName, Schema

PLAIN_TYPE = "normal"  # the damage type and the armour type of a kind that names none
TYPES_MAX = 32  # of damage, and of armour
ADD_MAX = 1_000_000
FACTOR_MAX = 100

_FRACTIONAL = ("regen", "energy_regen")

_Factor = Annotated[float, Meta(ge=0, le=FACTOR_MAX)]
_Factors = Annotated[dict[KindName, _Factor], Meta(max_length=TYPES_MAX)]
DamageTable = Annotated[dict[KindName, _Factors], Meta(max_length=TYPES_MAX)]
"""What damage is multiplied by, by its type and then the victim's armour type. The default is 1."""


class Stats(Schema, frozen=True):
    """A number for some of a kind's stats."""

    hp: float | None = None
    speed: float | None = None
    sight: float | None = None
    damage: float | None = None
    damage_spread: float | None = None
    range: float | None = None
    min_range: float | None = None
    splash: float | None = None
    cooldown: float | None = None
    acquire: float | None = None
    armour: float | None = None
    regen: float | None = None
    energy: float | None = None
    energy_regen: float | None = None

    @property
    def given(self) -> dict[str, float]:
        return {name: value for name, value in asdict(self).items() if value is not None}


def check_changes(add: Stats, scale: Stats) -> None:
    """Raise unless these are amounts to add and factors to multiply by."""
    for name, value in add.given.items():
        if not abs(value) <= ADD_MAX:
            raise ValueError(f"`add.{name}` must be between -{ADD_MAX:,} and {ADD_MAX:,}")
        if name not in _FRACTIONAL and value != math.floor(value):
            raise ValueError(f"`add.{name}` must be a whole number; to multiply, use `scale`")
    for name, value in scale.given.items():
        if not 0 <= value <= FACTOR_MAX:
            raise ValueError(f"`scale.{name}` is a factor from 0 to {FACTOR_MAX}, such as 1.25")
