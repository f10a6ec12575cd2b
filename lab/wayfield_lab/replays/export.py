"""A replay as tables for other tools: JSON Lines or CSV."""

import csv
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any, Literal, TextIO

import numpy as np

from wayfield_lab.words import CODES, SCALES, code_name
from wayfield_protocol import entities
from wayfield_protocol.errors import InputError
from wayfield_protocol.events import Event, Resources
from wayfield_protocol.replay_file import Frame
from wayfield_protocol.text import csv_text, printable_json

Table = Literal["entities", "events", "orders", "players"]
Format = Literal["jsonl", "csv"]
Line = tuple[Any, ...]

_FLAGS = {
    "idle": entities.IDLE,
    "hidden": entities.HIDDEN,
    "unfinished": entities.UNFINISHED,
    "passing": entities.PASSING,
    "no_pathing": entities.NO_PATHING,
}
_STORED = ["id", "kind", "owner"]
_STORED += [name for name in entities.ROW.names or () if name not in (*_STORED, "flags")]
_NAMES = {
    column: np.array([code_name(codes, value) for value in range(256)], object)
    for column, codes in CODES.items()
}
_EVENT = [name for name in Event.__struct_fields__ if name != "tick"]

COLUMNS: dict[Table, list[str]] = {
    "entities": ["tick", *_STORED, *_FLAGS],
    "events": ["tick", *_EVENT],
    "orders": ["tick", "player", "seq", "order"],
    "players": ["tick", "player", *Resources().figures()],
}


def export(
    frames: Iterable[Frame], table: Table, form: Format, out: TextIO, units: Collection[int] = ()
) -> int:
    """Write one table and return its length. With `units`, only the lines that name one."""
    columns, count, frames = COLUMNS[table], 0, iter(frames)
    if table == "players" and (first := next(frames, None)):  # a game's own resources add columns
        figures = (first.resources[0] if first.resources else Resources()).figures()
        columns, frames = ["tick", "player", *figures], chain([first], frames)
    sheet = csv.writer(out, lineterminator="\n")
    if form == "csv":
        sheet.writerow(columns)
    for line in _LINES[table](frames, set(units)):
        count += 1
        if form == "csv":
            sheet.writerow(map(_cell, line))
        else:
            out.write(printable_json(dict(zip(columns, line, strict=True))) + "\n")
    if units and table == "entities" and not count:
        raise InputError(f"there is no entity {min(units)} in those ticks")
    return count


def _entities(frames: Iterable[Frame], units: set[int]) -> Iterator[Line]:
    """Everything in the first frame, then only what is new or has changed."""
    before = None
    for frame in frames:
        rows = frame.rows[np.isin(frame.rows["id"], list(units))] if units else frame.rows
        whole = rows.view(f"V{rows.itemsize}")
        if before is not None and not units:
            same_length = len(before) == len(whole)
            rows = rows[whole != before if same_length else ~np.isin(whole, before)]
        before = whole
        names = _NAMES | {"kind": np.array(list(frame.kinds), object)}
        names["carrying"] = _cargo_names(frame.resource_names)
        columns = [
            names[name][rows[name]] if name in names else rows[name] * SCALES.get(name, 1)
            for name in _STORED
        ]
        columns += (rows["flags"] & bit != 0 for bit in _FLAGS.values())
        for line in zip(*(column.tolist() for column in columns), strict=True):
            yield frame.tick, *line


@lru_cache(maxsize=1)
def _cargo_names(resources: tuple[str, ...]) -> np.typing.NDArray[Any]:
    names = _NAMES["carrying"].copy()
    names[1 : len(resources)] = resources[1 : len(names)]
    return names


def _events(frames: Iterable[Frame], units: set[int]) -> Iterator[Line]:
    for frame in frames:
        for event in frame.events:
            if not units or event.entity in units:
                yield frame.tick, *(getattr(event, name) for name in _EVENT)


def _orders(frames: Iterable[Frame], units: set[int]) -> Iterator[Line]:
    """`tick` is when each was submitted, as in a scenario file."""
    for frame in frames:
        for each in frame.orders:
            named = each.order.get("units")
            if not units or (isinstance(named, list) and any(unit in named for unit in units)):
                yield frame.tick - 1, each.player, each.seq, each.order


def _players(frames: Iterable[Frame], _: set[int]) -> Iterator[Line]:
    for frame in frames:
        for player, resources in enumerate(frame.resources):
            yield frame.tick, player, *resources.figures().values()


_LINES: dict[Table, Callable[[Iterable[Frame], set[int]], Iterator[Line]]] = {
    "entities": _entities,
    "events": _events,
    "orders": _orders,
    "players": _players,
}


def _cell(value: object) -> object:
    if isinstance(value, str):
        return csv_text(value)
    return printable_json(value) if isinstance(value, dict | list | tuple | bool) else value
