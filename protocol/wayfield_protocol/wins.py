"""The ways in which a team can win or lose, besides being the last one left."""

from typing import Annotated

from msgspec import Meta

from wayfield_protocol.fields import KindName, PlayerId, Schema
from wayfield_protocol.limits import (
    ENTITIES_MAX,
    KINDS_MAX,
    NAME_MAX,
    PLAYERS_MAX,
    TICKS_MAX,
    WINS_MAX,
)
from wayfield_protocol.resources import Stock

_Region = Annotated[str, Meta(max_length=NAME_MAX)]
_Ticks = Annotated[int, Meta(ge=1, le=TICKS_MAX)]
_Count = Annotated[int, Meta(ge=1, le=ENTITIES_MAX)]
_Kinds = Annotated[tuple[KindName, ...], Meta(max_length=KINDS_MAX)]
_SomeKinds = Annotated[tuple[KindName, ...], Meta(min_length=1, max_length=KINDS_MAX)]


class BaseWin(Schema, frozen=True, kw_only=True, tag_field="type"):
    # It is for these players' teams; with none given, for every team that has a seat.
    players: Annotated[tuple[PlayerId, ...], Meta(max_length=PLAYERS_MAX)] = ()

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)


class HoldRegion(BaseWin, frozen=True, tag="hold"):
    """Be the only team with units in a region, for so many ticks."""

    region: _Region
    ticks: _Ticks
    kinds: _Kinds = ()  # of the units that count; with none given, all do
    in_a_row: bool = False


class ReachRegion(BaseWin, frozen=True, tag="reach"):
    """Have so many units in a region at once."""

    region: _Region
    count: _Count = 1
    kinds: _Kinds = ()


class CollectStock(BaseWin, frozen=True, tag="collect"):
    """Have this much in stock, over the whole team."""

    stock: Stock

    def __post_init__(self) -> None:
        if not any(self.stock.values()):
            raise ValueError("`stock` needs an amount, as in stock = { gold = 1000 }")


class OwnKinds(BaseWin, frozen=True, tag="own"):
    """Own so many finished entities of these kinds, for so many ticks in a row."""

    kinds: _SomeKinds
    count: _Count = 1
    ticks: _Ticks = 1


class DestroyKinds(BaseWin, frozen=True, tag="destroy"):
    """See the last entity of these kinds outside the team go, neutral ones included."""

    kinds: _SomeKinds


class ProtectKinds(BaseWin, frozen=True, tag="protect"):
    """A team that loses its last entity of these kinds is defeated."""

    kinds: _SomeKinds


class Survive(BaseWin, frozen=True, tag="survive"):
    """Still be in the game at this tick."""

    ticks: _Ticks


Win = HoldRegion | ReachRegion | CollectStock | OwnKinds | DestroyKinds | ProtectKinds | Survive
Wins = Annotated[tuple[Win, ...], Meta(max_length=WINS_MAX)]
