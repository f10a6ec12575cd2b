"""Declared memory: records, and the stores that hold arrays of them.

    class Unit(Record):
        x: int
        asleep: bool

    class World(Store):
        clock: Clock                            # one record
        units: Annotated[Table[Unit], Used("clock.count")]
        heads: Derived[Grid[np.int32]]

A kernel receives a store as one pointer to a table of its members' addresses and shapes, so
calls cost no reference counting. Every member is state unless it is marked `Derived`;
`wayfield_sim.declared` builds hash, save, restore and diff from these declarations.
"""

import enum
import errno
import math
import mmap
import typing
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Annotated, Any, Generic, NamedTuple, TypeVar

import numpy as np

T = TypeVar("T")
R = TypeVar("R", bound="Record")
S = TypeVar("S", bound=np.generic)

SLOT_WORDS = 4  # a member's address, then up to three extents
_LAZY_BYTES_MIN = 1 << 16
_PAGE_BYTES = 4096
_HALF_WORD = 1 << 31


class OutOfMemoryError(OSError, MemoryError):
    """The system would not give a match the memory that it needs."""


class Record:
    """A row of `int`, `IntEnum` and `bool` fields. A class attribute is an old save's default.

    One that mirrors a wire format gives that dtype as `LAYOUT`.
    """


@dataclass(frozen=True)
class Within:
    """The range that a restored value must lie in: `low <= value < high`.

    A string names a limit that depends on the match, such as the map's width, and fits 31 bits.
    """

    low: int
    high: int | str


@dataclass(frozen=True)
class Used:
    """Only this many leading rows are in use; the rest are zero. A dotted path from the store."""

    path: str


@dataclass(frozen=True)
class Built:
    """A row is in use only if its element at this dotted path is not zero. Clones skip the rest."""

    path: str


@dataclass(frozen=True)
class Filled:
    """Nothing in a row is read past the highest index that these dotted paths give for it.

    A row may be several equal `parts`, each filled from its own start. Clones skip the rest.
    """

    paths: tuple[str, ...]
    parts: int = 1


@dataclass(frozen=True)
class Running:
    """State that is too big to hash each tick. Kernels keep its digest at this dotted path.

    The digest is the wrapping sum of `digest.share` over the elements, in a derived record.
    """

    path: str


@dataclass(frozen=True)
class Formerly:
    """The name that older saves have for this field of a record."""

    name: str


class Pool(enum.Enum):
    """A set of tables that grow together."""

    ENTITIES = enum.auto()
    EVENTS = enum.auto()
    TRAITS = enum.auto()  # these two grow only in a game that needs them
    AREAS = enum.auto()


@dataclass(frozen=True)
class Grows:
    """`grow` lengthens this array, to `each` rows for every one that its pool is to hold."""

    pool: Pool
    each: int = 1


PerEntity = Annotated[T, Grows(Pool.ENTITIES)]
"""Has a row for every id, and for each that the next tick could make."""

WRAPS = "wraps"
"""A mark for a store's array whose last rows are reached by negative indices, as in Python.

No other array may be given one: compiled code does not test an index's sign.
"""

DERIVED = "derived"

Derived = Annotated[T, DERIVED]
"""Not state: fixed by the scenario, rebuilt exactly on restore, or scratch within one call."""

FIXED = "fixed"

Fixed = Annotated[T, DERIVED, FIXED]
"""Made from the scenario, and written by no kernel. Matches of one scenario may share it."""

SCRATCH = "scratch"

Scratch = Annotated[T, DERIVED, SCRATCH]
"""Not copied: a clone has zeros here, or what an earlier clone left between two calls."""

CACHE = "cache"

Cache = Annotated[T, DERIVED, CACHE]
"""Not copied: a clone has zeros here, and fills it again as it needs to."""

KEPT = "kept"

Kept = Annotated[T, DERIVED, SCRATCH, KEPT]
"""Scratch that is read in later calls, where a `Cache` says so. No two matches may share it."""

if TYPE_CHECKING:
    # Inside kernels an element is a plain integer or a record, which is what mypy should see.
    class _Array(Generic[T]):
        shape: tuple[int, ...]

        def __len__(self) -> int: ...
        def __setitem__(self, index: Any, value: T) -> None: ...
        def __array__(self) -> np.typing.NDArray[Any]: ...

    class Table(_Array[R]):
        @typing.overload
        def __getitem__(self, index: int) -> R: ...
        @typing.overload
        def __getitem__(self, index: slice) -> "Table[R]": ...
        def __getitem__(self, index: Any) -> Any: ...

    class Table2(_Array[R]):
        def __getitem__(self, index: tuple[int, int]) -> R: ...

    class Vector(_Array[int], Generic[S]):
        @typing.overload
        def __getitem__(self, index: int) -> int: ...
        @typing.overload
        def __getitem__(self, index: slice) -> "Vector[S]": ...
        def __getitem__(self, index: Any) -> Any: ...

    class Grid(_Array[int], Generic[S]):
        @typing.overload
        def __getitem__(self, index: tuple[int, int]) -> int: ...
        @typing.overload
        def __getitem__(self, index: int) -> Vector[S]: ...
        def __getitem__(self, index: Any) -> Any: ...

    class Stack(_Array[int], Generic[S]):
        @typing.overload
        def __getitem__(self, index: tuple[int, int, int]) -> int: ...
        @typing.overload
        def __getitem__(self, index: int) -> Grid[S]: ...
        def __getitem__(self, index: Any) -> Any: ...

else:

    class Table(Generic[R]):
        """Records in one dimension."""

    class Table2(Generic[R]):
        """Records in two dimensions."""

    class Vector(Generic[S]):
        """Integers in one dimension."""

    class Grid(Generic[S]):
        """Integers in two dimensions."""

    class Stack(Generic[S]):
        """Integers in three dimensions."""


_DIMENSIONS: dict[Any, int] = {Table: 1, Table2: 2, Vector: 1, Grid: 2, Stack: 3}


def unwrap(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """Split an annotation into its type and its marks."""
    if typing.get_origin(hint) is Annotated:
        return hint.__origin__, hint.__metadata__
    return hint, ()


def _hints(declared: Any) -> dict[str, Any]:
    """A class's or function's annotations, marks included."""
    return typing.get_type_hints(declared, include_extras=True)


hints: Callable[[Any], dict[str, Any]] = cache(_hints)


def _format_of(hint: Any) -> np.dtype[Any]:
    """A field takes half a word if its declared range allows, since a tick is bound by cache.

    A field of scratch may be marked with a dtype instead.
    """
    kind, marks = unwrap(hint)
    if kind is bool:
        return np.dtype("?")
    if given := [each for each in marks if isinstance(each, np.dtype)]:
        return given[0]
    narrow = issubclass(kind, enum.IntEnum) or any(
        each.low >= -_HALF_WORD and (isinstance(each.high, str) or each.high <= _HALF_WORD)
        for each in marks
        if isinstance(each, Within)
    )
    return np.dtype("<i4" if narrow else "<i8")


@cache
def dtype_of(element: Any) -> Any:
    """The dtype of a record class or a numpy scalar type. Records fill whole 64-bit words."""
    if not issubclass(element, Record):
        return np.dtype(element)
    if fixed := getattr(element, "LAYOUT", None):
        return fixed
    formats = {name: _format_of(hint) for name, hint in hints(element).items()}
    widest_first = sorted(formats, key=lambda name: -formats[name].itemsize)
    *offsets, size = accumulate((formats[name].itemsize for name in widest_first), initial=0)
    layout = {
        "names": list(formats),
        "formats": list(formats.values()),
        "offsets": [offsets[widest_first.index(name)] for name in formats],
        "itemsize": 8 * math.ceil(size / 8),
    }
    fields: np.dtype[Any] = np.dtype(typing.cast(Any, layout), align=True)
    return np.dtype((np.record, fields))


def array_layout(hint: Any) -> tuple[Any, int] | None:
    """An array annotation's element and its number of dimensions; None for anything else."""
    dimensions = _DIMENSIONS.get(typing.get_origin(hint))
    return (typing.get_args(hint)[0], dimensions) if dimensions else None


def zeros(element: Any, *shape: int) -> Any:
    """A zeroed array. A large one takes real memory only where it has been written."""
    dtype = dtype_of(element)
    size = dtype.itemsize * math.prod(shape)
    try:
        if size < _LAZY_BYTES_MIN:
            return np.zeros(shape, dtype)
        # np.zeros asks Linux for huge pages, which would commit 2 MB at the first write.
        return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), dtype).reshape(shape)
    except (MemoryError, OSError):
        message = f"out of memory: the system refused a match {size:,} more bytes"
        raise OutOfMemoryError(errno.ENOMEM, message) from None


def copy_written(source: np.typing.NDArray[Any], target: np.typing.NDArray[Any]) -> None:
    """Copy an array to the start of a zeroed one, leaving untouched the pages that stay zero."""
    if source.nbytes < _LAZY_BYTES_MIN:
        target[: len(source)] = source
        return
    old, new = (each.reshape(-1).view(np.uint8) for each in (source, target))
    whole = len(old) - len(old) % _PAGE_BYTES
    old_pages, new_pages = (each[:whole].reshape(-1, _PAGE_BYTES) for each in (old, new))
    written = np.flatnonzero(old_pages.view(np.uint64).max(axis=1))
    new_pages[written] = old_pages[written]
    new[whole : len(old)] = old[whole:]


def as_array(member: Any) -> np.typing.NDArray[Any]:
    """A store's array member as the numpy array that it is outside kernels."""
    return np.asarray(member)


class Store:
    """A fixed set of arrays, single records and other stores.

    Pass each array as its shape, for zeros, or as a ready C-ordered array. One that `Grows` may be
    left out, and starts empty. So may a single record, or else it is an array of one. Only `grow`
    can replace a member, since kernels hold their addresses.
    """

    address: int
    arrays: dict[str, np.typing.NDArray[Any]]
    _slots: np.typing.NDArray[np.int64]

    def __init__(self, **given: Any) -> None:
        plans = _plans(type(self))
        slots = np.zeros((len(plans), SLOT_WORDS), np.int64)
        own: dict[str, Any] = {"arrays": {}, "address": slots.ctypes.data, "_slots": slots}
        for name, slot, element, dimensions, growth in plans:
            if element is None:
                own[name] = given.pop(name)
                slots[slot, 0] = own[name].address
                continue
            if growth or not dimensions:
                given.setdefault(name, 0 if growth else 1)
            array = _array(name, given.pop(name), element, dimensions or 1)
            own["arrays"][name] = array
            own[name] = array if dimensions else array[0]
            slots[slot, : 1 + array.ndim] = (array.ctypes.data, *array.shape)
        if given:
            raise TypeError(f"{type(self).__name__} has no member {next(iter(given))}")
        vars(self).update(own)

    def replace_array(self, plan: "_Plan", array: np.typing.NDArray[Any]) -> None:
        """Point both Python and the kernels at a longer array. Only `grow` calls it."""
        self._slots[plan.slot, :2] = array.ctypes.data, len(array)
        vars(self)[plan.name] = self.arrays[plan.name] = array

    def address_bytes(self) -> int:
        """The size of the table at `address`."""
        return self._slots.nbytes

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            raise AttributeError(f"cannot replace {name}: kernels hold its address")

        def __getattr__(self, name):
            """A clone makes its members when they are first asked for."""
            if "_make_member" not in vars(self):
                raise AttributeError(f"{type(self).__name__} has no member {name}")
            return vars(self).setdefault(name, self._make_member(name))


def _members(store: Any) -> dict[str, Any]:
    """A store's declared members, in order."""
    return {name: hint for name, hint in hints(store).items() if name not in hints(Store)}


members: Callable[[Any], dict[str, Any]] = cache(_members)


class _Plan(NamedTuple):
    """What a member's annotation says of its memory."""

    name: str
    slot: int
    element: Any  # None for a store
    dimensions: int  # 0 for a single record
    growth: Grows | None


def _make_plans(store: Any) -> list[_Plan]:
    plans = []
    for slot, (name, hint) in enumerate(members(store).items()):
        kind, marks = unwrap(hint)
        layout = array_layout(kind) or (None if issubclass(kind, Store) else kind, 0)
        growth = next((each for each in marks if isinstance(each, Grows)), None)
        plans.append(_Plan(name, slot, *layout, growth))
    return plans


_plans: Callable[[Any], list[_Plan]] = cache(_make_plans)


def _longer_arrays(store: Store, pool: Pool, count: int) -> Iterator[tuple[Store, _Plan, Any]]:
    """A zeroed array for each of the pool's that is too short, here and in the stores inside."""
    for plan in _plans(type(store)):
        if plan.element is None:
            yield from _longer_arrays(getattr(store, plan.name), pool, count)
        elif plan.growth and plan.growth.pool == pool:
            rows, *inner = store.arrays[plan.name].shape
            if rows < count * plan.growth.each:
                yield store, plan, zeros(plan.element, count * plan.growth.each, *inner)


def grow(store: Store, pool: Pool, count: int) -> None:
    """Lengthen the pool's arrays to hold `count`: all of them or, out of memory, none.

    No kernel may be running on the store, and any view of the old arrays is left behind.
    """
    for owner, plan, array in list(_longer_arrays(store, pool, count)):
        copy_written(owner.arrays[plan.name], array)
        owner.replace_array(plan, array)
    vars(store).pop("_source", None)  # what cloning knew of the old arrays


def _array(name: str, given: Any, element: Any, dimensions: int) -> np.typing.NDArray[Any]:
    if not isinstance(given, np.ndarray):
        given = zeros(element, *(given if isinstance(given, tuple) else (given,)))
    if given.dtype != dtype_of(element) or given.ndim != dimensions or not given.flags.carray:
        raise TypeError(f"{name} does not match its declaration")
    return typing.cast(np.typing.NDArray[Any], given)
