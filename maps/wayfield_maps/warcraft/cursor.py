"""Reading a map's binary members, which are all little-endian."""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wayfield_protocol.errors import InputError


class Cursor:
    """Reads forward through a member, and never past its end."""

    def __init__(self, data: bytes, magic: bytes = b"") -> None:
        if not data.startswith(magic):
            raise InputError(f"does not begin with `{magic.decode()}`")
        self.data = data
        self.place = len(magic)

    def skip(self, size: int) -> int:
        start = self.place
        if not 0 <= size <= len(self.data) - start:
            raise InputError(f"cut short or damaged at byte {start}")
        self.place += size
        return start

    def read(self, layout: str) -> tuple[Any, ...]:
        layout = f"<{layout}"
        return struct.unpack_from(layout, self.data, self.skip(struct.calcsize(layout)))

    def integer(self) -> int:
        return int(self.read("i")[0])

    def count(self) -> int:
        """How many records follow. A damaged count runs into the member's end."""
        return int(self.read("I")[0])

    def id(self) -> str:
        return str(self.read("4s")[0].decode("latin-1"))

    def string(self) -> str:
        end = self.data.find(b"\0", self.place)
        start = self.skip(end + 1 - self.place if end >= 0 else -1)
        return self.data[start:end].decode(errors="replace")

    def array(self, item: np.dtype[Any], rows: int, columns: int) -> NDArray[Any]:
        start = self.skip(rows * columns * item.itemsize)
        return np.frombuffer(self.data, item, rows * columns, start).reshape(rows, columns)

    def skip_list(self, item_size: int) -> None:
        self.skip(self.integer() * item_size)

    def skip_strings(self, count: int) -> None:
        for _ in range(count):
            self.string()
