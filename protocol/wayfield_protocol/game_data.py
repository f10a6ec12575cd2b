"""What a game's chat, messages and `vars` may hold."""

import operator
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta

from wayfield_protocol.errors import InputError
from wayfield_protocol.limits import NAME_MAX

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


def plain_data(data: Any) -> Any:
    """A copy that JSON and MessagePack both carry unchanged. Raises `ValueError` if none is."""
    plain = _plain(data, DATA_DEPTH_MAX)
    if len(msgspec.json.encode(plain)) > DATA_BYTES_MAX:
        raise ValueError(f"`data` may be {DATA_BYTES_MAX:,} bytes as JSON")
    return plain


def _plain(value: Any, depth: int) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return plain_text(value)
    if isinstance(value, int | float):
        return _plain_number(value)
    if not isinstance(value, dict | list | tuple):
        raise ValueError(f"`data` cannot hold a value of type {type(value).__name__}")
    if not depth or len(value) > DATA_BYTES_MAX:
        raise ValueError(f"`data` may be {DATA_BYTES_MAX:,} bytes and {DATA_DEPTH_MAX} levels deep")
    if not isinstance(value, dict):
        return [_plain(each, depth - 1) for each in value]
    if not all(isinstance(key, str) for key in value):
        raise ValueError("the keys in `data` must be strings")
    return {plain_text(key): _plain(each, depth - 1) for key, each in value.items()}


def _plain_number(value: float) -> float:
    """A whole number is an integer, since some JSON cannot tell 2 from 2.0."""
    if not abs(value) < _EXACT:
        raise ValueError("a number in `data` must be finite, and under 2**53")
    return int(value) if value == int(value) else float(value)
