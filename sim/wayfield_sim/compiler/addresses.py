"""Reaching entries, stores and bytes by address, for a kernel that serves many matches at once.

A kernel that named `advance` would have the whole tick optimised again inside its own entry. One
that calls it by address runs the machine code that is there already.
"""

import ctypes
import inspect
from collections.abc import Callable
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar, cast
from weakref import WeakValueDictionary

from llvmlite import ir
from numba import config, types

from wayfield_sim.compiler.internals import cgutils
from wayfield_sim.compiler.interpreter import store_view
from wayfield_sim.compiler.jit import Entry, register
from wayfield_sim.compiler.keys import Function
from wayfield_sim.compiler.linking import signature_of
from wayfield_sim.compiler.native import native_type
from wayfield_sim.compiler.store import Store

P = ParamSpec("P")
T = TypeVar("T")
S = TypeVar("S", bound=Store)

_BYTE = ir.IntType(8)
_STORES: WeakValueDictionary[int, Store] = WeakValueDictionary()  # for kernels that run as Python


def entry_address(function: Function) -> int:
    """Where an entry's machine code is in this process. It is loaded or compiled if need be."""
    assert isinstance(function, Entry)
    loaded: Any = function.load()
    if config.DISABLE_JIT:
        return 0
    (result,) = loaded.overloads.values()
    address = int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))
    if not address:
        raise RuntimeError(f"{function} exports no machine code")
    return address


def _emit_call_at(signature: Callable[[], Any], context: Any, builder: Any, args: Any) -> Any:
    shape, convention = (signature().return_type, signature().args), context.call_conv
    callee = builder.inttoptr(args[0], convention.get_function_type(*shape).as_pointer())
    status, result = convention.call_function(builder, callee, *shape, args[1:])
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return result


def by_address(function: Callable[P, T]) -> Callable[Concatenate[int, P], T]:
    """A function for kernels that calls an entry: `call(entry_address(function), *arguments)`."""
    body = inspect.unwrap(function)
    own = partial(signature_of, body)

    def call(address: int, *arguments: Any) -> Any:
        return body(*arguments)

    call.__qualname__ = f"by_address.{body.__qualname__}"
    register(call, lambda: own().return_type(types.int64, *own().args), partial(_emit_call_at, own))
    return cast(Callable[Concatenate[int, P], T], call)


def store_address(store: Store) -> int:
    """What `store_at` takes. The caller must keep the store alive."""
    _STORES[store.address] = store
    return store.address


def store_at(declared: type[S]) -> Callable[[int], S]:
    """A function for kernels that gives the store of this type at a `store_address`."""
    native = native_type(cast(Any, declared))

    def find(address: int) -> Any:
        return store_view(_STORES[address])

    def emit(context: Any, builder: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], context.get_value_type(native))

    find.__qualname__ = f"store_at.{declared.__qualname__}"
    register(find, lambda: native(types.int64), emit)
    return find


def copy_bytes(target: int, source: int, count: int) -> None:
    """The two ranges must not overlap."""
    ctypes.memmove(target, source, count)


def zero_bytes(target: int, count: int) -> None:
    ctypes.memset(target, 0, count)


def prefetch(address: int) -> None:
    """Have the processor begin to read this cache line. Any address will do."""


def _emit_prefetch(context: Any, builder: Any, args: Any) -> Any:
    pointer, word = _BYTE.as_pointer(), ir.IntType(32)
    declared = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
    instruction = cgutils.get_or_insert_function(builder.module, declared, "llvm.prefetch.p0")
    for_reading, locality, of_data = word(0), word(2), word(1)
    builder.call(instruction, [builder.inttoptr(args[0], pointer), for_reading, locality, of_data])
    return context.get_dummy_value()


def _emit_copy(context: Any, builder: Any, args: Any) -> Any:
    target, source = (builder.inttoptr(each, _BYTE.as_pointer()) for each in args[:2])
    cgutils.raw_memcpy(builder, target, source, args[2], 1)
    return context.get_dummy_value()


def _emit_zero(context: Any, builder: Any, args: Any) -> Any:
    cgutils.memset(builder, builder.inttoptr(args[0], _BYTE.as_pointer()), args[1], 0)
    return context.get_dummy_value()


register(copy_bytes, partial(signature_of, copy_bytes), _emit_copy)
register(zero_bytes, partial(signature_of, zero_bytes), _emit_zero)
register(prefetch, partial(signature_of, prefetch), _emit_prefetch)
