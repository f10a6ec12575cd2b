"""Every private name of numba's that the compiler relies on. Start here when upgrading numba.

No other module imports from `numba.core` or `numba.np`, or touches an attribute of numba's that
begins with an underscore. A name that has gone fails at import or when it is read. An override
that numba no longer calls would fail silently, so `calling` checks for it in every compile.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba
from numba.core import cgutils, compiler, ir, serialize
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import AnalysisPass, FunctionPass, register_pass
from numba.core.errors import TypingError
from numba.core.imputils import lower_builtin, lower_getattr_generic
from numba.core.ir_utils import compute_cfg_from_blocks, get_definition, guard
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.typed_passes import NopythonRewrites, NopythonTypeInference
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    infer_getattr,
    infer_global,
)
from numba.core.untyped_passes import (
    FindLiterallyCalls,
    LiteralUnroll,
    TranslateByteCode,
    WithLifting,
)
from numba.np.arrayobj import populate_array

__all__ = [
    "AbstractTemplate",
    "AnalysisPass",
    "AttributeTemplate",
    "CPUDispatcher",
    "FunctionPass",
    "NopythonTypeInference",
    "TranslateByteCode",
    "TypingError",
    "cgutils",
    "compiler",
    "compute_cfg_from_blocks",
    "cpu_target",
    "get_definition",
    "global_compiler_lock",
    "guard",
    "infer_getattr",
    "infer_global",
    "ir",
    "lower_builtin",
    "lower_getattr_generic",
    "register_pass",
]

# For array expressions, `with`, `literally` and `literal_unroll`, which no kernel has.
UNUSED_PASSES = (NopythonRewrites, WithLifting, FindLiterallyCalls, LiteralUnroll)

_calls: Counter[str] = Counter()


class UnsupportedNumbaError(RuntimeError):
    """numba's internals are not what this module expects."""


class Library(JITCodeLibrary):  # type: ignore[misc]
    """numba's unit of LLVM code, with its two private optimisation steps under our names."""

    def optimise_addition(self, module: Any) -> None:
        """Called for each module that is added."""
        super()._optimize_functions(module)

    def optimise_whole(self) -> None:
        """Called once, after linking."""
        super()._optimize_final_module()

    def _optimize_functions(self, module: Any) -> None:
        _calls["_optimize_functions"] += 1
        module.data_layout = self._codegen._data_layout
        self.optimise_addition(module)

    def _optimize_final_module(self) -> None:
        _calls["_optimize_final_module"] += 1
        self.optimise_whole()

    @property
    def module(self) -> Any:
        return self._final_module

    def helper_modules(self) -> list[Any]:
        """The parts of numba's own library that this code calls."""
        return [each._get_module_for_linking() for each in dict.fromkeys(self._linking_libraries)]

    def pass_builder(self, **options: Any) -> Any:
        return self._codegen._pass_builder(**options)

    def module_passes(self, **options: Any) -> tuple[Any, Any]:
        passes, builder = self._codegen._module_pass_manager(**options)
        return passes, builder


@contextmanager
def calling(override: str) -> Iterator[None]:
    """Fail unless numba calls this override of `Library` within the block."""
    before = _calls[override]
    yield
    if _calls[override] == before:
        raise UnsupportedNumbaError(f"numba {numba.__version__} no longer calls {override}")


def pass_of(kind: Any, run: Callable[[Any], None]) -> Any:
    """A compiler pass that calls `run` with the pipeline's state."""

    class Pass(kind):  # type: ignore[misc]
        _name = f"wayfield{run.__name__}"

        def __init__(self) -> None:
            super().__init__()

        def run_pass(self, state: Any) -> bool:
            run(state)
            return kind is not AnalysisPass

    return register_pass(mutates_CFG=kind is not AnalysisPass, analysis_only=False)(Pass)


def array_value(array: Any, data: Any, shape: list[Any], strides: list[Any]) -> Any:
    """Fill in numba's struct for a C-ordered array that owns no memory, and give its value."""
    populate_array(array, data, shape, strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()


def set_native_type(python_class: Any, native: Any) -> None:
    """Tell numba the type of this class's instances when they are passed from Python."""
    python_class._numba_type_ = native


def target_machine() -> Any:
    """The processor that code is generated for: its triple, name and features."""
    return cpu_target.target_context.codegen().magic_tuple()


def entry_dispatcher(function: Callable[..., Any], pipeline: Any) -> Any:
    """A dispatcher for code that has no reference counts, and releases the GIL."""
    options = {"nopython": True, "nogil": True, "_nrt": False, "error_model": "numpy"}
    return CPUDispatcher(function, {}, options, pipeline_class=pipeline)


def dump_overload(dispatcher: Any) -> bytes:
    """The machine code of a dispatcher that has compiled one signature."""
    (result,) = dispatcher.overloads.values()
    return bytes(serialize.dumps(result._reduce()))


def load_overload(dispatcher: Any, dumped: bytes) -> None:
    """Give a new dispatcher the code from `dump_overload`.

    The context is not refreshed: that imports all of numba's library, which only a compile needs.
    """
    context = cpu_target.target_context
    dispatcher.add_overload(compiler.CompileResult._rebuild(context, *serialize.loads(dumped)))


def llvm_text(dispatcher: Any) -> str:
    """The optimised LLVM code of a dispatcher's one signature, even if it came from the cache."""
    (result,) = dispatcher.overloads.values()
    return str(result.library._get_module_for_linking())
