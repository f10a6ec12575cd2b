"""Writing the deltas that `wayfield_protocol.snapshots` describes and reads.

A server makes one for each team and one for the replay, on every tick of every match, so the
comparison of rows is a kernel. Entities come and go far more rarely, and numpy deals with that.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from wayfield_protocol.entities import ROW, Rows
from wayfield_protocol.snapshots import NARROW_ROWS_MAX, Delta, as_rows, as_words
from wayfield_sim.compiler.jit import entry, kernel, preload
from wayfield_sim.compiler.store import Vector

_NAMES = ROW.names or ()
_COUNT = len(_NAMES)
_WORDS = ROW.itemsize // 8
_NARROW_BYTES, _WIDE_BYTES = 2, 4  # of a row number
_ID, _X, _Y, _FACING, _Z = map(_NAMES.index, ("id", "x", "y", "facing", "z"))

# By column: where it starts in a row, its size, and the size of its step in a `moved` record.
_OFFSETS = np.cumsum([0] + [ROW[name].itemsize for name in _NAMES])
_SIZES = np.diff(_OFFSETS)
_STEP_SIZES = np.array([{"x": 2, "y": 2, "facing": 1, "z": 1}.get(name, 0) for name in _NAMES])
_ROW_BYTES_MAX = int(ROW.itemsize + _STEP_SIZES.sum() + (_COUNT + 1) * _WIDE_BYTES)

assert (_OFFSETS[:-1] % _SIZES == 0).all()  # so no column straddles two words

Words = Vector[np.int64]
Bytes = Vector[np.uint8]


@kernel
def _low(value: int, size: int) -> int:
    return value & (1 << 8 * size) - 1


@kernel
def _read(table: Words, row: int, column: int) -> int:
    offset = _OFFSETS[column]
    return _low(table[row * _WORDS + offset // 8] >> offset % 8 * 8, _SIZES[column])


@kernel
def _write(out: Bytes, at: int, value: int, size: int) -> int:
    for byte in range(size):
        out[at + byte] = _low(value >> 8 * byte, 1)
    return at + size


@kernel
def _number_bytes(table: Words) -> int:
    return _WIDE_BYTES if len(table) > NARROW_ROWS_MAX * _WORDS else _NARROW_BYTES


@kernel
def _change(old: Words, new: Words, row: int, column: int) -> int:
    return _read(new, row, column) - _read(old, row, column)


@kernel
def _left_over(old: Words, new: Words, row: int, column: int) -> bool:
    """Whether the column still differs once `moved` has been applied."""
    change, size = _change(old, new, row, column), _STEP_SIZES[column]
    half = (1 << 8 * size) >> 1
    step = _low(change + half, size) - half
    return _low(change - step, _SIZES[column]) != 0


@kernel
def _write_move(old: Words, new: Words, row: int, out: Bytes, at: int) -> int:
    dx, dy, dz = _change(old, new, row, _X), _change(old, new, row, _Y), _change(old, new, row, _Z)
    if not (dx or dy or dz or _change(old, new, row, _FACING)):
        return at
    at = _write(out, at, row, _number_bytes(new))
    at = _write(out, at, dx, _STEP_SIZES[_X])
    at = _write(out, at, dy, _STEP_SIZES[_Y])
    at = _write(out, at, _read(new, row, _FACING), _STEP_SIZES[_FACING])
    return _write(out, at, dz, _STEP_SIZES[_Z])


@kernel
def _write_column(old: Words, new: Words, rows: Words, column: int, out: Bytes, at: int) -> int:
    for index in range(len(rows)):
        if _left_over(old, new, rows[index], column):
            at = _write(out, at, rows[index], _number_bytes(new))
    for index in range(len(rows)):
        if _left_over(old, new, rows[index], column):
            at = _write(out, at, _read(new, rows[index], column), _SIZES[column])
    return at


@entry
def _compare(old: Words, new: Words, scratch: Words, out: Bytes) -> bool:
    """Write `moved`, then each column's blob. False if the tables' ids differ.

    `scratch` begins with where each of those blobs ends, and then has room for every row number.
    """
    differing, count, at = scratch[_COUNT + 1 :], 0, 0
    for row in range(len(new) // _WORDS):
        bits = 0
        for word in range(row * _WORDS, (row + 1) * _WORDS):
            bits |= old[word] ^ new[word]
        if bits:
            if _change(old, new, row, _ID):
                return False
            differing[count] = row
            count += 1
            at = _write_move(old, new, row, out, at)
    scratch[0] = at
    for column in range(_COUNT):
        at = _write_column(old, new, differing[:count], column, out, at)
        scratch[column + 1] = at
    return True


def warm_up() -> None:
    preload(_compare)


def encode(old: Rows | None, new: Rows) -> Delta:
    """The delta from `old` to `new`, or a keyframe of `new` if there is no `old`."""
    if old is None:
        return _adding(new, Delta(keyframe=True))
    delta = Delta(wide=len(new) > NARROW_ROWS_MAX)
    if len(old) == len(new) and _add_changes(old, new, delta):
        return delta
    kept = np.isin(old["id"], new["id"], assume_unique=True)
    known = np.isin(new["id"], old["id"], assume_unique=True)
    delta.removed = old["id"][~kept].tobytes()
    aligned = as_words(new).copy()  # the reader's table after `removed` and `added`
    aligned[known] = as_words(old)[kept]
    _add_changes(as_rows(aligned), new, delta)
    return _adding(new[~known], delta)


def _adding(rows: Rows, delta: Delta) -> Delta:
    delta.added = rows["id"].tobytes()
    delta.columns = {
        name: rows[name].tobytes() for name in _NAMES if name != "id" and rows[name].any()
    }
    return delta


def _add_changes(old: Rows, new: Rows, delta: Delta) -> bool:
    """Fill in `moved` and `changed` from tables of one length, or neither if their ids differ."""
    scratch: Any = np.empty(_COUNT + 1 + len(new), np.int64)
    out: Any = np.empty(len(new) * _ROW_BYTES_MAX, np.uint8)
    if not _compare(_words(old), _words(new), scratch, out):
        return False
    ends = scratch[: _COUNT + 1].tolist()
    data = out[: ends[-1]].tobytes()
    delta.moved = data[: ends[0]]
    if ends[0] < len(data):
        spans = zip(_NAMES, pairwise(ends), strict=True)
        delta.changed = {name: data[start:end] for name, (start, end) in spans if start < end}
    return True


def _words(rows: Rows) -> Any:
    """A kernel takes only writable arrays, and a replay's frames are not."""
    words = np.frombuffer(rows, np.int64)
    return words if words.flags.writeable else words.copy()
