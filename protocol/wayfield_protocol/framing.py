"""Cutting a byte stream into messages.

    | length: u32, big-endian | that many bytes: one msgpack map |

A frame that is too long is refused from its prefix alone, before any of it is buffered.
"""

from wayfield_protocol.errors import InputError
from wayfield_protocol.limits import ENTITIES_MAX, MAP_CELLS_MAX

PREFIX_BYTES = 4
SERVER_FRAME_BYTES_MAX = 64 * 1024 * 1024

assert 3 * MAP_CELLS_MAX**2 < SERVER_FRAME_BYTES_MAX  # the ground's grids, in `joined`
assert 500 * ENTITIES_MAX < SERVER_FRAME_BYTES_MAX  # a row and some events each, in `view`


class FrameTooLong(InputError):
    """The stream cannot be followed past this frame."""


def frame(payload: bytes) -> bytes:
    """The payload behind its length."""
    return len(payload).to_bytes(PREFIX_BYTES) + payload


class FrameReader:
    """Takes bytes in any fragments, and gives back whole payloads."""

    def __init__(self, bytes_max: int) -> None:
        self._bytes_max = bytes_max
        self._buffer = bytearray()

    def feed(self, data: bytes | memoryview) -> None:
        self._buffer += data

    def next(self) -> bytes | None:
        """The next payload, or None until all of it has been fed."""
        buffer = self._buffer
        if len(buffer) < PREFIX_BYTES:
            return None
        length = int.from_bytes(buffer[:PREFIX_BYTES])
        if length > self._bytes_max:
            raise FrameTooLong(f"a frame of {length:,} bytes; the limit is {self._bytes_max:,}")
        end = PREFIX_BYTES + length
        if len(buffer) < end:
            return None
        payload = bytes(buffer[PREFIX_BYTES:end])
        del buffer[:end]
        return payload
