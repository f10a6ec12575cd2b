"""Which of a tick's orders took effect. A replay holds the refused ones too."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from wayfield_protocol.errors import InputError
from wayfield_protocol.events import Event
from wayfield_protocol.orders import UnitOrder, parse_order

Given = tuple[int | None, UnitOrder]


def accepted(recorded: Iterable[Any], events: Sequence[Event]) -> list[Given]:
    """The orders to units, less those that the events show were refused.

    A refusal names only the player, the type, one unit and the target. Where that fits more
    orders than were refused, all of them count as accepted.
    """
    given: list[Given] = []
    for each in recorded:
        with suppress(InputError):  # an order of a later release
            order = parse_order(each.order) if isinstance(each.order, dict) else each.order
            if isinstance(order, UnitOrder):
                given.append((each.player, order))
    refusals = [each for each in events if each.type == "order_refused"]
    if not refusals:
        return given
    marks = [(player, order.type, getattr(order, "target", 0) or 0) for player, order in given]
    refused = set[int]()
    for (mark, unit), count in Counter(
        ((each.player, each.order, each.target), each.entity) for each in refusals
    ).items():
        fitting = [n for n, each in enumerate(marks) if each == mark and unit in given[n][1].units]
        refused |= set(fitting) if len(fitting) <= count else set()
    return [each for number, each in enumerate(given) if number not in refused]
