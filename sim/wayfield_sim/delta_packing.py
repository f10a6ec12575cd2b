"""Pairs of old and new rows to the `moved` and `changed` of a `snapshots.Delta`, as msgpack.

The bytes are those that msgspec would write, so they can go into a message as they are.
"""

import msgspec
import numpy as np

from wayfield_protocol.entities import ROW
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import Grid, Vector

_NAMES = ROW.names or ()
_COUNT = len(_NAMES)
_NARROW_BYTES, _WIDE_BYTES = 2, 4  # of a row number
_X, _Y, _FACING, _Z = map(_NAMES.index, ("x", "y", "facing", "z"))

# By column: where it starts in a row, its size, and the size of its step in a `moved` record.
_OFFSETS = np.cumsum([0] + [ROW[name].itemsize for name in _NAMES])
_SIZES = np.diff(_OFFSETS)
_STEP_SIZES = np.array([{"x": 2, "y": 2, "facing": 1, "z": 1}.get(name, 0) for name in _NAMES])
_ROW_BYTES_MAX = int(ROW.itemsize + _STEP_SIZES.sum() + (_COUNT + 1) * _WIDE_BYTES)

# The keys of a packed delta: each column's name, and then these.
_MOVED, _CHANGED = _COUNT, _COUNT + 1
_PACKED_KEYS = [msgspec.msgpack.encode(name) for name in (*_NAMES, "moved", "changed")]
_KEY_BYTES = np.frombuffer(b"".join(_PACKED_KEYS), np.uint8).copy()
_KEY_STARTS = np.cumsum([0, *map(len, _PACKED_KEYS)])
_SMALL_MAP, _SMALL_MAP_MAX, _MAP_16 = 0x80, 15, 0xDE  # msgpack's forms
_BINARY_8, _BINARY_16, _BINARY_32 = 0xC4, 0xC5, 0xC6
_HEAD_BYTES = 5  # the most that a form and its length take
_FRAME_BYTES_MAX = len(_KEY_BYTES) + (len(_PACKED_KEYS) + 1) * _HEAD_BYTES

assert (_OFFSETS[:-1] % _SIZES == 0).all()  # so no column straddles two words

Words = Grid[np.int64]  # [row, word]
Numbers = Vector[np.int64]
Bytes = Vector[np.uint8]
_Pairs = tuple[Words, Words, Numbers, int, int]
"""Old rows, the new ones, their numbers in the table, how many, and the bytes of a number."""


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
def _close(out: Bytes, start: int, end: int, form: int, length: int, size: int) -> int:
    """Put a head in the room before a body, and close the gap. Returns the body's new end."""
    at = start - _HEAD_BYTES
    out[at] = form
    for byte in range(size):
        out[at + size - byte] = _low(length >> 8 * byte, 1)
    gap = _HEAD_BYTES - 1 - size
    for byte in range(start, end if gap else start):
        out[byte - gap] = out[byte]
    return end - gap


@kernel
def _close_binary(out: Bytes, start: int, end: int) -> int:
    if end - start < 1 << 8:
        return _close(out, start, end, _BINARY_8, end - start, 1)
    if end - start < 1 << 16:
        return _close(out, start, end, _BINARY_16, end - start, 2)
    return _close(out, start, end, _BINARY_32, end - start, 4)


@kernel
def _close_map(out: Bytes, start: int, end: int, keys: int) -> int:
    if keys <= _SMALL_MAP_MAX:
        return _close(out, start, end, _SMALL_MAP + keys, 0, 0)
    return _close(out, start, end, _MAP_16, keys, 2)


@kernel
def _write_key(out: Bytes, at: int, key: int) -> int:
    """Returns where the body of its value begins, past the room for a head."""
    for byte in range(_KEY_STARTS[key], _KEY_STARTS[key + 1]):
        out[at] = _KEY_BYTES[byte]
        at += 1
    return at + _HEAD_BYTES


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
    old, new, numbers, _, number_bytes = pairs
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
    (old, new, numbers, count, number_bytes), at = pairs, start
    for row in range(count):
        if _left_over(old, new, row, column):
            at = _write(out, at, numbers[row], number_bytes)
    for row in range(count if at > start else 0):
        if _left_over(old, new, row, column):
            at = _write(out, at, _read(new, row, column), _SIZES[column])
    return at


@kernel
def _differing_bits(old: Words, new: Words, count: int, word: int) -> int:
    bits = 0
    for row in range(count):
        bits |= old[row, word] ^ new[row, word]
    return bits


@kernel
def _write_changed(pairs: _Pairs, out: Bytes, at: int) -> tuple[int, int]:
    """Write the name and blob of each column that has one. Returns the end, and how many."""
    (old, new, _, count, _), columns, bits = pairs, 0, 0
    for column in range(_COUNT):
        offset = _OFFSETS[column]
        if not offset & 7:
            bits = _differing_bits(old, new, count, offset >> 3)
        if _low(bits >> (offset & 7) * 8, _SIZES[column]):
            start = _write_key(out, at, column)
            end = _write_column(pairs, column, out, start)
            if end > start:
                at, columns = _close_binary(out, start, end), columns + 1
    return at, columns


@kernel
def pack(old: Words, new: Words, numbers: Numbers, count: int, wide: bool, out: Bytes) -> int:
    """Write a map of `moved` and `changed`, less any that is empty, and return its length."""
    pairs = old, new, numbers, count, _WIDE_BYTES if wide else _NARROW_BYTES
    at, out[0] = 1, _SMALL_MAP
    start = end = _write_key(out, at, _MOVED)
    for row in range(count):
        end = _write_move(pairs, row, out, end)
    if end > start:
        at, out[0] = _close_binary(out, start, end), out[0] + 1
    start = _write_key(out, at, _CHANGED)
    end, columns = _write_changed(pairs, out, start)
    if columns:
        at, out[0] = _close_map(out, start, end, columns), out[0] + 1
    return at


def packed_bytes_max(pairs: int) -> int:
    """The room that `pack` may need."""
    return _FRAME_BYTES_MAX + pairs * _ROW_BYTES_MAX
