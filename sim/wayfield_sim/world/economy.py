"""The records of a game's economy, and of its ways to win. A resource is known by its code."""

from enum import IntEnum, auto

from wayfield_protocol.codes import Reason
from wayfield_sim.compiler.store import Record
from wayfield_sim.world.records import Count


class Holding(Record):
    """One player's stock of one resource, and the totals that account for it."""

    amount: int
    gathered: int
    spent: int


class ResourceReasons(Record):
    """How events speak of a resource. For a game's own, these are numbers past `Reason`'s."""

    name: Reason
    shortage: Reason


class Price(Record):
    """What something requires: a slice of `World.requirements`. Its cost is in `World.costs`."""

    first: int
    end: int


class WinType(IntEnum):
    """A win's tag in capitals."""

    HOLD = 0
    REACH = auto()
    COLLECT = auto()
    OWN = auto()
    DESTROY = auto()
    PROTECT = auto()
    SURVIVE = auto()


class WinRule(Record):
    """One of the scenario's `wins`. Its kinds are in `World.win_kinds`."""

    type: WinType
    teams: int  # a bit for each team that it is for
    count: int
    ticks: int
    price: int  # whose cost is the stock to collect
    west: int
    south: int
    east: int
    north: int
    in_a_row: bool


class WinProgress(Record):
    """How one team stands with one win."""

    ticks: Count  # for which it has held, or owned
    has_seen_any: bool  # of what it must destroy or protect
