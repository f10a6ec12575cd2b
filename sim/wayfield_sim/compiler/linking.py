"""From Python functions to machine code.

Left to itself numba optimises each function again inside every caller. Here a kernel is only
translated, to a fragment that is cached by itself, and each entry is optimised once, as a whole
program.
"""

import inspect
from collections import deque
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from llvmlite import binding as llvm
from numba import config

from wayfield_sim.compiler import internals
from wayfield_sim.compiler.cache import cached_fragment, cached_program
from wayfield_sim.compiler.internals import Library, TypingError, calling, compiler, cpu_target
from wayfield_sim.compiler.keys import SYMBOL_PREFIX, kernel_key, program_key, reached, symbol
from wayfield_sim.compiler.native import native_type
from wayfield_sim.compiler.passes import add_passes
from wayfield_sim.compiler.store import hints

_ADDRESS_PREFIX = "numba.dynamic.globals"  # a global that holds an address in this process


class _Fragment(Library):
    """One kernel's code, with the parts of numba's own library that it uses."""

    def optimise_addition(self, module: Any) -> None:
        """Leave it to the program."""

    def bitcode(self, mangled_name: str, name: str) -> bytes:
        """The code with one function exported, by a name that no process has a say in."""
        module = self.module
        for helper in self.helper_modules():
            module.link_in(helper, preserve=True)
        module.get_function(mangled_name).name = name
        _refuse_addresses(module, name)
        _keep_private(module, {name})
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_global_dead_code_eliminate_pass()
        passes.run(module, self.pass_builder(opt=1))
        return bytes(module.as_bitcode())


def _refuse_addresses(module: Any, name: str) -> None:
    if any(each.name.startswith(_ADDRESS_PREFIX) for each in module.global_variables):
        raise TypingError(f"{name}: a constant table must be contiguous and under 1 MB")


def _keep_private(module: Any, exported: set[str]) -> None:
    for each in (*module.functions, *module.global_variables):
        if not each.is_declaration and each.name not in exported:
            each.linkage = llvm.Linkage.internal


def _kernels_called(module: Any) -> list[str]:
    names = (each.name for each in module.functions if each.is_declaration)
    return [name for name in names if name.startswith(SYMBOL_PREFIX)]


def _fragments(kernels: dict[str, Callable[..., Any]], called: list[str]) -> dict[str, Any]:
    """The modules of these kernels and of all that they call.

    One that another process is translating is put off, so that cold starts share the work.
    """
    found: dict[str, Any] = {}
    queue, met = deque((name, False) for name in called), set(called)
    while queue:
        name, wait = queue.popleft()
        function = kernels[name]
        bitcode = cached_fragment(kernel_key(function), partial(_translate, function), wait)
        if bitcode is None:
            queue.append((name, True))
            continue
        found[name] = llvm.parse_bitcode(bitcode)
        callees = [each for each in _kernels_called(found[name]) if each not in met]
        met.update(callees)
        queue.extendleft((each, False) for each in callees)
    return found


class _Program(Library):
    """An entry with every kernel that it reaches, each linked once and private to it."""

    entry: Callable[..., Any]

    def finalize(self) -> None:
        module = self.module
        _refuse_addresses(module, self.entry.__qualname__)
        own = {
            each.name
            for each in (*module.functions, *module.global_variables)
            if not each.is_declaration
        }
        fragments = _fragments(reached(self.entry), _kernels_called(module))
        for name in sorted(fragments):
            module.link_in(fragments[name])
        _keep_private(module, own)
        super().finalize()

    def optimise_whole(self) -> None:
        """One round of optimisation. numba's first is for reference counts, and there are none."""
        passes, builder = self.module_passes(loop_vectorize=False)
        passes.run(self.module, builder)


class _Pipeline(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        state = self.state
        library = _Fragment if state.flags.no_compile else _Program
        state.library = library(state.targetctx.codegen(), "wayfield")
        state.library.entry = state.func_id.func
        state.library.enable_object_caching()
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(state)
        add_passes(passes)
        passes.finalize()
        return [passes]


@cache
def signature_of(function: Callable[..., Any]) -> Any:
    """The numba signature that a function's annotations stand for."""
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
    signature = signature_of(function)
    with calling("_optimize_functions"):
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


def compiled(function: Callable[..., Any]) -> Any:
    """A dispatcher that holds the entry's machine code, from the cache if it is there."""
    dispatcher = internals.entry_dispatcher(function, _Pipeline)
    signature = signature_of(function)

    def build() -> bytes:
        with calling("_optimize_final_module"):
            dispatcher.compile(signature.return_type(*signature.args))
        return internals.dump_overload(dispatcher)

    code = cached_program(function.__name__, program_key(function), build)
    if not dispatcher.overloads:
        internals.load_overload(dispatcher, code)
    dispatcher.disable_compile()
    return dispatcher
