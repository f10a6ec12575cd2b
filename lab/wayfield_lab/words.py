"""The entity table's numbers as people read them."""

from collections.abc import Iterable
from enum import IntEnum

from wayfield_protocol.codes import OrderType, Phase, Resource, RouterKind, Wait
from wayfield_protocol.entities import FACING_STEPS
from wayfield_protocol.kinds import Kinds
from wayfield_protocol.limits import FINE, TICKS_PER_SECOND

CODES: dict[str, type[IntEnum]] = {
    "carrying": Resource,
    "order": OrderType,
    "phase": Phase,
    "wait": Wait,
    "router": RouterKind,
}
SCALES = dict.fromkeys(("x", "y", "goal_x", "goal_y"), 1 / FINE) | {"facing": 360 / FACING_STEPS}


def code_name(codes: type[IntEnum], value: int) -> str:
    """A code's name, or its number if a later release added it."""
    return codes(value).name.lower() if 0 <= value < len(codes) else str(value)


def column_value(column: str, value: int, kinds: Kinds) -> str | float:
    """A stored value as a name, or in world units or degrees."""
    if column in CODES:
        return code_name(CODES[column], value)
    return list(kinds)[value] if column == "kind" else value * SCALES.get(column, 1)


def point(x: int, y: int) -> str:
    """A stored position, to the nearest world unit."""
    return f"({round(x / FINE)}, {round(y / FINE)})"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Iterable[object]) -> str:
    *most, last = map(str, items)
    return f"{', '.join(most)} and {last}" if most else last


def clock(ticks: int) -> str:
    """Game time as minutes and seconds."""
    minutes, seconds = divmod(ticks // TICKS_PER_SECOND, 60)
    return f"{minutes}:{seconds:02}"
