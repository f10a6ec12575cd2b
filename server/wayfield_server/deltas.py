"""Writing the deltas that `wayfield_protocol.snapshots` describes and reads.

A server makes one for each team and one for the replay, on every tick of every match, so the
engine says which rows have changed, and a kernel writes them. Entities come and go far more rarely,
and numpy deals with that.
"""

from typing import Any

import numpy as np

from wayfield_protocol.entities import ROW, Rows
from wayfield_protocol.snapshots import NARROW_ROWS_MAX, Delta, as_rows, as_words
from wayfield_sim.changes import Changes, changes_between
from wayfield_sim.compiler.jit import entry, kernel, preload, unchecked
from wayfield_sim.compiler.store import Grid, Vector
from wayfield_sim.game import GameEngine

_NAMES = ROW.names or ()
_COUNT = len(_NAMES)
_NARROW_BYTES, _WIDE_BYTES = 2, 4  # of a row number
_X, _Y, _FACING, _Z = map(_NAMES.index, ("x", "y", "facing", "z"))

# By column: where it starts in a row, its size, and the size of its step in a `moved` record.
_OFFSETS = np.cumsum([0] + [ROW[name].itemsize for name in _NAMES])
_SIZES = np.diff(_OFFSETS)
_STEP_SIZES = np.array([{"x": 2, "y": 2, "facing": 1, "z": 1}.get(name, 0) for name in _NAMES])
_ROW_BYTES_MAX = int(ROW.itemsize + _STEP_SIZES.sum() + (_COUNT + 1) * _WIDE_BYTES)

assert (_OFFSETS[:-1] % _SIZES == 0).all()  # so no column straddles two words
assert _COUNT < 64  # a word has a bit for each

Words = Grid[np.int64]  # [row, word]
Numbers = Vector[np.int64]
Bytes = Vector[np.uint8]
_Pairs = tuple[Words, Words, Numbers, int]
"""Old rows, the new ones, their numbers in the table, and the bytes of such a number."""


@kernel
def _low(value: int, size: int) -> int:
    return value & (1 << 8 * size) - 1


@kernel
def _read(table: Words, row: int, column: int) -> int:
    offset = _OFFSETS[column]
    return _low(table[row, offset >> 3] >> (offset & 7) * 8, _SIZES[column])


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
def _write_move(pairs: _Pairs, row: int, out: Bytes, at: int) -> int:
    old, new, numbers, number_bytes = pairs
    dx, dy, dz = _change(old, new, row, _X), _change(old, new, row, _Y), _change(old, new, row, _Z)
    if not (dx or dy or dz or _change(old, new, row, _FACING)):
        return at
    at = _write(out, at, numbers[row], number_bytes)
    at = _write(out, at, dx, _STEP_SIZES[_X])
    at = _write(out, at, dy, _STEP_SIZES[_Y])
    at = _write(out, at, _read(new, row, _FACING), _STEP_SIZES[_FACING])
    return _write(out, at, dz, _STEP_SIZES[_Z])


@kernel
def _write_column(pairs: _Pairs, column: int, out: Bytes, start: int) -> int:
    (old, new, numbers, number_bytes), at = pairs, start
    for row in range(len(new)):
        if _left_over(old, new, row, column):
            at = _write(out, at, numbers[row], number_bytes)
    for row in range(len(new) if at > start else 0):
        if _left_over(old, new, row, column):
            at = _write(out, at, _read(new, row, column), _SIZES[column])
    return at


@kernel
def _differing_bits(old: Words, new: Words, word: int) -> int:
    bits = 0
    for row in range(len(new)):
        bits |= old[row, word] ^ new[row, word]
    return bits


@entry
def _compare(
    old: Words, new: Words, numbers: Numbers, number_bytes: int, ends: Numbers, out: Bytes
) -> tuple[int, int]:
    """Write `moved`, then the blob of each column that has one, and in `ends` where each ends.

    Returns where `moved` ends, and a bit for each column with a blob.
    """
    pairs, moved, columns, bits = (old, new, numbers, number_bytes), 0, 0, 0
    for row in range(len(new)):
        moved = _write_move(pairs, row, out, moved)
    at = moved
    for column in range(_COUNT):
        offset = _OFFSETS[column]
        if not offset & 7:
            bits = _differing_bits(old, new, offset >> 3)
        if _low(bits >> (offset & 7) * 8, _SIZES[column]):
            ends[column] = _write_column(pairs, column, out, at)
            columns |= (ends[column] > at) << column
            at = ends[column]
    return moved, columns


def warm_up() -> None:
    preload(_compare)


class _Writer:
    """Turns changes into deltas, in buffers that it keeps."""

    def __init__(self) -> None:
        self._compare: Any = unchecked(_compare)
        self._ends = np.empty(_COUNT, np.int64)
        self._make_room(0)

    def _make_room(self, rows: int) -> None:
        self._rows_max = rows
        self._out = np.empty(rows * _ROW_BYTES_MAX, np.uint8)
        self._written = self._out.data

    def write(self, changes: Changes) -> Delta:
        before, after, numbers, length, regrouped = changes
        delta = Delta(wide=length > NARROW_ROWS_MAX)
        if regrouped:
            was, now = as_rows(before)["id"] != 0, as_rows(after)["id"] != 0
            delta.removed = as_rows(before)["id"][~now].tobytes()
            _adding(as_rows(after[~was]), delta)
            before, after, numbers = before[was & now], after[was & now], numbers[was & now]
        if len(numbers) > self._rows_max:
            self._make_room(2 * len(numbers))
        number_bytes = _WIDE_BYTES if delta.wide else _NARROW_BYTES
        at, columns = self._compare(before, after, numbers, number_bytes, self._ends, self._out)
        delta.moved = bytes(self._written[:at])
        while columns:
            column = (columns & -columns).bit_length() - 1
            start, at, columns = at, self._ends.item(column), columns & columns - 1
            delta.changed[_NAMES[column]] = bytes(self._written[start:at])
        return delta


class DeltaStream:
    """The deltas of one player's table, or an observer's. `length` is the table's, so far."""

    def __init__(self, game: GameEngine, player: int | None) -> None:
        self._watch = game.watch(player)
        self._writer = _Writer()
        self._begun = False
        self.length = 0

    def next(self) -> Delta:
        """From the table as it was at the last call to the present. The first is a keyframe."""
        changes = self._watch.changes()
        delta, self.length = self._writer.write(changes), changes.length
        delta.keyframe, self._begun = not self._begun, True
        return delta


def encode(old: Rows | None, new: Rows) -> Delta:
    """The delta from `old` to `new`, or a keyframe of `new` if there is no `old`."""
    if old is None:
        return _adding(new, Delta(keyframe=True))
    return _Writer().write(changes_between(old, new))


def whole(rows: Rows) -> Delta | None:
    """A keyframe of a table that is sent afresh on each tick, unless it is empty."""
    return encode(None, rows) if len(rows) else None


def _adding(rows: Rows, delta: Delta) -> Delta:
    if len(rows):
        delta.added = rows["id"].tobytes()
        used = as_rows(np.bitwise_or.reduce(as_words(rows)))[0].item()
        names = (name for name, bits in zip(_NAMES, used, strict=True) if bits and name != "id")
        delta.columns = {name: rows[name].tobytes() for name in names}
    return delta
