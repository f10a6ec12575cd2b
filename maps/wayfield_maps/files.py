"""Reading other people's files within bounds, and naming them in errors."""

import re
import stat
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from wayfield_protocol.errors import InputError
from wayfield_protocol.limits import ENTITIES_MAX

FILE_BYTES_MAX = 32 * 1024 * 1024  # twice the largest terrain with the most entities

# tomllib needs time and memory in the square of a dotted key's parts. Terrain can look like one.
_LONG_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){32}""")
_TERRAIN_ROW = re.compile(r"^[.,~#X \t\r]{1,8192}+$", re.MULTILINE)


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put `place` in front of whatever goes wrong with the input inside the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    except OSError as error:
        raise InputError(f"{place}: {(error.strerror or str(error)).lower()}") from None


def check_regular(path: Path) -> None:
    """Refuse a pipe or a device, since reading one may never end."""
    if not stat.S_ISREG(path.stat().st_mode):
        raise InputError("not a regular file")


def read_bytes(path: Path, size_max: int = FILE_BYTES_MAX) -> bytes:
    check_regular(path)
    if path.stat().st_size > size_max:
        raise InputError(f"larger than the limit of {size_max >> 20} MiB")
    return path.read_bytes()


def read_text(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not UTF-8 text; save the file as UTF-8") from None


def read_document(path: Path) -> dict[str, Any]:
    """The top-level table of a JSON or TOML file."""
    text = read_text(path)
    try:
        return parse_json(text) if path.suffix.lower() == ".json" else _toml(text)
    except RecursionError:
        raise InputError("brackets are nested too deeply") from None


def parse_json(text: str) -> dict[str, Any]:
    data = text.encode()
    try:
        return msgspec.json.decode(data, type=dict[str, Any])
    except msgspec.DecodeError as error:
        cause = re.sub(
            r"byte (\d+)",
            lambda found: f"at line {len(data[: int(found[1]) + 1].splitlines())}",
            str(error),
        )
        raise InputError(cause) from None


def _toml(text: str) -> dict[str, Any]:
    if text.count("[[entity]]") > ENTITIES_MAX:
        raise InputError(f"more than the limit of {ENTITIES_MAX:,} entities")
    if _LONG_KEY.search(_TERRAIN_ROW.sub("", text)):
        raise InputError("a dotted key has too many parts")
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise InputError(f"not valid TOML: {error}") from None
