"""`@kernel` and `@entry`: integer-only functions compiled for their annotated types.

A kernel is called by other kernels; an entry is called from Python. Compiled code cannot allocate
or hold a float, and keeps its `assert`s only under `NUMBA_BOUNDSCHECK=1`. Under
`NUMBA_DISABLE_JIT=1` nothing is compiled, and the same functions run as Python.
"""

from collections.abc import Callable, Mapping
from functools import partial, update_wrapper
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from numba import config, types

from wayfield_sim.compiler.internals import (
    AbstractTemplate,
    cgutils,
    global_compiler_lock,
    infer_global,
    lower_builtin,
)
from wayfield_sim.compiler.interpreter import interpreted
from wayfield_sim.compiler.keys import KERNELS, SWITCHES, Function, symbol
from wayfield_sim.compiler.linking import compiled, signature_of

P = ParamSpec("P")
T = TypeVar("T")


def register(function: Function, signature: Callable[[], Any], emit: Function) -> None:
    """Have compiled code convert the arguments of a call to `function`, and then run `emit`."""

    class Call(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, args: Any, keywords: Any) -> Any:
            wanted = signature()
            given = wanted.pysig.bind(*args, **keywords).args if wanted.pysig else args
            convertible = map(self.context.can_convert, given, wanted.args)
            fits = len(given) == len(wanted.args) and all(each is not None for each in convertible)
            return wanted if fits else None

    infer_global(function, types.Function(Call))
    lower_builtin(function, types.VarArg(types.Any))(
        lambda context, builder, _, args: emit(context, builder, args)
    )


def _emit_call(function: Function, context: Any, builder: Any, args: Any) -> Any:
    signature, convention = signature_of(function), context.call_conv
    shape = signature.return_type, signature.args
    declared = convention.get_function_type(*shape)
    callee = cgutils.get_or_insert_function(builder.module, declared, symbol(function))
    status, result = convention.call_function(builder, callee, *shape, args)
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return result


def kernel(function: Callable[P, T]) -> Callable[P, T]:
    """Let compiled code call this function. Arguments are converted to its annotated types.

    They may be passed by name, but none may be keyword-only or have a default.
    """
    KERNELS.add(function)
    register(function, partial(signature_of, function), partial(_emit_call, function))
    return function


def _emit_switch(function: Function, context: Any, builder: Any, args: Any) -> Any:
    cases, (code, *rest) = SWITCHES[function], args
    blocks = {each: builder.append_basic_block() for each in dict.fromkeys(cases.values())}
    after = builder.append_basic_block()
    branch = builder.switch(code, blocks[cases[None]])
    for value, case in cases.items():
        if value is not None:
            branch.add_case(code.type(value), blocks[case])
    results = []
    for case, block in blocks.items():
        builder.position_at_end(block)
        results.append((_emit_call(case, context, builder, rest), builder.block))
        builder.branch(after)
    builder.position_at_end(after)
    merged = builder.phi(results[0][0].type)
    for result in results:
        merged.add_incoming(*result)
    return merged


def switch(
    cases: Mapping[Any, Callable[P, T]], default: Callable[P, T]
) -> Callable[Concatenate[int, P], T]:
    """A function for kernels that calls `cases[code]`: `function(code, *arguments)`.

    The cases are kernels with the same types as the default. It compiles to a jump table.
    """
    table: dict[int | None, Function] = {int(code): case for code, case in cases.items()}
    table[None] = default

    def function(code: int, *arguments: Any) -> Any:
        return table.get(code, default)(*arguments)

    def signature() -> Any:
        shared = signature_of(default)
        for case in table.values():
            if case not in KERNELS or signature_of(case).replace(pysig=shared.pysig) != shared:
                raise TypeError(f"{case.__name__} is not a kernel like {default.__name__}")
        return shared.return_type(types.int64, *shared.args)

    SWITCHES[function] = table
    register(function, signature, partial(_emit_switch, function))
    return cast(Callable[Concatenate[int, P], T], function)


class Entry:
    """A compiled function for Python to call. It releases the GIL, and is cached on disk."""

    def __init__(self, function: Function) -> None:
        update_wrapper(self, function)
        self._function = function
        self._loaded: Function | None = None

    def __call__(self, *args: Any) -> Any:
        return (self._loaded or self.load())(*args)

    def __repr__(self) -> str:
        return f"<entry {symbol(self._function)}>"

    def load(self) -> Function:
        """Read the machine code from the cache, or compile it."""
        with global_compiler_lock:
            if self._loaded is None:
                self._loaded = (interpreted if config.DISABLE_JIT else compiled)(self._function)
            return self._loaded


def entry(function: Callable[P, T]) -> Callable[P, T]:
    """Compile this function, at its first call, for Python to call with positional arguments."""
    return cast(Callable[P, T], Entry(function))


def preload(*entries: Function) -> None:
    """Have these entries ready now, so that no later call stops to compile."""
    for each in entries:
        assert isinstance(each, Entry)
        each.load()


def unchecked(function: Callable[P, T]) -> Callable[P, T]:
    """An entry without the check of its arguments' types, which takes most of a microsecond."""
    assert isinstance(function, Entry)
    loaded: Any = function.load()
    bare = loaded if config.DISABLE_JIT else loaded.get_overload(loaded.signatures[0])
    return cast(Callable[P, T], bare)
