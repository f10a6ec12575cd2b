"""`@kernel` and `@entry`: integer-only functions compiled for their annotated types.

A kernel is called by other kernels; an entry is called from Python. Left to itself numba
optimises each function again inside every caller. Here a kernel is only translated, to a
fragment that is cached by itself, and each entry is optimised once, as a whole program.
Compiled code cannot allocate or hold a float.
"""

import inspect
from collections.abc import Callable
from functools import cache, partial, update_wrapper
from typing import Any, ParamSpec, TypeVar, cast

from llvmlite import binding as llvm
from numba import config, types
from numba.core import cgutils, compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import AnalysisPass, register_pass
from numba.core.errors import TypingError
from numba.core.imputils import lower_builtin
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.typed_passes import NopythonTypeInference
from numba.core.typing.templates import AbstractTemplate, infer_global

from wayfield_sim.compiler.cache import EntryCache, cached_fragment
from wayfield_sim.compiler.keys import KERNELS, SYMBOL_PREFIX, kernel_key, symbol
from wayfield_sim.compiler.native import native_type
from wayfield_sim.compiler.store import hints

P = ParamSpec("P")
T = TypeVar("T")


class _IntegersOnly(AnalysisPass):  # type: ignore[misc]
    """Refuses a function in which any value is a float, as mixing uint64 with int64 makes one."""

    _name = "wayfield_integers_only"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for name, found in state.typemap.items():
            if isinstance(getattr(found, "dtype", found), types.Float | types.Complex):
                where = state.func_id.func_qualname
                raise TypingError(f"{where}: {name} is a {found}; kernels are integer-only")
        return False


register_pass(mutates_CFG=False, analysis_only=True)(_IntegersOnly)


class _Fragment(JITCodeLibrary):  # type: ignore[misc]
    """One kernel's code, with the parts of numba's own library that it uses."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def bitcode(self, mangled_name: str, name: str) -> bytes:
        """The code with one function exported, by a name that no process has a say in."""
        module = self._final_module
        for library in dict.fromkeys(self._linking_libraries):
            module.link_in(library._get_module_for_linking(), preserve=True)
        module.get_function(mangled_name).name = name
        _keep_private(module, {name})
        builder = self._codegen._pass_builder(opt=1)
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_global_dead_code_eliminate_pass()
        passes.run(module, builder)
        return bytes(module.as_bitcode())


def _keep_private(module: Any, exported: set[str]) -> None:
    for each in (*module.functions, *module.global_variables):
        if not each.is_declaration and each.name not in exported:
            each.linkage = llvm.Linkage.internal


def _kernels_called(module: Any) -> list[str]:
    names = (each.name for each in module.functions if each.is_declaration)
    return [name for name in names if name.startswith(SYMBOL_PREFIX)]


class _Program(JITCodeLibrary):  # type: ignore[misc]
    """An entry with every kernel that it reaches, each linked once and private to it."""

    def finalize(self) -> None:
        module = self._final_module
        own = {
            each.name
            for each in (*module.functions, *module.global_variables)
            if not each.is_declaration
        }
        wanted = _kernels_called(module)
        for name in wanted:
            function = KERNELS[name]
            bitcode = cached_fragment(kernel_key(function), partial(_translate, function))
            fragment = llvm.parse_bitcode(bitcode)
            wanted += [each for each in _kernels_called(fragment) if each not in wanted]
            module.link_in(fragment)
        _keep_private(module, own)
        super().finalize()

    def _optimize_final_module(self) -> None:
        """One round of optimisation. numba's first is for reference counts, and there are none."""
        passes, builder = self._codegen._module_pass_manager(loop_vectorize=False)
        passes.run(self._final_module, builder)


class _Pipeline(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        state = self.state
        library = _Fragment if state.flags.no_compile else _Program
        state.library = library(state.targetctx.codegen(), "wayfield")
        state.library.enable_object_caching()
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(state)
        passes.add_pass_after(_IntegersOnly, NopythonTypeInference)
        passes.finalize()
        return [passes]


@cache
def _signature(function: Callable[..., Any]) -> Any:
    declared = hints(function)
    parameters = inspect.signature(function)
    arguments = [native_type(declared[name]) for name in parameters.parameters]
    return native_type(declared["return"])(*arguments).replace(pysig=parameters)


def _translate(function: Callable[..., Any]) -> bytes:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt = False
    flags.error_model = "numpy"
    flags.boundscheck = bool(config.BOUNDSCHECK)
    signature = _signature(function)
    result = compiler.compile_extra(
        cpu_target.typing_context,
        cpu_target.target_context,
        function,
        signature.args,
        signature.return_type,
        flags,
        {},
        pipeline_class=_Pipeline,
    )
    library: _Fragment = result.library
    return library.bitcode(result.fndesc.mangled_name, symbol(function))


def kernel(function: Callable[P, T]) -> Callable[P, T]:
    """Let compiled code call this function. Arguments are converted to its annotated types.

    They may be passed by name, but none may be keyword-only or have a default.
    """

    class Call(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, args: Any, keywords: Any) -> Any:
            signature = _signature(function)
            given = signature.pysig.bind(*args, **keywords).args
            convertible = map(self.context.can_convert, given, signature.args)
            return None if any(each is None for each in convertible) else signature

    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        convention, types = context.call_conv, (signature.return_type, signature.args)
        shape = convention.get_function_type(*types)
        callee = cgutils.get_or_insert_function(builder.module, shape, symbol(function))
        status, result = convention.call_function(builder, callee, *types, args)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    KERNELS[symbol(function)] = function
    infer_global(function, types.Function(Call))
    lower_builtin(function, types.VarArg(types.Any))(call)
    return function


class Entry:
    """A compiled function for Python to call. It releases the GIL, and is cached on disk."""

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self._function = function
        self._compiled: Callable[..., Any] | None = None

    def __call__(self, *args: Any) -> Any:
        return (self._compiled or self.load())(*args)

    def load(self) -> Callable[..., Any]:
        """Read the machine code from the cache, or compile it."""
        with global_compiler_lock:
            if self._compiled is None:
                options = {"nopython": True, "nogil": True, "_nrt": False, "error_model": "numpy"}
                dispatcher = CPUDispatcher(self._function, {}, options, pipeline_class=_Pipeline)
                dispatcher._cache = EntryCache(self._function)
                signature = _signature(self._function)
                with dispatcher._cache.sole_writer():
                    dispatcher.compile(signature.return_type(*signature.args))
                dispatcher.disable_compile()
                self._compiled = dispatcher
            return self._compiled


def entry(function: Callable[P, T]) -> Callable[P, T]:
    """Compile this function, at its first call, for Python to call with positional arguments."""
    return cast(Callable[P, T], Entry(function))


def preload(*entries: Callable[..., Any]) -> None:
    """Have these entries ready now, so that no later call stops to compile."""
    for each in entries:
        assert isinstance(each, Entry)
        each.load()


def unchecked(function: Callable[P, T]) -> Callable[P, T]:
    """An entry without the check of its arguments' types, which takes most of a microsecond."""
    assert isinstance(function, Entry)
    dispatcher: Any = function.load()
    return cast(Callable[P, T], dispatcher.get_overload(dispatcher.signatures[0]))
