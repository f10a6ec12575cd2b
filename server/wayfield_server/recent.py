"""A live match's last frames, kept once somebody may ask what led up to the present."""

from collections import deque
from collections.abc import Sequence

from wayfield_protocol.entities import Rows
from wayfield_protocol.events import Event
from wayfield_protocol.kinds import Kinds
from wayfield_protocol.replay_file import Frame

_TICKS_MAX = 600
_BYTES_MAX = 16 * 1024 * 1024


class Recent:
    def __init__(self, kinds: Kinds) -> None:
        self.frames: deque[Frame] = deque()
        self._kinds = kinds
        self._bytes = 0

    def look(self, tick: int, rows: Rows, events: Sequence[Event]) -> None:
        self.frames.append(Frame(tick, rows.copy(), events, (), self._kinds))
        self._bytes += rows.nbytes
        while len(self.frames) > (1 if self._bytes > _BYTES_MAX else _TICKS_MAX):
            self._bytes -= self.frames.popleft().rows.nbytes
