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
from itertools import chain
from types import CodeType, ModuleType
from typing import Any, cast

import llvmlite
import numba
import numpy as np
import xxhash

from wayfield_sim.compiler.internals import target_machine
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

Function = Callable[..., Any]

KERNELS: set[Function] = set()
SWITCHES: dict[Function, dict[int | None, Function]] = {}  # by code; None is the default
SYMBOL_PREFIX = "wayfield.kernel."

_NUMBA_OPTIONS = (
    "BOUNDSCHECK",
    "DEBUGINFO_DEFAULT",
    "EXTEND_VARIABLE_LIFETIMES",
    "LOOP_VECTORIZE",
    "OPT",
    "SLP_VECTORIZE",
)
# The compiler's own source, read as it is imported. The interpreter makes no machine code.
_COMPILER = xxhash.xxh3_64_hexdigest(
    b"".join(
        each.read_bytes()
        for each in sorted(files(__package__).iterdir(), key=lambda each: each.name)
        if each.name.endswith(".py") and each.name != "interpreter.py"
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
    hint, marks = unwrap(hint)
    if layout := array_layout(hint):
        return _digest(_layout(layout[0]), layout[1], WRAPS in marks)
    if arguments := getattr(hint, "__args__", None):
        return _digest(*map(_layout, arguments))
    if issubclass(hint, Store):
        return _digest(hint, [(name, _layout(each)) for name, each in members(hint).items()])
    return repr(dtype_of(hint) if issubclass(hint, Record) else hint)


@cache
def _interface(function: Function) -> str:
    return _digest(symbol(function), [(name, _layout(h)) for name, h in hints(function).items()])


def _names(code: CodeType) -> list[str]:
    """The globals and attributes that the code names, inner functions included."""
    inner = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return list(dict.fromkeys(chain(code.co_names, *inner)))


def globals_of(function: Function) -> Iterator[tuple[dict[str, Any], str]]:
    """The scope and name of each global that the function uses, directly or through a module."""
    names, scopes = _names(function.__code__), [function.__globals__]
    for scope in scopes:
        for name in filter(scope.__contains__, names):
            if not isinstance(scope[name], ModuleType):
                yield scope, name
            elif not any(vars(scope[name]) is each for each in scopes):
                scopes.append(vars(scope[name]))


def _named(function: Function) -> Iterator[tuple[str, Any]]:
    """Every value that numba freezes into the function's code."""
    cells = (cell.cell_contents for cell in function.__closure__ or ())
    yield from zip(function.__code__.co_freevars, cells, strict=True)
    for scope, name in globals_of(function):
        yield f"{scope['__name__']}.{name}", scope[name]


def _described(value: Any) -> object:
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, _described(value.co_consts)
    if isinstance(value, tuple):
        return type(value), getattr(value, "_fields", ()), [*map(_described, value)]
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, xxhash.xxh3_128_hexdigest(value.tobytes())
    if isinstance(value, enum.EnumType):
        return [(name, each.value) for name, each in cast(Any, value).__members__.items()]
    if inspect.isfunction(value) and value in SWITCHES:
        return [(code, _interface(each)) for code, each in SWITCHES[value].items()]
    if inspect.isfunction(value):
        return _interface(value) if value in KERNELS else symbol(value)
    return value


def _settings() -> str:
    """All that a translation depends on. Only an entry's machine code depends on the processor."""
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    options = [getattr(numba.config, name) for name in _NUMBA_OPTIONS]
    return _digest(_COMPILER, versions, options, target_machine()[0])


def _own_key(function: Function) -> str:
    code = function.__code__
    constants = tuple(None if each == function.__doc__ else each for each in code.co_consts)
    own = _described(code.replace(co_consts=constants))
    named = [(name, _described(value)) for name, value in _named(function)]
    return _digest(_interface(function), own, named)


def kernel_key(function: Function) -> str:
    """Covers the function's own code. Of the kernels that it calls, it covers only the types."""
    return _digest(_settings(), _own_key(function))


def _callees(function: Function) -> Iterator[Function]:
    for _, value in _named(function):
        if inspect.isfunction(value):
            yield from [value] if value in KERNELS else SWITCHES.get(value, {}).values()


def reached(function: Function) -> dict[str, Function]:
    """By symbol: the function, then every kernel that it may call, however indirectly."""
    found = {symbol(function): function}
    queue = [function]
    for caller in queue:
        for callee in _callees(caller):
            if symbol(callee) not in found:
                queue.append(callee)
            if found.setdefault(symbol(callee), callee) is not callee:
                raise TypeError(f"two kernels are called {symbol(callee)}")
    return found


def program_key(function: Function) -> str:
    """Covers all the code that an entry is linked from."""
    return _digest(_settings(), target_machine(), *map(_own_key, reached(function).values()))
