"""The fields of script orders that have no place of their own in a `Command`."""

from collections.abc import Callable
from typing import Any

from wayfield_protocol import orders
from wayfield_protocol.codes import Reason
from wayfield_protocol.limits import CELL, FINE
from wayfield_protocol.resources import names_by_code
from wayfield_protocol.scenario import Scenario

Fields = dict[str, int]


def _stock(order: orders.StockOrder, scenario: Scenario) -> Fields:
    if order.resource not in scenario.resources:
        return {"refusal": Reason.BAD_VALUE}
    return {"index": names_by_code(scenario.resources).index(order.resource)}


def _reveal(order: orders.Reveal, scenario: Scenario) -> Fields:
    """Whatever of the area is off the map is cut away."""
    ground, spans = scenario.ground, []
    for axis, cells in enumerate((ground.width, ground.height)):
        ends = [(corner[axis] - ground.origin[axis]) * FINE for corner in order.area]
        (low, high), last = sorted(ends), cells * CELL * FINE - 1
        if not (low <= high and high >= 0 and low <= last):  # as is so if either is no number
            return {"refusal": Reason.OFF_MAP}
        spans.append((int(max(low, 0)), int(min(high, last))))
    (west, east), (south, north) = spans
    return {"x": west, "y": south, "far_x": east, "far_y": north, "value": order.ticks}


def _end(order: orders.EndMatch, scenario: Scenario) -> Fields:
    if any(winner >= len(scenario.players) for winner in order.winners):
        return {"refusal": Reason.NO_SUCH_PLAYER}
    return {"value": sum(1 << winner for winner in set(order.winners))}


FIELDS: dict[type, Callable[[Any, Scenario], Fields]] = {
    orders.Grant: _stock,
    orders.SetStock: _stock,
    orders.Reveal: _reveal,
    orders.EndMatch: _end,
}
