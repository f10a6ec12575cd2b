"""A replay as tables for other tools: JSON Lines or CSV."""

import csv
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain, islice, starmap
from typing import Any, Literal, TextIO

import msgspec
import numpy as np
from numpy.typing import NDArray

from wayfield_lab.words import CODES, SCALES, code_name
from wayfield_protocol import entities
from wayfield_protocol.errors import InputError
from wayfield_protocol.events import Event, Resources
from wayfield_protocol.replay_file import Frame
from wayfield_protocol.snapshots import as_words, no_rows
from wayfield_protocol.text import csv_text, printable_json

Table = Literal["entities", "events", "orders", "players"]
Format = Literal["jsonl", "csv"]
Line = tuple[Any, ...]
Words = NDArray[np.uint64]  # rows of the entity table, a line of words for each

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
_BARE = (int, float, type(None))
_BATCH_LINES = 512
_encode_lines = msgspec.json.Encoder().encode_lines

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
    if form == "csv":
        out.write(",".join(columns) + "\n")
    if table == "entities":
        batches, write = _entities(frames, set(units)), _PLAIN_WRITERS[form]
    else:
        batches, write = _batched(_LINES[table](frames, set(units))), _WRITERS[form]
    for lines in batches:
        write(out, columns, lines)
        count += len(lines)
    if units and table == "entities" and not count:
        raise InputError(f"there is no entity {min(units)} in those ticks")
    return count


def _batched(lines: Iterator[Line]) -> Iterator[list[Line]]:
    while batch := list(islice(lines, _BATCH_LINES)):
        yield batch


def _entities(frames: Iterable[Frame], units: set[int]) -> Iterator[list[Line]]:
    """Lines are made for many frames at once, since numpy's calls cost more than a few rows do."""
    ticks: list[int] = []
    packed: list[bytes] = []
    for frame, rows in _changed_rows(frames, units):
        ticks += [frame.tick] * len(rows)
        packed.append(rows.tobytes())
        if len(ticks) >= _BATCH_LINES:
            yield _entity_lines(ticks, b"".join(packed), frame)
            ticks, packed = [], []
    if ticks:
        yield _entity_lines(ticks, b"".join(packed), frame)


def _changed_rows(frames: Iterable[Frame], units: set[int]) -> Iterator[tuple[Frame, Words]]:
    """Everything in the first frame, then only what is new or has changed."""
    old_ids, old = np.zeros(0, np.uint32), as_words(no_rows())
    for frame in frames:
        ids, words = frame.rows["id"], as_words(frame.rows)
        if units:
            yield frame, words[np.isin(ids, list(units))]
        elif len(old):
            if len(old) != len(words):
                old = old[np.minimum(np.searchsorted(old_ids, ids), len(old) - 1)]
            changed = np.zeros(len(words), np.bool_)
            changed[(words != old).ravel().nonzero()[0] // words.shape[1]] = True
            yield frame, words.compress(changed, 0)
        else:
            yield frame, words
        old_ids, old = ids, words


def _entity_lines(ticks: list[int], packed: bytes, frame: Frame) -> list[Line]:
    rows = np.frombuffer(packed, entities.ROW)
    names = _NAMES | {"kind": np.array(list(frame.kinds), object)}
    names["carrying"] = _cargo_names(frame.resource_names)
    columns = [
        names[name][rows[name]] if name in names else rows[name] * SCALES.get(name, 1)
        for name in _STORED
    ]
    columns += (rows["flags"] & bit != 0 for bit in _FLAGS.values())
    return list(zip(ticks, *(column.tolist() for column in columns), strict=True))


@lru_cache(maxsize=1)
def _cargo_names(resources: tuple[str, ...]) -> NDArray[Any]:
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
    "events": _events,
    "orders": _orders,
    "players": _players,
}


def _write_csv(out: TextIO, columns: list[str], lines: list[Line]) -> None:
    cells = ([each if type(each) in _BARE else _cell(each) for each in line] for line in lines)
    csv.writer(out, lineterminator="\n").writerows(cells)


def _write_jsonl(out: TextIO, columns: list[str], lines: list[Line]) -> None:
    out.writelines(printable_json(dict(zip(columns, line, strict=True))) + "\n" for line in lines)


def _write_plain_csv(out: TextIO, columns: list[str], lines: list[Line]) -> None:
    """A JSON array of numbers and plain names is a CSV line, but for its brackets and quotes."""
    out.write(_encode_lines(lines).translate(None, b'[]"').decode())


def _write_plain_jsonl(out: TextIO, columns: list[str], lines: list[Line]) -> None:
    out.write(_encode_lines(starmap(_line_type(tuple(columns)), lines)).decode())


@cache
def _line_type(columns: tuple[str, ...]) -> type[msgspec.Struct]:
    return msgspec.defstruct("Line", columns, gc=False)


_WRITERS = {"csv": _write_csv, "jsonl": _write_jsonl}
_PLAIN_WRITERS = {"csv": _write_plain_csv, "jsonl": _write_plain_jsonl}
"""For the entities, whose only text is names of letters, digits and underscores."""


def _cell(value: object) -> object:
    if isinstance(value, str):
        return csv_text(value)
    return printable_json(value) if isinstance(value, dict | list | tuple | bool) else value
