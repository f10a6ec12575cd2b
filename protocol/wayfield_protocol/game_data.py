"""What a game's chat, messages and `vars` may hold."""

import operator
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta

from wayfield_protocol.errors import InputError
from wayfield_protocol.limits import META_BYTES_MAX, NAME_MAX

CHAT_MAX = 280  # characters
DATA_BYTES_MAX = 1024  # as JSON in UTF-8, with no spaces
DATA_DEPTH_MAX = 8
VARS_MAX = 16_384
PUBLIC_VARS_MAX = 256
VAR_TEXT_MAX = 256  # characters

_WORD = 1 << 63
_EXACT = 1 << 53  # from here on, JavaScript rounds an integer

VarValue = int | str
VarName = Annotated[str, Meta(max_length=NAME_MAX)]
StoredVar = (
    Annotated[int, Meta(ge=-_WORD, le=_WORD - 1)] | Annotated[str, Meta(max_length=VAR_TEXT_MAX)]
)


def var_name(name: object) -> str:
    if not isinstance(name, str):
        raise TypeError(f"the name of a var must be a string, not {name!r}")
    if len(name) > NAME_MAX:
        raise InputError(f"the name of a var may have {NAME_MAX} characters")
    return plain_text(name)


def var_value(name: str, value: Any) -> VarValue:
    """A plain integer or string. numpy's will do, and a bool is kept as 0 or 1."""
    if isinstance(value, str):
        if len(value) > VAR_TEXT_MAX:
            raise InputError(f"vars[{name!r}]: a string may have {VAR_TEXT_MAX} characters")
        return plain_text(value)
    try:
        number = int(value) if isinstance(value, np.bool_) else int(operator.index(value))
    except TypeError:
        what = type(value).__name__
        raise TypeError(f"vars[{name!r}] must be an integer or a string, not {what}") from None
    if not -_WORD <= number < _WORD:
        raise InputError(f"vars[{name!r}]: an integer must fit in 64 bits")
    return number


def plain_text(text: str) -> str:
    """Raises `ValueError` for half of a surrogate pair, which no file or socket could carry."""
    return text.encode().decode()


def plain_data(data: Any, key: str = "data", bytes_max: int = DATA_BYTES_MAX) -> Any:
    """A copy that JSON and MessagePack both carry unchanged. Raises `ValueError` if none is."""
    plain = _plain(data, DATA_DEPTH_MAX, key, bytes_max)
    if len(msgspec.json.encode(plain)) > bytes_max:
        raise ValueError(f"`{key}` may be {bytes_max:,} bytes as JSON")
    return plain


def check_meta(meta: dict[str, Any]) -> None:
    """Raises `ValueError` unless every client can be sent this table."""
    if meta:
        plain_data(meta, "meta", META_BYTES_MAX)


def _plain(value: Any, depth: int, key: str, bytes_max: int) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return plain_text(value)
    if isinstance(value, int | float):
        return _plain_number(value, key)
    if not isinstance(value, dict | list | tuple):
        raise ValueError(f"`{key}` cannot hold a value of type {type(value).__name__}")
    if not depth or len(value) > bytes_max:
        raise ValueError(f"`{key}` may be {bytes_max:,} bytes and {DATA_DEPTH_MAX} levels deep")
    if not isinstance(value, dict):
        return [_plain(each, depth - 1, key, bytes_max) for each in value]
    if not all(isinstance(name, str) for name in value):
        raise ValueError(f"the keys in `{key}` must be strings")
    return {
        plain_text(name): _plain(each, depth - 1, key, bytes_max) for name, each in value.items()
    }


def _plain_number(value: float, key: str) -> float:
    """A whole number is an integer, since some JSON cannot tell 2 from 2.0."""
    if not abs(value) < _EXACT:
        raise ValueError(f"a number in `{key}` must be finite, and under 2**53")
    return int(value) if value == int(value) else float(value)
