"""A layer's tiles in each of Tiled's encodings, never unpacked past the size that it states."""

import base64
import zlib
from collections.abc import Sequence

import numpy as np
import zstandard

from wayfield_maps.tiled.parts import Gids
from wayfield_protocol.errors import InputError

_GID = np.dtype("<u4")
_ZLIB_OR_GZIP = zlib.MAX_WBITS | 32


def from_numbers(numbers: Sequence[int | str], count: int) -> Gids:
    _check_count(len(numbers), count)
    try:
        return np.fromiter(map(int, numbers), _GID, count)
    except (ValueError, OverflowError, TypeError):
        raise InputError("a tile is not a whole number of 32 bits") from None


def from_csv(text: str, count: int) -> Gids:
    text = text.strip().removesuffix(",")
    _check_count(text.count(",") + 1 if text else 0, count)
    return from_numbers(text.split(","), count)


def from_base64(text: str, compression: str, count: int) -> Gids:
    size = count * _GID.itemsize
    try:
        data = _unpacked(base64.b64decode(text), compression, size + 1)
    except InputError:
        raise
    except (ValueError, zlib.error, zstandard.ZstdError):
        raise InputError("its packed tiles are damaged") from None
    if len(data) != size:
        raise InputError(f"its packed tiles are not the {count:,} that its size needs")
    return np.frombuffer(data, _GID)


def _unpacked(data: bytes, compression: str, size_max: int) -> bytes:
    if not compression:
        return data
    if compression in ("zlib", "gzip"):
        return zlib.decompressobj(_ZLIB_OR_GZIP).decompress(data, size_max)
    if compression == "zstd":
        return zstandard.ZstdDecompressor().stream_reader(data).read(size_max)
    raise InputError(f"the compression {compression[:32]!r} is not zlib, gzip or zstd")


def _check_count(found: int, count: int) -> None:
    if found != count:
        raise InputError(f"it has {found:,} tiles, but its size needs {count:,}")
