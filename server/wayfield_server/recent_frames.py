"""A live match's last frames, kept once somebody may ask what led up to the present."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wayfield_protocol.entities import Rows
from wayfield_protocol.events import Event
from wayfield_protocol.kinds import Kinds
from wayfield_protocol.replay_file import Frame

_TICKS_MAX = 600
_BYTES_MAX = 16 * 1024 * 1024


class RecentFrames:
    """Most rows are trees, so the past keeps only the neutral ones that an order was about."""

    def __init__(self, kinds: Kinds) -> None:
        self._frames: deque[Frame] = deque()
        self._kinds = kinds
        self._bytes = 0

    def look(self, tick: int, rows: Rows, events: Sequence[Event]) -> None:
        busy = (rows["owner"] >= 0) | (rows["order"] > 0)
        kept = rows.compress(busy | np.isin(rows["id"], rows["target"][busy]))
        self._frames.append(Frame(tick, kept, events, (), self._kinds))
        self._bytes += kept.nbytes
        while len(self._frames) > (1 if self._bytes > _BYTES_MAX else _TICKS_MAX):
            self._bytes -= self._frames.popleft().rows.nbytes

    def frames(self, rows: Rows) -> tuple[Frame, ...]:
        """Up to the last tick looked at, which is given these whole rows."""
        *past, present = self._frames
        return (*past, replace(present, rows=rows))
