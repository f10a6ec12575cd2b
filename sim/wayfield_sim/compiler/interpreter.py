"""Kernels as plain Python, under `NUMBA_DISABLE_JIT=1`.

numpy's scalars keep their width in arithmetic, where compiled code widens to 64 bits. So an entry
hands its kernels ctypes views of the same memory: a read gives a Python `int`, a write keeps the
low bits as machine code does, and every index is checked.
"""

import ctypes
import enum
import inspect
import operator
import typing
from functools import cache, wraps
from types import SimpleNamespace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from wayfield_sim.compiler.keys import Function, globals_of, reached
from wayfield_sim.compiler.store import (
    WRAPS,
    Record,
    Store,
    array_layout,
    dtype_of,
    hints,
    members,
    unwrap,
)

_STORE_VIEWS: WeakKeyDictionary[Store, SimpleNamespace] = WeakKeyDictionary()


def _describe(record: Any) -> str:
    """A record as a debugger shows it, with its enums by name."""
    shown = []
    for name, hint in hints(record.declared).items():
        kind, value = unwrap(hint)[0], getattr(record, name)
        is_member = issubclass(kind, enum.IntEnum) and value in list(kind)
        shown.append(f"{name}={kind(value).name if is_member else value}")
    return f"{record.declared.__name__}({', '.join(shown)})"


@cache
def _ctype_of(element: Any) -> Any:
    dtype = dtype_of(element)
    if not dtype.names:
        return np.ctypeslib.as_ctypes_type(dtype)
    names = sorted(dtype.names, key=lambda name: dtype.fields[name][1])
    fields = [(name, np.ctypeslib.as_ctypes_type(dtype[name])) for name in names]
    padding = dtype.itemsize - sum(dtype[name].itemsize for name in names)
    body = {"__slots__": (), "__repr__": _describe, "declared": element}
    body["_fields_"] = [*fields, ("_padding", ctypes.c_uint8 * padding)]
    ctype: Any = type(element.__name__, (ctypes.Structure,), body)
    assert all(getattr(ctype, name).offset == dtype.fields[name][1] for name in names)
    return ctype


class _ArrayView:
    """An array of integers or records. As in compiled code, a row or a slice shares its memory."""

    __slots__ = ("_array", "_element", "_items", "_lowest", "_rows", "shape")

    def __init__(self, array: np.typing.NDArray[Any], element: Any, wraps: bool = False) -> None:
        self._array, self._element, self.shape = array, element, array.shape
        ctype = _ctype_of(element)
        for extent in reversed(array.shape):
            ctype *= extent
        self._items = ctype.from_address(array.ctypes.data)
        self._lowest = -len(array) if wraps else 0
        self._rows: dict[int, _ArrayView] = {}

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return repr(self._array)

    def _checked(self, index: int) -> int:
        if index < self._lowest:
            raise IndexError(f"index {index} is negative")
        return index

    def __getitem__(self, index: Any) -> Any:
        if type(index) is tuple:
            found = self._items
            for each in index:
                found = found[self._checked(each)]
            return found
        if type(index) is slice:
            return _ArrayView(self._array[index], self._element)
        if len(self.shape) == 1:
            return self._items[self._checked(index)]
        if index not in self._rows:
            self._rows[index] = _ArrayView(self._array[self._checked(index)], self._element)
        return self._rows[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        items = self._items
        if type(index) is tuple:
            *outer, index = index
            for each in outer:
                items = items[self._checked(each)]
        items[self._checked(index)] = value


class _ConstantTable(np.ndarray[Any, Any]):
    """A module's table, whose elements are read as Python integers."""

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return found.item() if isinstance(found, np.generic) else found


def store_view(store: Store) -> SimpleNamespace:
    """Kept from call to call, but for any array that has grown since."""
    views = vars(_STORE_VIEWS.setdefault(store, SimpleNamespace()))
    for name, hint in members(type(store)).items():
        member, view = getattr(store, name), views.get(name)
        outgrown = isinstance(view, _ArrayView) and len(view) != len(member)
        if view is None or outgrown or isinstance(member, Store):
            views[name] = _converted(member, hint)
    return _STORE_VIEWS[store]


def _converted(value: Any, hint: Any) -> Any:
    """A value that crosses an entry, as its annotation makes it in compiled code."""
    hint, marks = unwrap(hint)
    if layout := array_layout(hint):
        element, dimensions = layout
        if value.dtype != dtype_of(element) or value.ndim != dimensions or not value.flags.carray:
            raise TypeError(f"an array of {value.dtype} is not a {hint}")
        return _ArrayView(value, element, WRAPS in marks)
    if typing.get_origin(hint) is tuple:
        return tuple(map(_converted, value, typing.get_args(hint)))
    if hint is bool:
        return bool(value)
    if issubclass(hint, int):
        return int(operator.index(value))
    if issubclass(hint, Store):
        return store_view(value)
    if issubclass(hint, Record) and isinstance(value, np.void):
        return _ArrayView(np.asarray(value).reshape(1), hint)[0]
    return value


def interpreted(function: Function) -> Function:
    """An entry that runs its kernels as Python."""
    for each in reached(function).values():
        for scope, name in globals_of(each):
            if type(scope[name]) is np.ndarray:
                scope[name] = scope[name].view(_ConstantTable)
    declared = hints(function)
    parameters = [declared[name] for name in inspect.signature(function).parameters]

    @wraps(function)
    def call(*args: Any) -> Any:
        views = [_converted(*each) for each in zip(args, parameters, strict=True)]
        return _converted(function(*views), declared["return"])

    return call
