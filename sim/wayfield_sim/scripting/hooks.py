"""Finding a script's functions, whatever form it is given in."""

import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from wayfield_protocol.errors import InputError
from wayfield_protocol.user_code import UserCode, describe_error, script_source

Hook = Callable[..., object]

_PARAMETERS = {
    "on_start": ("match",),
    "on_tick": ("match",),
    "on_event": ("match", "event"),
    "on_message": ("match", "player", "data"),
}
_TYPO_LIKENESS = 0.85
_UNWATCHED = nullcontext()


@dataclass(frozen=True)
class Hooks:
    on_start: Hook | None
    on_tick: Hook | None
    on_event: Hook | None
    on_message: Hook | None
    file: str | None  # whose lines an error names
    source: object  # what they were loaded from
    watch: AbstractContextManager[object] = _UNWATCHED  # entered while any of them runs


def load_hooks(script: object) -> Hooks:
    """From an object or a module as it is; from a class, a path or `UserCode`, made afresh."""
    if isinstance(script, Hooks):
        return script
    source = script_source(script)
    file: str | None
    if isinstance(source, UserCode):
        holder, name, file = source.load(), str(source), str(source.path)
    else:
        holder, name, file = source, "the script", _file_of(source)
    if isinstance(holder, type) and _has_methods(holder):
        try:
            holder = holder()
        except Exception as error:
            raise InputError(describe_error(error, file)) from error
    found = {hook: _checked(holder, hook, name) for hook in _PARAMETERS}
    if not any(found.values()):
        raise InputError(f"{name} defines none of {', '.join(_PARAMETERS)}")
    start, tick, event, message = found.values()
    return Hooks(start, tick, event, message, file, source)


def _file_of(holder: Any) -> str | None:
    hooks: list[Any] = [getattr(holder, hook, None) for hook in _PARAMETERS]
    return next((each.__code__.co_filename for each in hooks if hasattr(each, "__code__")), None)


def _takes(function: Hook, parameters: tuple[str, ...]) -> bool:
    try:
        inspect.signature(function).bind(*parameters)
    except TypeError:
        return False
    return True


def _has_methods(holder: type) -> bool:
    """Whether its hooks take `self`. A class may also be a mere holder of functions."""
    return any(
        inspect.isfunction(function := getattr(holder, hook, None))
        and not _takes(function, parameters)
        for hook, parameters in _PARAMETERS.items()
    )


def _checked(holder: object, hook: str, name: str) -> Hook | None:
    function: Hook | None = getattr(holder, hook, None)
    if function is None:
        others = [each for each in dir(holder) if each not in _PARAMETERS]
        for typo in get_close_matches(hook, others, 1, _TYPO_LIKENESS):
            if typo.startswith("on"):
                raise InputError(f"{name}: `{typo}` is no hook; did you mean `{hook}`?")
        return None
    plain = not (inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function))
    if not (callable(function) and plain and _takes(function, _PARAMETERS[hook])):
        raise InputError(f"{name}: write it as `def {hook}({', '.join(_PARAMETERS[hook])}):`")
    return function
