"""The numba type of each annotation, and how compiled code reads a store."""

import typing
from functools import cache
from typing import Any

from llvmlite import ir
from numba import from_dtype, types
from numba.extending import NativeValue, models, register_model, unbox

from wayfield_sim.compiler.internals import (
    AttributeTemplate,
    array_value,
    cgutils,
    infer_getattr,
    lower_getattr_generic,
    set_native_type,
)
from wayfield_sim.compiler.store import (
    SLOT_WORDS,
    WRAPS,
    Record,
    Store,
    array_layout,
    dtype_of,
    members,
    unwrap,
)

WORD = ir.IntType(64)
_MEMBERS: dict[str, dict[str, Any]] = {}  # by type name, as the cache pickles types but not classes


class StoreType(types.Type):  # type: ignore[misc]
    """A pointer to a store's table of members."""

    def __init__(self, store: type[Store]) -> None:
        super().__init__(f"{store.__module__}.{store.__qualname__}")
        _MEMBERS[self.name] = members(store)


def wraps(store: Any, name: str) -> bool:
    """Whether this is a store, and its member takes negative indices."""
    return isinstance(store, StoreType) and WRAPS in unwrap(_MEMBERS[store.name][name])[1]


@cache
def native_type(hint: Any) -> Any:
    """What an annotation means in compiled code. Every integer and enum is an int64."""
    hint = unwrap(hint)[0]
    if layout := array_layout(hint):
        return types.Array(from_dtype(dtype_of(layout[0])), layout[1], "C")
    if typing.get_origin(hint) is tuple:
        return types.BaseTuple.from_types([native_type(each) for each in typing.get_args(hint)])
    if hint is type(None):
        return types.none
    if hint is bool:
        return types.boolean
    if issubclass(hint, int):
        return types.int64
    if issubclass(hint, Record):
        return from_dtype(dtype_of(hint))
    if issubclass(hint, Store):
        native = StoreType(hint)
        set_native_type(hint, native)
        return native
    raise TypeError(f"a kernel cannot take or return {hint}")


class _Members(AttributeTemplate):  # type: ignore[misc]
    key = StoreType

    def generic_resolve(self, store: StoreType, name: str) -> Any:
        hint = _MEMBERS[store.name].get(name)
        return None if hint is None else native_type(hint)


def _load_member(context: Any, builder: Any, store: StoreType, value: Any, name: str) -> Any:
    declared = _MEMBERS[store.name]
    first = SLOT_WORDS * list(declared).index(name)
    table = builder.bitcast(value, WORD.as_pointer())

    def word(index: int) -> Any:
        load = builder.load(builder.gep(table, [WORD(first + index)]))
        load.set_metadata("invariant.load", builder.module.add_metadata([]))
        return load

    member = native_type(declared[name])
    if not isinstance(member, types.Array):
        return builder.inttoptr(word(0), context.get_value_type(member))
    array = context.make_array(member)(context, builder)
    shape = [word(1 + axis) for axis in range(member.ndim)]
    strides = [WORD(context.get_abi_sizeof(context.get_data_type(member.dtype)))]
    for extent in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], extent))
    data = builder.inttoptr(word(0), array.data.type)
    return array_value(array, data, shape, strides)


def _interned(context: Any, builder: Any, text: str) -> Any:
    """A Python string that is made once. A new one would miss every cache of attribute names."""
    module, pointer = builder.module, cgutils.voidptr_t
    if (name := f"interned.{text}") not in module.globals:
        cgutils.add_global_variable(module, pointer, name).initializer = pointer(None)
        module.globals[name].linkage = "internal"
    kept = module.globals[name]
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(kept))):
        shape = ir.FunctionType(pointer, [pointer])
        intern = cgutils.get_or_insert_function(module, shape, "PyUnicode_InternFromString")
        builder.store(builder.call(intern, [context.insert_const_string(module, text)]), kept)
    return builder.load(kept)


def _unbox_store(_: StoreType, store: Any, boxer: Any) -> Any:
    address = boxer.pyapi.object_getattr(store, _interned(boxer.context, boxer.builder, "address"))
    pointer = boxer.pyapi.long_as_voidptr(address)
    boxer.pyapi.decref(address)
    return NativeValue(pointer, is_error=cgutils.is_null(boxer.builder, pointer))


register_model(StoreType)(models.OpaqueModel)
infer_getattr(_Members)
lower_getattr_generic(StoreType)(_load_member)
unbox(StoreType)(_unbox_store)
