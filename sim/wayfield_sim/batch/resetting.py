"""Making a world the same as the starting one, by the marks that tell a clone what to copy.

Python reads the marks once, into a table of spans. A kernel then resets any world with it.
"""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np

from wayfield_sim.batch.state import Batch, Span
from wayfield_sim.compiler.addresses import copy_bytes, zero_bytes
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import (
    CACHE,
    FIXED,
    KEPT,
    SCRATCH,
    Built,
    Filled,
    Store,
    Used,
    array_layout,
    dtype_of,
    members,
    unwrap,
)

Array = np.typing.NDArray[Any]
S = TypeVar("S", bound=Store)

_TO_THE_END = 1 << 62
_NO_COUNT = (0, 0, 0, 0)


def _is_always_shared(marks: tuple[Any, ...]) -> bool:
    return FIXED in marks or (SCRATCH in marks and KEPT not in marks)


def blank_like(start: S, unchanging: Collection[Store | Array]) -> S:
    """A store of the same shapes, to be reset.

    It shares whatever never changes, and plain scratch, since matches take turns.
    """
    given: dict[str, Any] = {}
    ids = set(map(id, unchanging))
    for name, hint in members(type(start)).items():
        kind, marks = unwrap(hint)
        if name not in start.arrays:
            inner = getattr(start, name)
            given[name] = inner if SCRATCH in marks else blank_like(inner, unchanging)
        elif _is_always_shared(marks) or id(start.arrays[name]) in ids:
            given[name] = start.arrays[name]
        elif array_layout(kind):
            shared = id(start) in ids and CACHE not in marks and KEPT not in marks
            given[name] = start.arrays[name] if shared else start.arrays[name].shape
    return type(start)(**given)


class _Member(NamedTuple):
    owner: Store
    name: str
    marks: tuple[Any, ...]

    @property
    def array(self) -> Array:
        return self.owner.arrays[self.name]


def _members(store: Store) -> Iterator[_Member]:
    """All the arrays but scratch. Spans refer to them by their place in this order."""
    for name, hint in members(type(store)).items():
        marks = unwrap(hint)[1]
        if SCRATCH in marks:
            continue
        if name in store.arrays:
            yield _Member(store, name, marks)
        else:
            yield from _members(getattr(store, name))


def extents_of(store: Store) -> list[tuple[int, int]]:
    """A row of `Batch.extents`. It changes when the store grows."""
    return [(each.array.ctypes.data, each.array.nbytes) for each in _members(store)]


class _Planner:
    def __init__(self, start: Store) -> None:
        self.members = list(_members(start))
        self._numbers = {each[:2]: number for number, each in enumerate(self.members)}

    def _column(self, owner: Store, path: str) -> Array:
        name, _, field = path.partition(".")
        return owner.arrays[name][field] if field else owner.arrays[name]

    def _count(self, owner: Store, path: str, row: int, unit_bytes: int) -> tuple[int, ...]:
        """The last fields of a `Span`."""
        name, column = path.partition(".")[0], self._column(owner, path)
        offset = column[row:].ctypes.data - owner.arrays[name].ctypes.data
        return self._numbers[owner, name], offset, column.itemsize, unit_bytes

    def spans(self, member: _Member) -> Iterator[tuple[int, int, int, tuple[int, ...]]]:
        """The offset, bytes to copy, size and count of each."""
        owner, array = member.owner, member.array
        row_bytes = array.nbytes // max(len(array), 1)
        match next((each for each in member.marks if isinstance(each, Used | Built | Filled)), 0):
            case Used(path):
                copied = min(int(self._column(owner, path)[0]) * row_bytes, array.nbytes)
                yield 0, copied, _TO_THE_END, self._count(owner, path, 0, row_bytes)
            case Built(path):
                for row, built in enumerate(self._column(owner, path).tolist()):
                    count = self._count(owner, path, row, row_bytes)
                    yield row * row_bytes, row_bytes if built else 0, row_bytes, count
            case Filled(paths, parts):
                highest = np.max([self._column(owner, path) for path in paths], axis=0)
                for row in np.flatnonzero(highest).tolist():
                    copied = min((int(highest[row]) + 1) * array.itemsize, row_bytes // parts)
                    for at in range(row * row_bytes, (row + 1) * row_bytes, row_bytes // parts):
                        yield at, copied, copied, _NO_COUNT
            case _:  # writing zeros is quicker than copying them
                written = np.flatnonzero(array.reshape(-1).view(np.uint8))
                copied = int(written[-1]) + 1 if len(written) and CACHE not in member.marks else 0
                yield 0, copied, _TO_THE_END, _NO_COUNT


def reset_spans(start: Store, blank: Store) -> Array:
    """The `Span`s for stores like `blank`. Those with a count come first, before it is reset."""
    planner = _Planner(start)
    spans = [
        (number, offset, member.array.ctypes.data + offset, copied, size, *count)
        for number, (member, target) in enumerate(
            zip(planner.members, _members(blank), strict=True)
        )
        if member.array is not target.array
        for offset, copied, size, count in planner.spans(member)
    ]
    table: Array = np.array(spans, dtype_of(Span))
    return table[np.argsort(table["count_bytes"] == 0, kind="stable")]


@kernel
def put_back(batch: Batch, index: int) -> None:
    for place in range(len(batch.spans)):
        span = batch.spans[place]
        extent = batch.extents[index, span.member]
        size = min(span.size, extent.size - span.offset)
        if span.count_bytes:
            count = batch.extents[index, span.count_member].address + span.count_offset
            batch.word[0] = 0
            copy_bytes(batch.plan.word, count, span.count_bytes)
            size = min(size, batch.word[0] * span.unit_bytes)
        copy_bytes(extent.address + span.offset, span.source, span.copied)
        zero_bytes(extent.address + span.offset + span.copied, max(size - span.copied, 0))
