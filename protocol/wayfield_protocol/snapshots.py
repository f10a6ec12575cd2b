"""The entity table on the wire and in replays: a keyframe, then a delta for each tick.

A reader keeps the table sorted by id, and applies a `Delta` in the order of its fields. Every
number is little-endian, and each column has its type in `entities.ROW`. A row number counts from 0
in the table as it stands after `removed` and `added`. It is a u16, or a u32 if `wide` is set.

    moved, for each row:   | row number | dx i16 | dy i16 | facing u8 | dz i8 |
    changed[column]:       | n row numbers | n values |

`dx`, `dy` and `dz` are added and `facing` replaces. After a jump too long for them, `changed`
holds the true value. A reader skips columns that it does not know, so the table can grow.

This is the reader. The writer is compiled, so it is in `wayfield_sim.deltas`.
"""

from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from wayfield_protocol.entities import ROW, Rows
from wayfield_protocol.errors import InputError
from wayfield_protocol.limits import ENTITIES_MAX, KINDS_MAX

NARROW_ROWS_MAX = 1 << 16

_Words = NDArray[np.uint64]
_WORDS = ROW.itemsize // 8
_ID = ROW["id"]
_COLUMNS = {name: ROW[name] for name in ROW.names or () if name != "id"}
_NUMBER: dict[bool, np.dtype[Any]] = {False: np.dtype("<u2"), True: np.dtype("<u4")}
_MOVE = {
    wide: np.dtype([("row", number), ("x", "<i2"), ("y", "<i2"), ("facing", "u1"), ("z", "i1")])
    for wide, number in _NUMBER.items()
}
_STEPPED = ("x", "y", "z")


class Delta(msgspec.Struct, omit_defaults=True, gc=False):
    """What turns one tick's table into the next."""

    keyframe: bool = False  # start from an empty table
    removed: bytes = b""  # u32 ids
    added: bytes = b""  # u32 ids, ascending
    columns: dict[str, bytes] = {}  # a value for each added id; a column left out is all zero
    wide: bool = False
    moved: bytes = b""
    changed: dict[str, bytes] = {}


def no_rows() -> Rows:
    """The table before any keyframe."""
    return np.zeros(0, ROW)


def apply(old: Rows, delta: Delta, kinds: int = KINDS_MAX) -> Rows:
    """A new table: `old` with the delta applied. `kinds` is the length of the table of kinds.

    Raises `InputError` if the delta does not fit.
    """
    rows = no_rows() if delta.keyframe else as_rows(as_words(old).copy())
    try:
        if delta.removed or delta.added:
            rows = _with_members(rows, delta)
        if delta.moved:
            _move(rows, np.frombuffer(delta.moved, _MOVE[delta.wide]))
        for name, blob in delta.changed.items():
            if name in _COLUMNS:
                _change(rows[name], blob, _NUMBER[delta.wide])
        if (delta.added or "kind" in delta.changed) and rows["kind"].max(initial=0) >= kinds:
            raise ValueError("a row is of an unknown kind")
    except (ValueError, IndexError) as error:
        raise InputError(f"bad snapshot: {error}") from None
    return rows


def as_words(rows: Rows) -> _Words:
    """The same memory as [row, word]: numpy copies and compares words far faster than records."""
    return np.frombuffer(rows, np.uint64).reshape(-1, _WORDS)


def as_rows(words: _Words) -> Rows:
    return np.frombuffer(words, ROW)


def _with_members(rows: Rows, delta: Delta) -> Rows:
    kept = ~np.isin(rows["id"], np.frombuffer(delta.removed, _ID))
    count = len(delta.added) // _ID.itemsize
    if np.count_nonzero(kept) + count > ENTITIES_MAX:
        raise ValueError(f"more than {ENTITIES_MAX:,} entities")
    added = np.zeros(count, ROW)
    added["id"] = np.frombuffer(delta.added, _ID)
    for name, blob in delta.columns.items():
        if name in _COLUMNS:
            if len(blob) != count * _COLUMNS[name].itemsize:
                raise ValueError(f"column {name} has the wrong length")
            added[name] = np.frombuffer(blob, _COLUMNS[name])
    words = np.concatenate([as_words(rows)[kept], as_words(added)])
    rows = as_rows(words.take(as_rows(words)["id"].argsort(kind="stable"), 0))
    if (rows["id"][1:] == rows["id"][:-1]).any():
        raise ValueError("an id is added twice")
    return rows


def _move(rows: Rows, moves: Rows) -> None:
    numbers = moves["row"].astype(np.intp)
    rows["facing"][numbers] = moves["facing"]
    for name in _STEPPED:
        rows[name][numbers] += moves[name]


def _change(column: NDArray[Any], blob: bytes, number: np.dtype[Any]) -> None:
    count, spare = divmod(len(blob), number.itemsize + column.itemsize)
    if spare:
        raise ValueError("a changed column has the wrong length")
    values = np.frombuffer(blob, column.dtype, offset=count * number.itemsize)
    column[np.frombuffer(blob, number, count).astype(np.intp)] = values
