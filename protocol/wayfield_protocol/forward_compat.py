"""Reading what a later release wrote, with schemas that refuse a person's unknown key."""

from functools import cache
from typing import Any

from msgspec import inspect

from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import checked
from wayfield_protocol.rulesets import AnyScenario

_type_info = cache(inspect.type_info)


def stored_scenario(plain: Any) -> AnyScenario:
    """Check a replay's scenario as strictly as any other, but skip the fields unknown here."""
    try:
        return checked(plain, AnyScenario, "its scenario")
    except InputError:
        return checked(known_part(plain, AnyScenario), AnyScenario, "its scenario")


def known_part(plain: Any, schema: Any, *, drop_choices: bool = False) -> Any:
    """Plain data without the fields that `schema` lacks, at any depth.

    `drop_choices` also leaves out a word that is not among a field's choices, so that it reads as
    the default. That suits a client, but not a reader who will simulate by it.
    """

    def stays(value: Any, part: inspect.Type) -> bool:
        return not (drop_choices and _is_new_choice(value, part))

    def known(value: Any, part: inspect.Type) -> Any:
        match part, value:
            case inspect.UnionType(types=choices), dict():
                for choice in choices:
                    if isinstance(choice, inspect.StructType) and (
                        value.get(choice.tag_field) == choice.tag
                    ):
                        return known(value, choice)
            case inspect.StructType(fields=fields, tag_field=tag_field), dict():
                types = {field.encode_name: field.type for field in fields}
                types |= {tag_field: inspect.AnyType()} if tag_field else {}
                return {
                    name: known(item, types[name])
                    for name, item in value.items()
                    if name in types and stays(item, types[name])
                }
            case inspect.DictType(value_type=element), dict():
                return {name: known(item, element) for name, item in value.items()}
            case inspect.VarTupleType(item_type=element), list():
                return [known(item, element) for item in value if stays(item, element)]
        return value

    return known(plain, _type_info(schema))


def _is_new_choice(value: Any, part: inspect.Type) -> bool:
    if isinstance(part, inspect.UnionType):
        return any(_is_new_choice(value, each) for each in part.types)
    return (
        isinstance(part, inspect.LiteralType)
        and isinstance(value, str)
        and value not in part.values
    )
