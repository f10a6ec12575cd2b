"""Copying a store, from its declaration, at a cost that follows what is in use.

A clone lives in one block of memory, and makes a member's numpy array only when Python asks for
it. Every member is copied whole unless a mark says that less will do, so a new one cannot be
forgotten. Once nothing refers to a block it is used again, since touching new pages costs several
times more than the copy.
"""

import math
import struct
import weakref
from collections import deque
from collections.abc import Iterator, MutableMapping
from functools import partial
from itertools import compress
from typing import Any, NamedTuple, TypeVar

import numpy as np

from wayfield_sim.compiler.store import (
    CACHE,
    SCRATCH,
    SLOT_WORDS,
    Built,
    Filled,
    Grows,
    Store,
    Used,
    array_layout,
    members,
    unwrap,
    zeros,
)

Array = np.typing.NDArray[Any]
S = TypeVar("S", bound=Store)

_SPARE_BLOCKS_MAX = 8
_WHOLE_BYTES_MAX = 16 * 1024  # copying this much is quicker than finding out what is in use
_ALIGNMENT = 64
_WORD = 8
_SLOT_BYTES = SLOT_WORDS * _WORD
_COUNT_FORMATS = {1: "B", 2: "h", 4: "i", 8: "q"}


def _arrays_of(store: Store) -> Iterator[Array]:
    for name in members(type(store)):
        if name in store.arrays:
            yield store.arrays[name]
        else:
            yield from _arrays_of(getattr(store, name))


class _Place(NamedTuple):
    """Where an array lies in a block."""

    number: int  # in the order of `_arrays_of`
    offset: int
    slot: int  # the offset of its entry in its store's table of members
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    single: bool  # declared as one record

    @property
    def size(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize


class _Node(NamedTuple):
    """Where a store lies in a block."""

    declared: type[Store]
    table: int  # the offset of its table of members
    places: dict[str, _Place]
    stores: dict[str, "_Node"]


class _Column(NamedTuple):
    """Reads one count from each element of an array."""

    number: int
    layout: struct.Struct

    @classmethod
    def at(cls, node: _Node, path: str) -> "_Column":
        member, _, field = path.partition(".")
        place = node.places[member]
        dtype, before = place.dtype.fields[field][:2] if place.dtype.fields else (place.dtype, 0)
        after = place.dtype.itemsize - before - dtype.itemsize
        element = f"{before}x{_COUNT_FORMATS[dtype.itemsize]}{after}x"
        return cls(place.number, struct.Struct("=" + element * place.shape[0]))


class _Runs(NamedTuple):
    """An array of equal runs, in each of which a count says how much is in use."""

    number: int
    parts: int  # runs that share a count
    run_bytes: int
    unit_bytes: int
    extra: int  # units in use beyond the count


def _runs_of(place: _Place, mark: Used | Built | Filled) -> _Runs:
    row_bytes = place.size // place.shape[0]
    if isinstance(mark, Used):
        return _Runs(place.number, 1, place.size, row_bytes, 0)
    if isinstance(mark, Built):
        return _Runs(place.number, 1, row_bytes, row_bytes, 0)
    return _Runs(place.number, mark.parts, row_bytes // mark.parts, place.dtype.itemsize, 1)


def _copy_in_use(
    columns: list[_Column], arrays: list[_Runs], source: list[memoryview], target: list[memoryview]
) -> None:
    """What the target had in use is covered too, which zeroes whatever is left over."""
    readings = set()
    for number, layout in columns:
        readings.add(layout.unpack(source[number]))
        readings.add(layout.unpack(target[number]))
    counts = readings.pop() if len(readings) == 1 else tuple(map(max, *readings))
    for row in compress(range(len(counts)), counts):
        for number, parts, run_bytes, unit_bytes, extra in arrays:
            size = min((counts[row] + extra) * unit_bytes, run_bytes)
            for start in range(row * parts * run_bytes, (row + 1) * parts * run_bytes, run_bytes):
                target[number][start : start + size] = source[number][start : start + size]


class _Layout:
    """The block for stores whose arrays have these shapes, and how each array is copied."""

    def __init__(self, store: Store) -> None:
        self.size = 0
        self.places: list[_Place] = []
        self.nodes: list[_Node] = []
        self.growing: list[_Place] = []
        self.whole: list[int] = []
        self.partly_used: dict[object, tuple[list[_Column], list[_Runs]]] = {}  # by their counts
        self.cleared: list[tuple[int, bytes]] = []
        self.spares: deque[_Block] = deque(maxlen=_SPARE_BLOCKS_MAX)
        self.root = self._add_store(store, scratch=False)

    def _reserve(self, size: int) -> int:
        offset, self.size = self.size, self.size + size + -size % _ALIGNMENT
        return offset

    def _add_store(self, store: Store, scratch: bool) -> _Node:
        declared = {name: unwrap(hint) for name, hint in members(type(store)).items()}
        node = _Node(type(store), self._reserve(len(declared) * _SLOT_BYTES), {}, {})
        for slot, (name, (kind, marks)) in enumerate(declared.items()):
            if name not in store.arrays:
                inner = getattr(store, name)
                node.stores[name] = self._add_store(inner, scratch or SCRATCH in marks)
                continue
            array, entry = store.arrays[name], node.table + slot * _SLOT_BYTES
            offset, single = self._reserve(array.nbytes), not array_layout(kind)
            place = _Place(len(self.places), offset, entry, array.shape, array.dtype, single)
            node.places[name] = place
            self.places.append(place)
        for name, place in node.places.items():
            marks = declared[name][1]
            if any(isinstance(mark, Grows) for mark in marks):
                self.growing.append(place)
            if not scratch and SCRATCH not in marks:
                self._plan_copy(node, place, marks)
        self.nodes.append(node)
        return node

    def _plan_copy(self, node: _Node, place: _Place, marks: tuple[Any, ...]) -> None:
        mark = next((each for each in marks if isinstance(each, Used | Built | Filled)), None)
        if CACHE in marks:
            self.cleared.append((place.number, bytes(place.size)))
        elif mark and place.size > _WHOLE_BYTES_MAX:
            paths = mark.paths if isinstance(mark, Filled) else (mark.path,)
            columns = [_Column.at(node, path) for path in paths]
            _, arrays = self.partly_used.setdefault((node.table, paths), (columns, []))
            arrays.append(_runs_of(place, mark))
        else:
            self.whole.append(place.number)

    def copy(self, source: list[memoryview], target: list[memoryview]) -> None:
        for columns, arrays in self.partly_used.values():  # while the target has its old counts
            _copy_in_use(columns, arrays, source, target)
        for number in self.whole:
            target[number][:] = source[number]
        for number, blank in self.cleared:
            target[number][:] = blank


class _Block:
    """The memory of one clone."""

    def __init__(self, layout: _Layout) -> None:
        array = zeros(np.uint8, layout.size)
        self.memory, self.address = array.data, array.ctypes.data
        self.views = [self.memory[each.offset : each.offset + each.size] for each in layout.places]
        self._words = self.memory.cast("q")
        for place in layout.places:
            self._point_at(place)
        for node in layout.nodes:
            for slot, name in enumerate(members(node.declared)):
                if name in node.stores:
                    entry = node.table // _WORD + slot * SLOT_WORDS
                    self._words[entry] = self.address + node.stores[name].table
        self._homes = [(at.slot // _WORD, self.address + at.offset, at) for at in layout.growing]

    def _point_at(self, place: _Place) -> None:
        for word, value in enumerate((self.address + place.offset, *place.shape)):
            self._words[place.slot // _WORD + word] = value

    def undo_growth(self) -> None:
        """Take back, as new, each array that the last clone outgrew and left behind."""
        for word, address, place in self._homes:
            if self._words[word] != address:
                self._point_at(place)
                np.frombuffer(self.views[place.number], np.uint8).fill(0)


class _LazyArrays(MutableMapping[str, Array]):
    """A clone's `Store.arrays`. Each array refers to `lease`, and so keeps the block from reuse."""

    def __init__(self, node: _Node, lease: Array) -> None:
        self._places, self._lease = node.places, lease
        self._made: dict[str, Array] = {}

    def __getitem__(self, name: str) -> Array:
        if name not in self._made:
            place = self._places[name]
            self._made[name] = np.ndarray(place.shape, place.dtype, self._lease, place.offset)
        return self._made[name]

    def __setitem__(self, name: str, array: Array) -> None:
        self._made[name] = array

    def __delitem__(self, name: str) -> None:
        raise TypeError("a store cannot lose a member")

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


def _member(node: _Node, arrays: _LazyArrays, lease: Array, address: int, name: str) -> Any:
    if name in node.places:
        return arrays[name][0] if node.places[name].single else arrays[name]
    if name in node.stores:
        return _store_at(node.stores[name], lease, address)
    if name == "_slots":
        shape = len(node.places) + len(node.stores), SLOT_WORDS
        return np.ndarray(shape, np.int64, lease, node.table)
    raise AttributeError(f"{node.declared.__name__} has no member {name}")


def _store_at(node: _Node, lease: Array, address: int) -> Any:
    store, arrays = object.__new__(node.declared), _LazyArrays(node, lease)
    make_member = partial(_member, node, arrays, lease, address)
    vars(store).update(address=address + node.table, arrays=arrays, _make_member=make_member)
    return store


_LAYOUTS: weakref.WeakValueDictionary[Any, _Layout] = weakref.WeakValueDictionary()


def _as_source(store: Store) -> tuple[_Layout, list[memoryview]]:
    """The layout of the store's clones, and the bytes of each of its arrays. `grow` forgets it."""
    if "_source" not in vars(store):
        arrays = list(_arrays_of(store))
        key = type(store), tuple(array.shape for array in arrays)
        layout = _LAYOUTS.get(key) or _LAYOUTS.setdefault(key, _Layout(store))
        vars(store)["_source"] = layout, [each.reshape(-1).view(np.uint8).data for each in arrays]
    source: tuple[_Layout, list[memoryview]] = vars(store)["_source"]
    return source


def clone(store: S) -> S:
    """An independent copy. No kernel may be running on the store."""
    layout, views = _as_source(store)
    try:
        block = layout.spares.pop()
        block.undo_growth()
    except IndexError:
        block = _Block(layout)
    layout.copy(views, block.views)
    lease = np.frombuffer(block.memory, np.uint8)
    weakref.finalize(lease, layout.spares.append, block).atexit = False
    twin: S = _store_at(layout.root, lease, block.address)
    vars(twin)["_source"] = layout, block.views
    return twin
