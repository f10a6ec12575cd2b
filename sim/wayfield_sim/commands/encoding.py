"""Orders as rows for kernels. Floats, names and anything out of range stop here."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from wayfield_protocol import orders
from wayfield_protocol.codes import OrderType, Reason
from wayfield_protocol.fields import Point
from wayfield_protocol.limits import FINE
from wayfield_protocol.scenario import Ground, Scenario
from wayfield_sim.commands.records import SCRIPT, Command
from wayfield_sim.compiler.store import dtype_of
from wayfield_sim.geometry import degrees
from wayfield_sim.world.records import ELEVATOR_LEVELS, NEUTRAL

Submission = tuple[int | None, orders.Order]

_TYPES = {each.name.lower(): each for each in OrderType}


def to_fine(ground: Ground, point: Point) -> tuple[int, int]:
    """A point that is on the map, in the sim's own units."""
    (x, y), (west, south) = point, ground.origin
    return math.floor((x - west) * FINE), math.floor((y - south) * FINE)


def _value(order: orders.Order) -> int | None:
    """A script order's value as kernels use it, or None if it is out of range."""
    if isinstance(order, orders.SetPropWindow):
        return degrees(order.value) if 0 <= order.value <= 360 else None
    if isinstance(order, orders.SetPathing):
        return int(order.value) if order.value in (0, 1) else None
    if isinstance(order, orders.SetElevator):
        return order.value - 1 if 1 <= order.value <= ELEVATOR_LEVELS else None
    return 0


class Encoder:
    """Encodes the orders of one scenario's matches."""

    def __init__(self, scenario: Scenario) -> None:
        self._ground = scenario.ground
        self._players = range(len(scenario.players))
        self._kinds = {name: index for index, name in enumerate(scenario.kinds)}

    def encode(self, submissions: Sequence[Submission]) -> tuple[Any, Any]:
        """A `Command` for each order, and the ids that they select, sorted within each."""
        rows, selected = [], list[int]()
        for player, order in submissions:
            first = len(selected)
            selected += sorted(set(getattr(order, "units", ())))
            rows.append(self._row(player, order, first, len(selected)))
        return np.array(rows, dtype_of(Command)), np.array(selected, np.int64)

    def _row(
        self, player: int | None, order: orders.Order, first: int, end: int
    ) -> tuple[int, ...]:
        point = getattr(order, "to", None) or getattr(order, "at", None)
        kind, owner = getattr(order, "kind", None), getattr(order, "owner", None)
        value = _value(order)
        fault = Reason.NONE
        if player is not None and player not in self._players:
            fault, player = Reason.NO_SUCH_PLAYER, None
        elif player is not None and isinstance(order, orders.ScriptOrder):
            fault = Reason.SCRIPT_ONLY
        elif owner is not None and owner not in self._players:
            fault = Reason.NO_SUCH_PLAYER
        elif point is not None and not self._ground.contains(point):
            fault = Reason.OFF_MAP
        elif kind is not None and kind not in self._kinds:
            fault = Reason.UNKNOWN_KIND
        elif value is None:
            fault = Reason.BAD_VALUE
        x, y = to_fine(self._ground, point) if point and not fault else (0, 0)
        return (  # in the order of Command's fields
            _TYPES[order.type],
            SCRIPT if player is None else player,
            first,
            end,
            getattr(order, "target", None) or 0,
            x,
            y,
            self._kinds.get(kind or "", 0),
            NEUTRAL if owner is None else owner,
            value or 0,
            fault,
            getattr(order, "queue", False),
        )
