"""`snapshots.encode`, compiled: the same bytes, for a fraction of its cost on a small match.

A server makes a delta for each team and one for the replay, on every tick of every match. The
kernel takes the usual case, in which no entity came or went, and leaves the rest to the original.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from wayfield_protocol import snapshots
from wayfield_protocol.entities import ROW, Rows
from wayfield_protocol.snapshots import NARROW_ROWS_MAX, Delta
from wayfield_sim.compiler.jit import entry, kernel, preload
from wayfield_sim.compiler.store import Vector

_NAMES = ROW.names or ()
_COUNT = len(_NAMES)
_WORDS = ROW.itemsize // 8
_NUMBER_BYTES = 2
_ID, _X, _Y, _FACING, _Z = map(_NAMES.index, ("id", "x", "y", "facing", "z"))

# By column: where it starts in a row, its size, and the size of its step in a `moved` record.
_OFFSETS = np.cumsum([0] + [ROW[name].itemsize for name in _NAMES])
_SIZES = np.diff(_OFFSETS)
_STEP_SIZES = np.array([{"x": 2, "y": 2, "facing": 1, "z": 1}.get(name, 0) for name in _NAMES])
_ROW_BYTES_MAX = int(ROW.itemsize + _STEP_SIZES.sum() + (_COUNT + 1) * _NUMBER_BYTES)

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
    at = _write(out, at, row, _NUMBER_BYTES)
    at = _write(out, at, dx, _STEP_SIZES[_X])
    at = _write(out, at, dy, _STEP_SIZES[_Y])
    at = _write(out, at, _read(new, row, _FACING), _STEP_SIZES[_FACING])
    return _write(out, at, dz, _STEP_SIZES[_Z])


@kernel
def _write_column(old: Words, new: Words, rows: Words, column: int, out: Bytes, at: int) -> int:
    for index in range(len(rows)):
        if _left_over(old, new, rows[index], column):
            at = _write(out, at, rows[index], _NUMBER_BYTES)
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
    rows = len(new)
    if old is None or len(old) != rows or not 0 < rows <= NARROW_ROWS_MAX:
        return snapshots.encode(old, new)
    scratch: Any = np.empty(_COUNT + 1 + rows, np.int64)
    out: Any = np.empty(rows * _ROW_BYTES_MAX, np.uint8)
    if not _compare(_words(old), _words(new), scratch, out):
        return snapshots.encode(old, new)
    ends = scratch[: _COUNT + 1].tolist()
    data = out[: ends[-1]].tobytes()
    if ends[0] == len(data):
        return Delta(moved=data)
    spans = zip(_NAMES, pairwise(ends), strict=True)
    changed = {name: data[start:end] for name, (start, end) in spans if start < end}
    return Delta(moved=data[: ends[0]], changed=changed)


def _words(rows: Rows) -> Any:
    return np.frombuffer(rows, np.int64)
