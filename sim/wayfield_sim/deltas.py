"""Writing the deltas that `wayfield_protocol.snapshots` describes and reads, for any ruleset.

A kernel packs the rows that changed as msgpack, so that one call makes the whole `Delta`.
Entities come and go far more rarely, and numpy deals with that.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import msgspec
import numpy as np

from wayfield_protocol.entities import ROW, Rows
from wayfield_protocol.snapshots import NARROW_ROWS_MAX, Delta, as_rows, as_words
from wayfield_sim.compiler.jit import entry, preload
from wayfield_sim.delta_packing import Bytes, Numbers, Words, pack, packed_bytes_max

unpack = msgspec.msgpack.Decoder(Delta).decode


class Watch(Protocol):
    """Follows one player's table, or an observer's."""

    length: int  # of the table, at the last `next`

    def next(self) -> Delta:
        """From the table as it was at the last call to the present. The first is a keyframe."""

    def restart(self) -> None:
        """Make the next a keyframe."""


class ShortCut(Protocol):
    """Packs watches' deltas along with each step that has no orders. See `quiet_steps`."""

    def follow(self, watches: Sequence[Any]) -> None: ...
    def deltas(self, tick: int) -> list[msgspec.Raw] | None: ...
    def changed_a_stock(self, tick: int) -> bool: ...
    def digest(self) -> bytes: ...


class ComparingWatch:
    """A `Watch` for an engine that can only give whole tables."""

    def __init__(self, observe: Callable[[], Rows]) -> None:
        self._observe = observe
        self._rows: Rows | None = None
        self.length = 0

    def next(self) -> Delta:
        old, new = self._rows, self._observe()
        self._rows, self.length = new, len(new)
        return encode(old, new)

    def restart(self) -> None:
        self._rows = None


class Changes(NamedTuple):
    """Pairs of rows, in id order. A row that a table lacks has an id of 0. A pair may be alike."""

    before: Any  # int64 [pair, word]
    after: Any
    numbers: Any  # int64: where each row of `after` is in the new table
    length: int  # of the new table
    regrouped: bool  # some row came or went


def warm_up() -> None:
    preload(_pack_pairs)


def encode(old: Rows | None, new: Rows) -> Delta:
    """The delta from `old` to `new`, or a keyframe of `new` if there is no `old`."""
    if old is None:
        return _adding(new, Delta(keyframe=True))
    return delta_of(_changes_between(old, new))


def whole(rows: Rows) -> Delta | None:
    """A keyframe of a table that is sent afresh on each tick, unless it is empty."""
    return encode(None, rows) if len(rows) else None


def delta_of(changes: Changes) -> Delta:
    before, after, numbers, length, regrouped = changes
    if not regrouped:
        return _delta_of_kept(before, after, numbers, length)
    was, now = as_rows(before)["id"] != 0, as_rows(after)["id"] != 0
    kept = np.flatnonzero(was & now)
    delta = _delta_of_kept(before[kept], after[kept], numbers[kept], length)
    delta.removed = as_rows(before)["id"][~now].tobytes()
    return _adding(as_rows(after[~was]), delta)


@entry
def _pack_pairs(old: Words, new: Words, numbers: Numbers, wide: bool, out: Bytes) -> int:
    return pack(old, new, numbers, len(numbers), wide, out)


def _delta_of_kept(before: Any, after: Any, numbers: Any, length: int) -> Delta:
    out: Any = np.empty(packed_bytes_max(len(numbers)), np.uint8)
    wide = length > NARROW_ROWS_MAX
    delta = unpack(out.data[: _pack_pairs(before, after, numbers, wide, out)])
    delta.wide = wide
    return delta


def _adding(rows: Rows, delta: Delta) -> Delta:
    if len(rows):
        delta.added = rows["id"].tobytes()
        used = as_rows(np.bitwise_or.reduce(as_words(rows)))[0].item()
        columns = zip(ROW.names or (), used, strict=True)
        names = (name for name, bits in columns if bits and name != "id")
        delta.columns = {name: rows[name].tobytes() for name in names}
    return delta


def _changes_between(old: Rows, new: Rows) -> Changes:
    """Found by comparing every row."""
    before, after = as_words(old).view(np.int64), as_words(new).view(np.int64)
    numbers = np.arange(len(new))
    regrouped = not np.array_equal(old["id"], new["id"])
    if regrouped:
        ids = np.union1d(old["id"], new["id"])
        before, after = _spread(before, old["id"], ids), _spread(after, new["id"], ids)
        numbers = np.searchsorted(new["id"], ids)
    differing = np.unique(np.flatnonzero(before != after) // before.shape[1])
    return Changes(before[differing], after[differing], numbers[differing], len(new), regrouped)


def _spread(words: Any, own_ids: Any, ids: Any) -> Any:
    spread = np.zeros((len(ids), words.shape[1]), np.int64)
    spread[np.searchsorted(ids, own_ids)] = words
    return spread
