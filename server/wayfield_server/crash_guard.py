"""Noticing that one of a match's ticks keeps killing the process.

The tick in hand is marked in a mapped file, which costs no system call and outlives the process.
One death proves nothing, since another match or a `kill -9` may be the cause. So that tick is next
run while no other suspect's is, and a second death there is its own.
"""

import mmap
import struct
from pathlib import Path

LOADING = -1  # stands for a tick while a checkpoint is being restored

_NO_TICK = -2
_FATAL_DEATHS = 2
_RECORD = struct.Struct("qqq")  # the tick in hand, that of the last death, and the deaths there


class CrashGuard:
    """Only the holder of the match's lock may make one. With no path, it keeps nothing."""

    def __init__(self, path: Path | None = None) -> None:
        self._memory = memoryview(bytearray(_RECORD.size)).cast("q")
        self.tick, self._deaths = _NO_TICK, 0
        if path is None:
            return
        path.touch()
        with path.open("r+b", buffering=0) as file:
            if len(stored := file.read()) == _RECORD.size:
                in_hand, self.tick, self._deaths = _RECORD.unpack(stored)
                if in_hand != _NO_TICK:
                    self._deaths = self._deaths + 1 if in_hand == self.tick else 1
                    self.tick = in_hand
            file.seek(0)
            file.write(_RECORD.pack(_NO_TICK, self.tick, self._deaths))
            self._memory = memoryview(mmap.mmap(file.fileno(), _RECORD.size)).cast("q")

    @property
    def fatal(self) -> bool:
        """Whether `tick` has killed the process too often to be tried again."""
        return self._deaths >= _FATAL_DEATHS

    def suspects(self, tick: int) -> bool:
        return tick == self.tick

    def enter(self, tick: int) -> None:
        self._memory[0] = tick

    def leave(self) -> None:
        self._memory[0] = _NO_TICK

    def forget_before(self, tick: int) -> None:
        """The match has come this far alive."""
        if self.tick < tick:
            self.tick, self._deaths = _NO_TICK, 0
            _RECORD.pack_into(self._memory, 0, _NO_TICK, _NO_TICK, 0)
