"""What a kernel's machine code depends on, as a digest.

It is read from the imported function and the values that it names, never from a file, so an edit
after the import cannot put old code under a new key. Comments, paths and times are no part of it.
"""

import enum
import inspect
import sys
from collections.abc import Callable, Iterator
from functools import cache
from importlib.resources import files
from types import CodeType, ModuleType
from typing import Any

import numba
import numpy as np
import xxhash

from wayfield_sim.compiler.store import (
    Record,
    Store,
    array_layout,
    dtype_of,
    hints,
    members,
    unwrap,
)

Function = Callable[..., Any]

KERNELS: dict[str, Function] = {}  # by symbol
SYMBOL_PREFIX = "wayfield.kernel."

_COMPILER = xxhash.xxh3_64_hexdigest(
    b"".join(
        each.read_bytes()
        for each in sorted(files(__package__).iterdir(), key=lambda each: each.name)
        if each.name.endswith(".py")
    )
)


def symbol(function: Function) -> str:
    """The name by which other kernels' code calls it."""
    return f"{SYMBOL_PREFIX}{function.__module__}.{function.__qualname__}"


def _digest(*parts: object) -> str:
    return xxhash.xxh3_128_hexdigest(repr(parts).encode())


@cache
def _layout(hint: Any) -> str:
    """An annotation, down to the offset of every field that can be reached through it."""
    hint = unwrap(hint)[0]
    if layout := array_layout(hint):
        return _digest(_layout(layout[0]), layout[1])
    if arguments := getattr(hint, "__args__", None):
        return _digest(*map(_layout, arguments))
    if issubclass(hint, Store):
        return _digest(hint, [(name, _layout(each)) for name, each in members(hint).items()])
    return repr(dtype_of(hint) if issubclass(hint, Record) else hint)


@cache
def _interface(function: Function) -> str:
    return _digest(symbol(function), [(name, _layout(h)) for name, h in hints(function).items()])


def _named(function: Function) -> Iterator[tuple[str, Any]]:
    """The globals and closed-over values that the function uses, and the same of its modules."""
    code, scope = function.__code__, function.__globals__
    cells = (cell.cell_contents for cell in function.__closure__ or ())
    yield from zip(code.co_freevars, cells, strict=True)
    for name in code.co_names:
        if isinstance(value := scope.get(name), ModuleType):
            found = vars(value)
            yield from ((f"{name}.{each}", found[each]) for each in code.co_names if each in found)
        elif name in scope:
            yield name, value


def _is_kernel(value: Any) -> bool:
    return inspect.isfunction(value) and symbol(value) in KERNELS


def _described(value: Any) -> object:
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, _described(value.co_consts)
    if isinstance(value, tuple):
        return type(value), getattr(value, "_fields", ()), [*map(_described, value)]
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, xxhash.xxh3_128_hexdigest(value.tobytes())
    if isinstance(value, enum.EnumType):
        return list(value)
    if inspect.isfunction(value):
        return _interface(value) if _is_kernel(value) else symbol(value)
    return value


@cache
def kernel_key(function: Function) -> str:
    """Covers the function's own code. Of the kernels that it calls, it covers only the types."""
    config = numba.config
    settings = numba.__version__, sys.version, config.BOUNDSCHECK, config.CPU_NAME, config.OPT
    code = function.__code__
    constants = tuple(None if each == function.__doc__ else each for each in code.co_consts)
    own = _described(code.replace(co_consts=constants))
    named = [(name, _described(value)) for name, value in _named(function)]
    return _digest(_COMPILER, settings, _interface(function), own, named)


def reached(function: Function) -> list[Function]:
    """The function, then every kernel that it may call, however indirectly."""
    found = {function: None}
    queue = [function]
    for caller in queue:
        for _, value in _named(caller):
            if _is_kernel(value) and value not in found:
                found[value] = None
                queue.append(value)
    return queue


def program_key(function: Function) -> str:
    """Covers all the code that an entry is linked from."""
    return _digest(*map(kernel_key, reached(function)))
