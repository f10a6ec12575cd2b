"""Hash, save, restore and diff, all read off a store's declaration so that none omits a field."""

import enum
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar

import msgspec
import numpy as np
import xxhash

from wayfield_protocol.errors import InputError
from wayfield_sim.compiler.store import (
    DERIVED,
    Formerly,
    Grows,
    Pool,
    Record,
    Running,
    Store,
    Used,
    Within,
    array_layout,
    dtype_of,
    hints,
    members,
    unwrap,
)
from wayfield_sim.digest import full_digest

Array = np.typing.NDArray[Any]
M = TypeVar("M")

_ANY_COUNT = Within(-(1 << 47), 1 << 47)
_FLAG, _WORD = np.dtype(np.uint8), np.dtype("<i8")
_SCALAR = ""  # the one column of an array of plain integers


class SavedArray(msgspec.Struct):
    """The elements that are not zero, as a column for each named field."""

    shape: tuple[int, ...]
    present: bytes  # a bit for each element
    columns: dict[str, bytes]


@dataclass(frozen=True)
class Member:
    """One array or single record of state."""

    path: str
    owner: Store
    array: Array
    element: Any
    marks: tuple[Any, ...]

    def mark(self, kind: type[M]) -> M | None:
        return next((each for each in self.marks if isinstance(each, kind)), None)

    def in_use(self) -> Array:
        used = self.mark(Used)
        return self.array[: attrgetter(used.path)(self.owner)] if used else self.array

    def fields(self) -> dict[str, Any]:
        """Each column's annotation."""
        return hints(self.element) if issubclass(self.element, Record) else {_SCALAR: int}

    def saved_formats(self) -> dict[str, np.dtype[Any]]:
        return _saved_formats(self.element)

    def digest_cell(self) -> Array | None:
        """A one-element view of where the running digest is kept, if there is one."""
        running = self.mark(Running)
        if running is None:
            return None
        record, field = running.path.split(".")
        return self.owner.arrays[record][field]


@cache
def _saved_formats(element: Any) -> dict[str, np.dtype[Any]]:
    """By column. A record's numbers are saved as whole words, however narrow they are in memory."""
    kept = dtype_of(element)
    if not kept.names:
        return {_SCALAR: kept}
    return {field: _FLAG if kept[field].kind == "b" else _WORD for field in hints(element)}


def _column(array: Array, field: str) -> Array:
    return array[field] if field else array


@cache
def _declared_state(store: Any) -> list[tuple[str, Any, tuple[Any, ...]]]:
    """The name, element and marks of each member that is state."""
    unwrapped = ((name, *unwrap(hint)) for name, hint in members(store).items())
    return [
        (name, layout[0] if (layout := array_layout(kind)) else kind, marks)
        for name, kind, marks in unwrapped
        if DERIVED not in marks
    ]


def state_of(store: Store, prefix: str = "") -> Iterator[Member]:
    """Every member that is state, those of nested stores included."""
    declared: Any = type(store)
    for name, element, marks in _declared_state(declared):
        if name in store.arrays:
            yield Member(prefix + name, store, store.arrays[name], element, marks)
        else:
            yield from state_of(getattr(store, name), f"{prefix}{name}.")


class Hasher:
    """Hashes a store: small members whole, and large ones through their running digests.

    It keeps views of them, so state that `Grows` must be `Running`.
    """

    def __init__(self, store: Store, salt: bytes) -> None:
        cells = ((each.array, each.digest_cell()) for each in state_of(store))
        arrays = (array if cell is None else cell for array, cell in cells)
        self.parts = [memoryview(salt), *(array.view(np.uint8).data for array in arrays)]

    def hexdigest(self, more: bytes = b"") -> str:
        """`more` is the digest of any state that is in no store."""
        return xxhash.xxh3_64_hexdigest(b"".join(self.parts) + more)


def stale_digests(store: Store) -> list[str]:
    """The members whose running digest no longer matches their contents."""
    return [
        member.path
        for member in state_of(store)
        if (cell := member.digest_cell()) is not None and cell[0] != full_digest(member.in_use())
    ]


def dump(store: Store) -> dict[str, SavedArray]:
    """The state by name, with no trace of its layout in memory."""
    return {member.path: _dumped(member) for member in state_of(store)}


def _dumped(member: Member) -> SavedArray:
    array = member.in_use()
    flat, formats = array.reshape(-1), member.saved_formats()
    words = flat.view(np.int64).reshape(-1, flat.itemsize // 8) if flat.dtype.names else None
    if not (flat if words is None else words).any():
        return SavedArray(array.shape, bytes(-(-len(flat) // 8)), dict.fromkeys(formats, b""))
    present = flat != 0 if words is None else np.bitwise_or.reduce(words, axis=1) != 0
    elements = flat[present] if words is None else words[present].view(flat.dtype).reshape(-1)
    columns = {name: _column(elements, name).astype(to).tobytes() for name, to in formats.items()}
    return SavedArray(array.shape, np.packbits(present).tobytes(), columns)


def rows_saved(store: Store, saved: Mapping[str, SavedArray], pool: Pool) -> int:
    """The length of the longest of a pool's arrays in a save. It is unchecked."""
    paths = (member.path for member in state_of(store) if member.mark(Grows) == Grows(pool))
    return max(
        (rows for path in paths if path in saved for rows in saved[path].shape[:1]), default=0
    )


def load(store: Store, saved: Mapping[str, SavedArray], limits: Mapping[str, int]) -> None:
    """Fill a zeroed store from `dump`, refusing any value outside its declared range.

    A field that the save lacks takes its default. `limits` gives the named bounds of `Within`.
    """
    state = {member.path: member for member in state_of(store)}
    if unknown := saved.keys() - state.keys():
        raise InputError(f"saved state: unknown member {min(unknown)!r}, from a later release?")
    for path, array in saved.items():
        _load_member(state[path], array, limits)
    for path, member in state.items():
        used = member.mark(Used)
        rows = attrgetter(used.path)(member.owner) if used else len(member.array)
        if not (saved[path].shape[0] if path in saved else 0) <= rows <= len(member.array):
            raise InputError(f"saved state: {path} does not match its count")
        if (cell := member.digest_cell()) is not None:
            cell[0] = full_digest(member.in_use())


def renamed(columns: Mapping[str, bytes], fields: Mapping[str, Any]) -> dict[str, bytes]:
    """Saved columns under today's names, as the fields' `Formerly` marks give them."""
    former = {
        field: mark.name
        for field, hint in fields.items()
        for mark in unwrap(hint)[1]
        if isinstance(mark, Formerly) and mark.name in columns and field not in columns
    }
    kept = {name: column for name, column in columns.items() if name not in former.values()}
    return kept | {field: columns[name] for field, name in former.items()}


def _load_member(member: Member, saved: SavedArray, limits: Mapping[str, int]) -> None:
    shape, size = saved.shape, math.prod(saved.shape)
    saved = SavedArray(shape, saved.present, renamed(saved.columns, member.fields()))
    if (
        len(shape) != member.array.ndim
        or not all(0 <= ours <= room for ours, room in zip(shape, member.array.shape, strict=True))
        or len(saved.present) != -(-size // 8)
        or saved.columns.keys() - member.fields().keys()
    ):
        raise InputError(f"saved state: {member.path} does not fit this match")
    present = np.unpackbits(np.frombuffer(saved.present, np.uint8), count=size)
    places = np.nonzero(present.reshape(shape))
    fallback = member.mark(Within)
    for field, hint in member.fields().items():
        column = _column(member.array, field)
        if field not in saved.columns:
            column[places] = getattr(member.element, field, 0)
            continue
        where = f"{member.path}.{field}".rstrip(".")
        if len(saved.columns[field]) != len(places[0]) * member.saved_formats()[field].itemsize:
            raise InputError(f"saved state: {where} has the wrong length")
        values = np.frombuffer(saved.columns[field], member.saved_formats()[field])
        if not len(values):
            continue
        low, high = _bounds(hint, fallback, limits)
        if not low <= int(values.min()) <= int(values.max()) < high:
            raise InputError(f"saved state: {where} is out of range")
        column[places] = values


def _bounds(hint: Any, fallback: Within | None, limits: Mapping[str, int]) -> tuple[int, int]:
    kind, marks = unwrap(hint)
    if kind is bool:
        return 0, 2
    if issubclass(kind, enum.IntEnum):
        return 0, len(kind)
    within = next((each for each in marks if isinstance(each, Within)), fallback or _ANY_COUNT)
    return within.low, limits[within.high] if isinstance(within.high, str) else within.high


def _first_rows(array: Array, rows: int) -> Array:
    """With zeros for those that it has not grown to."""
    first = np.zeros((rows, *array.shape[1:]), array.dtype)
    first[: len(array)] = array[:rows]
    return first


def differences(ours: Store, theirs: Store) -> Iterator[tuple[str, str, tuple[int, ...], int, int]]:
    """For each field that differs, its first such value: member, field, index, ours, theirs."""
    for one, other in zip(state_of(ours), state_of(theirs), strict=True):
        rows = max(len(one.in_use()), len(other.in_use()))
        padded = _first_rows(one.array, rows), _first_rows(other.array, rows)
        for field in one.fields():
            left, right = (_column(each, field) for each in padded)
            for index in map(tuple, np.argwhere(left != right)[:1].tolist()):
                yield one.path, field, index, int(left[index]), int(right[index])
