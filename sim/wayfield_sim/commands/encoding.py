"""Orders as rows for kernels. Floats, names and anything out of range stop here."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, get_args

import numpy as np
from msgspec.structs import asdict

from wayfield_protocol import orders
from wayfield_protocol.codes import OrderType, Reason
from wayfield_protocol.fields import Point
from wayfield_protocol.limits import FINE, ORDER_QUEUE_MAX
from wayfield_protocol.scenario import Ground, Scenario
from wayfield_sim.commands.catalogue import RULES
from wayfield_sim.commands.script_fields import FIELDS
from wayfield_sim.compiler.store import dtype_of
from wayfield_sim.geometry import TURN, degrees
from wayfield_sim.world.commands import ABSENT, SCRIPT, Command
from wayfield_sim.world.records import NEUTRAL
from wayfield_sim.world.stock_view import reason_names

Submission = tuple[int | None, orders.Order]

_SCRIPT_ORDERS = frozenset(get_args(orders.ScriptOrder))


def to_fine(ground: Ground, point: Point) -> tuple[int, int]:
    """A point that is on the map, in the sim's own units."""
    (x, y), (west, south) = point, ground.origin
    return math.floor((x - west) * FINE), math.floor((y - south) * FINE)


@cache
def _rules_of(order: type[orders.Order]) -> tuple[int, Callable[[Any], int | None] | None]:
    """An order type's code, and what turns its `value` into an integer, or None if out of range."""
    code = orders.code_of(order)
    return int(code), RULES[code].encode_value if code in RULES else None


def _facing(angle: float | None) -> int | None:
    if angle is None:
        return ABSENT
    return degrees(angle % 360) % TURN if math.isfinite(angle) else None


def _index(index: int | None) -> int | None:
    if index is None:
        return ABSENT
    return index if 0 <= index <= ORDER_QUEUE_MAX else None


class Encoder:
    """Encodes the orders of one scenario's matches."""

    def __init__(self, scenario: Scenario) -> None:
        self.reasons = reason_names(scenario)
        self._scenario, self._ground = scenario, scenario.ground
        self._seats = {None, *range(len(scenario.players))}
        self._kinds = {name: index for index, name in enumerate(scenario.kinds)}
        self._abilities = scenario.abilities
        abilities = {name: index for index, name in enumerate(scenario.abilities)}
        self._names: dict[int, dict[str, int]] = {
            OrderType.RESEARCH: {name: index for index, name in enumerate(scenario.research)},
            OrderType.CAST: abilities,
            OrderType.AUTOCAST: abilities,
        }

    def encode(self, submissions: Sequence[Submission]) -> tuple[Any, Any]:
        """A `Command` for each order, and the ids that they select, sorted within each."""
        rows: list[tuple[Any, ...]] = []
        selected, unfinished = list[int](), []
        for player, order in submissions:
            fields, first = asdict(order), len(selected)
            selected += sorted(set(fields.get("units", ())))
            point = fields.get("to") or fields.get("at")
            kind, owner = fields.get("kind"), fields.get("owner")
            code, encode_value = _rules_of(type(order))
            value = encode_value(fields["value"]) if encode_value else 0
            facing, index = _facing(fields.get("facing")), _index(fields.get("index"))
            fault = self._fault(player, order, point, kind, owner) or (
                Reason.BAD_VALUE if None in (value, facing, index) else 0
            )
            if type(order) in FIELDS and not fault:
                unfinished.append((len(rows), FIELDS[type(order)](order, self._scenario)))
            rows.append(
                (  # in the order of Command's fields
                    code,
                    player if player is not None and player in self._seats else SCRIPT,
                    first,
                    len(selected),
                    fields.get("target") or 0,
                    *(to_fine(self._ground, point) if point and not fault else (0, 0)),
                    self._names.get(code, self._kinds).get(kind or fields.get("name", ""), 0),
                    NEUTRAL if owner is None else owner,
                    value or 0,
                    facing or 0,
                    index or 0,
                    fault,
                    selected[first] if len(selected) > first else 0,
                    fields.get("queue", False),
                    fields.get("partial", False),
                    fields.get("target") is not None,
                    0,
                    0,
                )
            )
        commands = np.array(rows, dtype_of(Command))
        for place, more in unfinished:
            for name, number in more.items():
                commands[name][place] = number
        return commands, np.array(selected, np.int64)

    def would_spawn(self, player: int | None, order: orders.Order) -> bool:
        """Whether the order makes an entity, if an id is left."""
        if not isinstance(order, orders.Spawn):
            return False
        return not self._fault(player, order, order.at, order.kind, order.owner)

    def _fault(
        self,
        player: int | None,
        order: orders.Order,
        point: Point | None,
        kind: str | None,
        owner: int | None,
    ) -> Reason | None:
        if player not in self._seats or owner not in self._seats:
            return Reason.NO_SUCH_PLAYER
        if player is not None and type(order) in _SCRIPT_ORDERS:
            return Reason.SCRIPT_ONLY
        if point is not None and not self._ground.contains(point):
            return Reason.OFF_MAP
        if isinstance(order, orders.Research | orders.Cast | orders.Autocast):
            return self._naming_fault(order)
        return None if kind is None or kind in self._kinds else Reason.UNKNOWN_KIND

    def _naming_fault(
        self, order: orders.Research | orders.Cast | orders.Autocast
    ) -> Reason | None:
        if order.name not in self._names[orders.code_of(type(order))]:
            return Reason.UNKNOWN_NAME
        unaimed = isinstance(order, orders.Cast) and order.at is None and order.target is None
        return (
            Reason.WRONG_TARGET
            if unaimed and self._abilities[order.name].target != "self"
            else None
        )
