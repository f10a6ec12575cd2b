"""What a game's process is doing, in a file that its supervisor can read while it hangs."""

import mmap
import struct
from pathlib import Path
from typing import NamedTuple

ENGINE = -1  # in place of a seat
LOADING = -1  # in place of a tick
_LAYOUT = struct.Struct("=qq")


class Activity(NamedTuple):
    seat: int
    tick: int


class ActivityFile:
    def __init__(self, path: Path) -> None:
        with path.open("a+b") as file:
            file.truncate(_LAYOUT.size)
            self._memory = mmap.mmap(file.fileno(), _LAYOUT.size)

    def write(self, seat: int, tick: int) -> None:
        self._memory[:] = _LAYOUT.pack(seat, tick)

    def read(self) -> Activity:
        return Activity(*_LAYOUT.unpack(self._memory))

    def close(self) -> None:
        self._memory.close()
