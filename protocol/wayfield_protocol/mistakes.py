"""One line for each mistake in a game's data, naming the key and the likely fix.

The checks raise `ValueError`, so they may run in a schema's `__post_init__`.
"""

import re
import types
import typing
from collections.abc import Callable, Collection, Iterable, Mapping
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Literal

import msgspec

from wayfield_protocol.limits import NAME_MAX
from wayfield_protocol.text import printable

_CHOICES_SHOWN_MAX = 12
_MESSAGE = re.compile(r"(?P<what>.*) - at (?P<key>`key` in )?`\$(?P<path>[^`]*)`", re.DOTALL)
_STEP = re.compile(r"\.(?P<field>\w+)|\[(?P<index>\d+)\]|\[\.\.\.\]")
_UNKNOWN_FIELD = re.compile(r"Object contains unknown field `(.*)`", re.DOTALL)
_NAME_PATTERN = "'^[a-z]"


def _quoted(name: object) -> str:
    return f"`{printable(str(name)[: 2 * NAME_MAX])}`"


def likely_fix(name: str, known: Collection[str], otherwise: str = "") -> str:
    """To follow a complaint about a name: the nearest known one, other advice, or the choices."""
    for near in get_close_matches(name[: 2 * NAME_MAX].lower(), known, 1):
        return f"; did you mean {_quoted(near)}?"
    if otherwise:
        return f"; {otherwise}"
    few = 0 < len(known) <= _CHOICES_SHOWN_MAX
    return f"; choose from {', '.join(map(_quoted, known))}" if few else ""


def check_known(key: str, name: str, known: Collection[str], what: str, fix: str = "") -> None:
    """Raise unless the name under `key` is that of a `what`. `fix` is for one that is no typo."""
    if name not in known:
        article = "an" if what[0] in "aeiou" else "a"
        advice = likely_fix(name, known, fix)
        raise ValueError(f"{key} names {_quoted(name)}, which is not {article} {what}{advice}")


def check_acyclic(needs: Mapping[str, Iterable[str]], key: Callable[[str], str]) -> list[str]:
    """The names, each after those that it needs. `key` says where a name's needs are written."""
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        chain = " -> ".join(map(_quoted, cycle))
        raise ValueError(f"{key(cycle[0])} makes a cycle, {chain}; remove one link") from None


def explained(error: Exception, plain: Any, schema: Any) -> str:
    """msgspec's complaint about plain data, with the keys that it leaves out and a likely fix."""
    found = _MESSAGE.fullmatch(str(error))
    what, path = (found["what"], found["path"]) if found else (str(error), "")
    named, choices = "", _choices(schema)
    for step in _STEP.finditer(path):
        key, hint = _entered(step, plain, choices)
        if hint is None:
            return str(error)
        named += f"[{key}]" if step["index"] else f".{printable(key[: 2 * NAME_MAX])}"
        plain, choices = plain[key], _choices(hint)
    if found and found["key"] and isinstance(plain, dict):
        hint = typing.get_args(next(iter(_of_origin(choices, dict)), dict[Any, Any]))[0]
        bad = next((key for key in plain if not _fits(key, hint)), "")
        return f"{what} - at the key {_quoted(bad)} in `${named}`{_fix(what, bad, [])}"
    return what + (f" - at `${named}`" if named else "") + _fix(what, plain, choices)


def _choices(hint: Any) -> list[Any]:
    """The members of a union, or the one type, without their constraints."""
    origin = typing.get_origin(hint)
    if origin is Annotated:
        return _choices(hint.__origin__)
    if origin in (typing.Union, types.UnionType):
        return [each for member in typing.get_args(hint) for each in _choices(member)]
    return [hint]


def _of_origin(choices: list[Any], origin: Any) -> list[Any]:
    return [each for each in choices if typing.get_origin(each) is origin]


def _fields(plain: Any, choices: list[Any]) -> dict[str, Any]:
    """The keys of the struct that this table was meant as, with their types."""
    structs = [each for each in choices if hasattr(each, "__struct_config__")]
    if not (structs and isinstance(plain, dict)):
        return {}
    tags = [each.__struct_config__.tag for each in structs]
    tag_field = structs[0].__struct_config__.tag_field
    tag = plain.get(tag_field, tags[0])
    fields = msgspec.structs.fields(structs[tags.index(tag)]) if tag in tags else ()
    tagged = {tag_field: Literal[tuple(tags)]} if tag_field else {}
    return {each.encode_name: each.type for each in fields} | tagged


def _entered(step: re.Match[str], plain: Any, choices: list[Any]) -> tuple[Any, Any]:
    """The key or index that one step of a path stands for, and its type; None if it is unclear."""
    if field := step["field"]:
        hint = _fields(plain, choices).get(field)
        return field, hint if hint is not None and field in plain else None
    for each in _of_origin(choices, tuple if step["index"] else dict):
        hints = typing.get_args(each)
        if step["index"] and isinstance(plain, list | tuple):
            index = int(step["index"])
            return index, hints[0 if hints[-1] is ... else index]
        for key, value in plain.items() if isinstance(plain, dict) else ():
            if isinstance(key, str) and not _fits(value, hints[1]):
                return key, hints[1]
    return None, None


def _fits(plain: Any, hint: Any) -> bool:
    try:
        msgspec.convert(plain, hint, builtin_types=(bytes,))
    except msgspec.ValidationError:
        return False
    return True


def _fix(what: str, plain: Any, choices: list[Any]) -> str:
    if unknown := _UNKNOWN_FIELD.fullmatch(what):
        keys = _fields(plain, choices)
        own = "keys of your own go under `meta`" if "meta" in keys else ""
        return likely_fix(unknown[1], keys, own)
    words = [word for each in _of_origin(choices, Literal) for word in typing.get_args(each)]
    if words:
        return likely_fix(str(plain), list(map(str, words)))
    if _NAME_PATTERN in what:
        return "; use lower-case letters, digits and underscores"
    if what.startswith("Expected `array") and isinstance(plain, str):
        return "; write it as a list, in square brackets"
    if what.startswith("Expected `object") and _of_origin(choices, dict):
        return "; write it as a table, as in { name = 1 }"
    if what.startswith("Expected `int") and isinstance(plain, float):
        return "; use a whole number"
    if what.startswith(("Expected `int", "Expected `float", "Expected `bool")):
        is_quoted = isinstance(plain, str) and re.fullmatch(r"-?[\d.]+|true|false", plain)
        return "; leave out the quotes" if is_quoted else ""
    return ""
