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
import math
import mmap
import typing
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeVar

import numpy as np

T = TypeVar("T")
R = TypeVar("R", bound="Record")
S = TypeVar("S", bound=np.generic)

SLOT_WORDS = 4  # a member's address, then up to three extents
_LAZY_BYTES_MIN = 1 << 16
_HALF_WORD = 1 << 31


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
class Running:
    """State that is too big to hash each tick. Kernels keep its digest at this dotted path.

    The digest is the wrapping sum of `digest.share` over the elements, in a derived record.
    """

    path: str


@dataclass(frozen=True)
class Formerly:
    """The name that older saves have for this field of a record."""

    name: str


DERIVED = "derived"

Derived = Annotated[T, DERIVED]
"""Not state: fixed by the scenario, rebuilt exactly on restore, or scratch within one call."""

if TYPE_CHECKING:
    # Inside kernels an element is a plain integer or a record, which is what mypy should see.
    class _Array(Generic[T]):
        shape: tuple[int, ...]

        def __len__(self) -> int: ...
        def __setitem__(self, index: Any, value: T) -> None: ...
        def __array__(self) -> np.typing.NDArray[Any]: ...

    class Table(_Array[R]):
        def __getitem__(self, index: int) -> R: ...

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
    """A field takes half a word if its declared range allows, since a tick is bound by cache."""
    kind, marks = unwrap(hint)
    if kind is bool:
        return np.dtype("?")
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
    if size < _LAZY_BYTES_MIN:
        return np.zeros(shape, dtype)
    # np.zeros asks Linux for huge pages, which would commit 2 MB at the first write.
    return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), dtype).reshape(shape)


def as_array(member: Any) -> np.typing.NDArray[Any]:
    """A store's array member as the numpy array that it is outside kernels."""
    return np.asarray(member)


class Store:
    """A fixed set of arrays, single records and other stores.

    Pass each array as its shape, for zeros, or as a ready C-ordered array. Single records are
    made here. Members cannot be replaced afterwards, since kernels hold their addresses.
    """

    address: int
    arrays: dict[str, np.typing.NDArray[Any]]

    def __init__(self, **given: Any) -> None:
        declared = members(type(self))
        slots = np.zeros((len(declared), SLOT_WORDS), np.int64)
        own: dict[str, Any] = {"arrays": {}, "address": slots.ctypes.data, "_slots": slots}
        for slot, (name, hint) in zip(slots, declared.items(), strict=True):
            kind = unwrap(hint)[0]
            layout = array_layout(kind)
            if layout is None and issubclass(kind, Store):
                own[name] = given.pop(name)
                slot[0] = own[name].address
                continue
            array = _array(name, given.pop(name), *layout) if layout else zeros(kind, 1)
            own["arrays"][name] = array
            own[name] = array if layout else array[0]
            slot[: 1 + array.ndim] = (array.ctypes.data, *array.shape)
        if given:
            raise TypeError(f"{type(self).__name__} has no member {next(iter(given))}")
        vars(self).update(own)

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            raise AttributeError(f"cannot replace {name}: kernels hold its address")


def members(store: type[Store]) -> dict[str, Any]:
    """A store's declared members, in order."""
    return {name: hint for name, hint in hints(store).items() if name not in hints(Store)}


def _array(name: str, given: Any, element: Any, dimensions: int) -> np.typing.NDArray[Any]:
    if not isinstance(given, np.ndarray):
        given = zeros(element, *(given if isinstance(given, tuple) else (given,)))
    if given.dtype != dtype_of(element) or given.ndim != dimensions or not given.flags.carray:
        raise TypeError(f"{name} does not match its declaration")
    return typing.cast(np.typing.NDArray[Any], given)
