"""Machine operations on signed 64-bit words, so that no kernel needs a uint64.

Each has a Python body, which states its meaning, and an instruction that replaces it when compiled.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.extending import type_callable

from wayfield_sim.compiler.internals import lower_builtin
from wayfield_sim.compiler.native import WORD

F = TypeVar("F", bound=Callable[..., Any])
_MASK = (1 << 64) - 1
_DEFINED_AT_ZERO = ir.IntType(1)(0)
_BYTE, _FLAG = ir.IntType(8), ir.IntType(32)
_TO_READ_DATA_SOON = _FLAG(0), _FLAG(3), _FLAG(1)
_CACHE_LINE = 64


def _instruction(emit: Callable[..., Any]) -> Callable[[F], F]:
    def register(function: F) -> F:
        count = function.__code__.co_argcount
        signature = types.int64(*[types.int64] * count)
        typer = (lambda value: signature) if count == 1 else (lambda value, other: signature)
        type_callable(function)(lambda _: typer)
        lower_builtin(function, *signature.args)(lambda _, builder, __, args: emit(builder, *args))
        return function

    return register


@_instruction(lambda builder, value: builder.ctlz(value, _DEFINED_AT_ZERO))
def leading_zeros(value: int) -> int:
    return 64 - (int(value) & _MASK).bit_length()


@_instruction(lambda builder, value: builder.cttz(value, _DEFINED_AT_ZERO))
def trailing_zeros(value: int) -> int:
    return (int(value) & -int(value)).bit_length() - 1 if value else 64


@_instruction(lambda builder, value, count: builder.lshr(value, count))
def shift_down(value: int, count: int) -> int:
    """Shift right by 0 to 63, filling with zeros."""
    return (int(value) & _MASK) >> int(count) if count else value


@_instruction(lambda builder, value, other: builder.mul(value, other))
def wrapping_multiply(value: int, other: int) -> int:
    """The low 64 bits of a product. numba's own `*` may assume that it does not overflow."""
    return ((int(value) * int(other) + (1 << 63)) & _MASK) - (1 << 63)


@_instruction(lambda builder, value, other: builder.add(value, other))
def wrapping_add(value: int, other: int) -> int:
    return ((int(value) + int(other) + (1 << 63)) & _MASK) - (1 << 63)


@_instruction(lambda builder, value, other: builder.sub(value, other))
def wrapping_subtract(value: int, other: int) -> int:
    return wrapping_add(value, -int(other))


@cache
def word_weight(index: int) -> int:
    """The odd multiplier that `fold_words` gives to a record's word. The first is 1."""
    return pow(0x9E3779B97F4A7C15, index, 1 << 64)


def fold_words(record: Any) -> int:
    """A weighted sum of a record's 64-bit words: a change to any one of them changes it."""
    words = memoryview(bytes(record)).cast("q")
    return wrapping_add(sum(word * word_weight(index) for index, word in enumerate(words)), 0)


def _fold_words(_: Any, builder: Any, signature: Any, args: Any) -> Any:
    words = builder.bitcast(args[0], WORD.as_pointer())
    total = WORD(0)
    for index in range(signature.args[0].size // 8):
        word = builder.load(builder.gep(words, [WORD(index)]))
        total = builder.add(total, builder.mul(word, WORD(word_weight(index))))
    return total


type_callable(fold_words)(lambda _: lambda record: types.int64)
lower_builtin(fold_words, types.Record)(_fold_words)


def prefetch(record: Any) -> None:
    """Have the processor begin to fetch a record that will soon be read. It changes nothing."""


def prefetch_item(vector: Any, index: int) -> None:
    """The same for an element of a vector. Any index will do."""


def _hint(builder: Any, pointer: Any, size: int) -> None:
    start = builder.bitcast(pointer, _BYTE.as_pointer())
    shape = ir.FunctionType(ir.VoidType(), [start.type, *[_FLAG] * 3])
    hint = builder.module.declare_intrinsic("llvm.prefetch", [start.type], shape)
    for offset in range(0, size, _CACHE_LINE):
        builder.call(hint, [builder.gep(start, [WORD(offset)]), *_TO_READ_DATA_SOON])


def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    _hint(builder, args[0], signature.args[0].size)
    return context.get_dummy_value()


def _prefetch_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    _hint(builder, builder.gep(data, [args[1]]), 1)
    return context.get_dummy_value()


type_callable(prefetch)(lambda _: lambda record: types.none)
lower_builtin(prefetch, types.Record)(_prefetch)
type_callable(prefetch_item)(lambda _: lambda vector, index: types.none(vector, types.int64))
lower_builtin(prefetch_item, types.Array, types.int64)(_prefetch_item)
