"""Orders as rows for kernels. Floats, names and anything out of range stop here."""

import math
import struct
from collections.abc import Callable, Sequence
from functools import cache
from itertools import starmap
from typing import Any, cast, get_args

import numpy as np
from msgspec import defstruct
from msgspec.structs import asdict, astuple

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

_NamingOrder = orders.Research | orders.Cast | orders.Autocast
_NAMING_ORDERS = frozenset(get_args(_NamingOrder))
_WALKS = {each: int(orders.code_of(each)) for each in (orders.Move, orders.AttackMove)}
_SCRIPT_ORDERS = frozenset(get_args(orders.ScriptOrder))

# A `Command` as a Python object, whose fields are quick to set and then packed all at once.
_LAYOUT = dtype_of(Command)
_COLUMNS = sorted(_LAYOUT.names, key=lambda name: _LAYOUT.fields[name][1])
_UNSET = {"player": SCRIPT, "owner": NEUTRAL, "facing": ABSENT, "index": ABSENT}
_Row: Any = defstruct("Row", [(name, int, _UNSET.get(name, 0)) for name in _COLUMNS], gc=False)
_FORMAT = "".join(_LAYOUT[name].char for name in _COLUMNS)
_PACKING = struct.Struct(f"{_FORMAT}0q")  # padded to a whole word


def to_fine(ground: Ground, point: Point) -> tuple[int, int]:
    """A point that is on the map, in the sim's own units."""
    (x, y), (west, south) = point, ground.origin
    return math.floor((x - west) * FINE), math.floor((y - south) * FINE)


@cache
def _rules_of(order: type[orders.Order]) -> tuple[int, Callable[[Any], int | None] | None]:
    """An order type's code, and what turns its `value` into an integer, or None if out of range."""
    code = orders.code_of(order)
    return int(code), RULES[code].encode_value if code in RULES else None


def _encode_numbers(
    row: Any, fields: dict[str, Any], encode_value: Callable[[Any], int | None] | None
) -> bool:
    """False if one of them is out of range."""
    if encode_value:
        if (value := encode_value(fields["value"])) is None:
            return False
        row.value = value
    if (facing := fields.get("facing")) is not None:
        if not math.isfinite(facing):
            return False
        row.facing = degrees(facing % 360) % TURN
    if (index := fields.get("index")) is not None:
        if not 0 <= index <= ORDER_QUEUE_MAX:
            return False
        row.index = index
    return True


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
        selected: list[int] = []
        rows = (astuple(self._row(player, order, selected)) for player, order in submissions)
        packed = bytearray().join(starmap(_PACKING.pack, rows))
        return np.frombuffer(packed, _LAYOUT), np.array(selected, np.int64)

    def _row(self, player: int | None, order: Any, selected: list[int]) -> Any:
        """The order's units are added to `selected`."""
        if order.__class__ in _WALKS and (row := self._walk_row(player, order, selected)):
            return row
        row, fields, (code, encode_value) = _Row(), asdict(order), _rules_of(order.__class__)
        row.order, row.first = code, len(selected)
        if units := fields.get("units"):
            selected += sorted(set(units))
            row.at_fault = selected[row.first]
            row.queue, row.partial = fields.get("queue", False), order.partial
        row.end = len(selected)
        if player is not None and player in self._seats:
            row.player = player
        if (target := fields.get("target")) is not None:
            row.target, row.has_target = target, True
        point = fields.get("to") or fields.get("at")
        kind, owner = fields.get("kind"), fields.get("owner")
        if fault := self._fault(player, order, point, kind, owner):
            row.refusal = fault
        elif not _encode_numbers(row, fields, encode_value):
            row.refusal = Reason.BAD_VALUE
        else:
            self._encode_references(row, order, point, kind, owner)
        return row

    def _walk_row(self, player: int | None, order: Any, selected: list[int]) -> Any:
        """A short cut for the commonest orders. None if there is more to check or to encode."""
        plain = order.units and getattr(order, "facing", None) is None and player is not None
        if not (plain and player in self._seats and self._ground.contains(order.to)):
            return None
        row = _Row(player=player, first=len(selected), queue=order.queue, partial=order.partial)
        selected += sorted(set(order.units))
        row.order, row.end, row.at_fault = _WALKS[type(order)], len(selected), selected[row.first]
        row.x, row.y = to_fine(self._ground, order.to)
        return row

    def _encode_references(
        self, row: Any, order: Any, point: Point | None, kind: str | None, owner: int | None
    ) -> None:
        """For an order with no fault: the places, names and players that it speaks of."""
        if point:
            row.x, row.y = to_fine(self._ground, point)
        if kind is not None:
            row.kind = self._kinds[kind]
        elif row.order in self._names:
            row.kind = self._names[row.order][order.name]
        if owner is not None:
            row.owner = owner
        if more := FIELDS.get(type(order)):
            for name, number in more(order, self._scenario).items():
                setattr(row, name, number)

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
        if type(order) in _NAMING_ORDERS:
            return self._naming_fault(cast(_NamingOrder, order))
        return None if kind is None or kind in self._kinds else Reason.UNKNOWN_KIND

    def _naming_fault(self, order: _NamingOrder) -> Reason | None:
        if order.name not in self._names[orders.code_of(type(order))]:
            return Reason.UNKNOWN_NAME
        unaimed = isinstance(order, orders.Cast) and order.at is None and order.target is None
        return (
            Reason.WRONG_TARGET
            if unaimed and self._abilities[order.name].target != "self"
            else None
        )
