"""Reading a replay's records, and telling a cut file from a corrupt one."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple, TypeVar
from zlib import crc32

import msgspec
import zstandard

from wayfield_protocol.errors import InputError
from wayfield_protocol.limits import UNPACKED_BYTES_MAX
from wayfield_protocol.replay_format import HEAD, HEAD_CHECKED, MAGIC, WINDOW_LOG_MAX

T = TypeVar("T")

_ZEROS_MIN = 16  # no record ends in so many
_ZEROS_MAX = 1 << 20


class Place(NamedTuple):
    """Where a record is, and what its head says."""

    kind: int
    start: int
    end: int
    checksum: int


class Records:
    """A replay file as it was when first opened. No handle is kept, so threads may share it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            if not MAGIC.startswith(file.read(len(MAGIC))):
                raise InputError(f"{path}: not a Wayfield replay")
            self.size = file.seek(0, os.SEEK_END)
            # After a power cut, a file may have grown without its last blocks being written.
            file.seek(max(0, self.size - _ZEROS_MAX))
            tail = file.read(_ZEROS_MAX)
        zeros = len(tail) - len(tail.rstrip(b"\0"))
        if zeros >= _ZEROS_MIN:
            self.size -= zeros

    def corrupt(self, offset: int, cause: object) -> InputError:
        return InputError(f"{self.path}: corrupt at byte {offset}: {cause}")

    def walk(self, file: BinaryIO, offset: int = len(MAGIC)) -> Iterator[Place]:
        """Each whole record from `offset` on. Only the heads are read and checked."""
        while offset + HEAD.size <= self.size:
            file.seek(offset)
            head = file.read(HEAD.size).ljust(HEAD.size, b"\0")
            kind, length, checksum, head_checksum = HEAD.unpack(head)
            if crc32(head[: HEAD_CHECKED.size]) != head_checksum:
                raise self.corrupt(offset, "a record's head fails its checksum")
            if length > UNPACKED_BYTES_MAX:
                raise self.corrupt(offset, f"a record is over {UNPACKED_BYTES_MAX:,} bytes")
            end = offset + HEAD.size + length
            if end > self.size:
                return
            yield Place(kind, offset, end, checksum)
            offset = end

    def payload(self, file: BinaryIO, place: Place) -> bytes:
        file.seek(place.start + HEAD.size)
        payload = file.read(place.end - place.start - HEAD.size)
        if crc32(payload) != place.checksum:
            raise self.corrupt(place.start, "a record fails its checksum")
        return payload

    def read(self, file: BinaryIO, place: Place, schema: type[T]) -> T:
        return self.decode(self.payload(file, place), place, schema)

    def decode(self, data: bytes, place: Place, schema: type[T]) -> T:
        try:
            return msgspec.msgpack.decode(data, type=schema)
        except (ValueError, TypeError, OverflowError, RecursionError) as error:
            raise self.corrupt(place.start, error) from None

    def require_plain(self, value: object, place: Place) -> None:
        """Free-form fields hold only what JSON could, so that every tool can print them."""
        try:
            msgspec.json.encode(value)
        except (TypeError, RecursionError) as error:
            raise self.corrupt(place.start, error) from None

    def unpack(self, stream: BinaryIO, size: int, place: Place) -> bytes:
        """Up to `size` more bytes from an `unpacker`."""
        try:
            return stream.read(size)
        except zstandard.ZstdError as error:
            raise self.corrupt(place.start, error) from None


def unpacker(packed: bytes) -> BinaryIO:
    """A stream that unpacks no more than is asked of it."""
    return zstandard.ZstdDecompressor(max_window_size=1 << WINDOW_LOG_MAX).stream_reader(packed)
