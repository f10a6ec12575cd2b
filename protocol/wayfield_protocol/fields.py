"""Range-checked field types that several schemas share."""

from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta

from wayfield_protocol.errors import InputError
from wayfield_protocol.limits import AMOUNT_MAX, KIND_NAME_MAX, PLAYERS_MAX, TICKS_MAX
from wayfield_protocol.mistakes import explained

EntityId = Annotated[int, Meta(ge=0, le=(1 << 32) - 1)]
PlayerId = Annotated[int, Meta(ge=0, lt=PLAYERS_MAX)]
Amount = Annotated[int, Meta(ge=0, le=AMOUNT_MAX)]
Tick = Annotated[int, Meta(ge=0, le=TICKS_MAX)]
KindName = Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_]*$", max_length=KIND_NAME_MAX)]
Point = tuple[float, float]
MetaTable = dict[str, Any]
"""A game's own data, passed on to clients untouched. `game_data.check_meta` bounds it."""

T = TypeVar("T")

_EXACT_FLOAT_MAX = 1 << 53  # from here on, a float may not be the number that was written


class Schema(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Base of everything that people write by hand: an unknown key is an error."""


def _plain(value: Any) -> Any:
    """Let numpy scalars and arrays stand wherever numbers and lists do."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"cannot use a {type(value).__name__}")
    return value.tolist()


def whole_numbers(plain: Any) -> Any:
    """Plain data with each float such as 64.0 made an integer."""
    if isinstance(plain, float):
        return int(plain) if plain.is_integer() and abs(plain) < _EXACT_FLOAT_MAX else plain
    if isinstance(plain, dict):
        return {key: whole_numbers(value) for key, value in plain.items()}
    if isinstance(plain, list | tuple):
        return [whole_numbers(each) for each in plain]
    return plain


def converted(plain: Any, schema: Any, native: tuple[type, ...]) -> Any:
    """`msgspec.convert`, but a float may stand for a whole number: some JSON has no integers."""
    try:
        return msgspec.convert(plain, schema, builtin_types=native)
    except msgspec.ValidationError as error:
        if "got `float`" not in str(error):
            raise
    return msgspec.convert(whole_numbers(plain), schema, builtin_types=native)


def checked(value: object, schema: type[T] | Any, what: str) -> T:
    """Validate plain data, or a struct built in Python, against `schema`.

    Building a struct checks nothing, so one that comes from a caller goes through here too.
    """
    try:
        plain = msgspec.to_builtins(value, builtin_types=(bytes,), enc_hook=_plain)
        result: T = converted(plain, schema, (bytes,))
    except msgspec.ValidationError as error:
        raise InputError(f"{what}: {explained(error, whole_numbers(plain), schema)}") from None
    except (TypeError, OverflowError) as error:
        raise InputError(f"{what}: {error}") from None
    except RecursionError:
        raise InputError(f"{what}: its tables are nested too deeply") from None
    return result
