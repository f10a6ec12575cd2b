"""The passes that kernels add to numba's pipeline, and take out of it."""

from typing import Any

from numba import config, types

from wayfield_sim.compiler.internals import (
    UNUSED_PASSES,
    AnalysisPass,
    FunctionPass,
    NopythonTypeInference,
    TranslateByteCode,
    TypingError,
    compute_cfg_from_blocks,
    get_definition,
    guard,
    ir,
    pass_of,
)
from wayfield_sim.compiler.native import wraps


def _refuse_floats(state: Any) -> None:
    """Refuse a function in which any value is a float, as mixing uint64 with int64 makes one."""
    for name, found in state.typemap.items():
        if isinstance(getattr(found, "dtype", found), types.Float | types.Complex):
            where = state.func_id.func_qualname
            raise TypingError(f"{where}: {name} is a {found}; kernels are integer-only")


def _fails(blocks: dict[int, Any], label: int) -> bool:
    """Whether this block leads straight to a failed `assert`."""
    seen = set()
    while isinstance(blocks[label].terminator, ir.Jump) and label not in seen:
        seen.add(label)
        label = blocks[label].terminator.target
    values = (each.value for each in blocks[label].find_insts(ir.Assign))
    return any(isinstance(each, ir.Global) and each.value is AssertionError for each in values)


def _drop_assertions(state: Any) -> None:
    """Never branch to a failed `assert`. LLVM then drops the condition, unless it may not end."""
    blocks = state.func_ir.blocks
    failing = {label for label in blocks if _fails(blocks, label)}
    for block in blocks.values():
        branch = block.terminator
        if isinstance(branch, ir.Branch) and len(ways := {*branch.get_targets()} - failing) == 1:
            block.body[-1] = ir.Jump(ways.pop(), branch.loc)
    if failing:
        for label in compute_cfg_from_blocks(blocks).dead_nodes():
            del blocks[label]


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.BaseTuple.from_types([_unsigned(each) for each in index])
    return types.uintp if isinstance(index, types.Integer) else index


def _takes_negative_indices(state: Any, array: Any) -> bool:
    source = guard(get_definition, state.func_ir, array)
    is_member = getattr(source, "op", "") == "getattr"
    return is_member and wraps(state.typemap[source.value.name], source.attr)


def _drop_sign_tests(state: Any) -> None:
    """Index arrays with unsigned integers, which spares each access a test and a second load."""
    for access, signature in list(state.calltypes.items()):
        if isinstance(access, ir.SetItem):
            array = access.target
        elif getattr(access, "op", "") == "getitem":
            array = access.value
        else:
            continue
        kind, index, *rest = signature.args
        if isinstance(kind, types.Array) and not _takes_negative_indices(state, array):
            del state.calltypes[access]
            state.calltypes[access] = signature.replace(args=(kind, _unsigned(index), *rest))


_DROP_SIGN_TESTS = pass_of(FunctionPass, _drop_sign_tests)
_REFUSE_FLOATS = pass_of(AnalysisPass, _refuse_floats)
_DROP_ASSERTIONS = pass_of(FunctionPass, _drop_assertions)


def add_passes(pipeline: Any) -> None:
    if not config.BOUNDSCHECK:
        pipeline.add_pass_after(_DROP_ASSERTIONS, TranslateByteCode)
    pipeline.passes[:] = [each for each in pipeline.passes if each[0] not in UNUSED_PASSES]
    pipeline.add_pass_after(_DROP_SIGN_TESTS, NopythonTypeInference)
    pipeline.add_pass_after(_REFUSE_FLOATS, NopythonTypeInference)
