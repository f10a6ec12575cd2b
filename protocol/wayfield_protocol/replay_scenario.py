"""The scenario in a replay's header, which a later release may have added fields to."""

from typing import Any

from msgspec import inspect

from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import checked
from wayfield_protocol.rulesets import AnyScenario


def stored_scenario(plain: Any) -> AnyScenario:
    """Check a scenario as strictly as any other, but skip the fields that are unknown here."""
    try:
        return checked(plain, AnyScenario, "its scenario")
    except InputError:
        return checked(_known(plain, inspect.type_info(AnyScenario)), AnyScenario, "its scenario")


def _known(value: Any, schema: inspect.Type) -> Any:
    match schema, value:
        case inspect.UnionType(types=choices), dict():
            for choice in choices:
                if isinstance(choice, inspect.StructType) and (
                    value.get(choice.tag_field) == choice.tag
                ):
                    return _known(value, choice)
        case inspect.StructType(fields=fields, tag_field=tag_field), dict():
            known = {field.encode_name: field.type for field in fields}
            return {
                name: _known(item, known.get(name, inspect.AnyType()))
                for name, item in value.items()
                if name in known or name == tag_field
            }
        case inspect.DictType(value_type=element), dict():
            return {name: _known(item, element) for name, item in value.items()}
        case inspect.VarTupleType(item_type=element), list():
            return [_known(item, element) for item in value]
    return value
