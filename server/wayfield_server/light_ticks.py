"""Which ticks are taken on the event loop, where they cost far less than on a thread.

What a match has cost says little of its next tick: one order can start a search of the whole map.
So a tick must be small by what can be counted beforehand, as well as follow cheap ones.
"""

import math
from collections.abc import Sequence

from wayfield_protocol.rulesets import AnyScenario
from wayfield_server.recorded_game import RecordedGame
from wayfield_server.seats import QueuedOrder

_CELLS_MAX = 512 * 512
_ENTITIES_MAX = 4096
_ORDERED_UNITS_MAX = 32
_ORDERED_CELLS_MAX = 8 * _CELLS_MAX  # the units given orders, times the map's cells
_SECONDS_MAX = 0.003
_CHECKPOINT_SECONDS_MAX = 0.008
_FADING = 0.9  # of the dearest recent tick, with each new one


class LightTicks:
    def __init__(self, scenario: AnyScenario) -> None:
        cells = scenario.ground.width * scenario.ground.height
        self._small_map = cells <= _CELLS_MAX
        self._ordered_max = min(_ORDERED_UNITS_MAX, _ORDERED_CELLS_MAX // cells)
        self._scripted_ticks = {timed.tick for timed in scenario.orders}
        self._seconds = math.inf
        self._saves_quickly = True  # as far as is known

    def note(self, seconds: float, recorded: RecordedGame) -> None:
        """Take a tick's processor time: quick to leave the event loop, and slow to return."""
        if recorded.tick == recorded.recorder.saved_tick:
            self._saves_quickly = seconds < _CHECKPOINT_SECONDS_MAX
            return
        faded = _FADING * self._seconds
        self._seconds = faded if seconds < faded < math.inf else seconds

    def covers(self, recorded: RecordedGame, orders: Sequence[QueuedOrder]) -> bool:
        """Whether the coming tick, with these orders, is one."""
        return (
            self._small_map
            and self._seconds < _SECONDS_MAX
            and recorded.entities <= _ENTITIES_MAX
            and (not orders or _units_ordered(orders) <= self._ordered_max)
            and recorded.tick not in self._scripted_ticks
            and (self._saves_quickly or recorded.tick + 1 < recorded.recorder.checkpoint_tick)
        )


def _units_ordered(orders: Sequence[QueuedOrder]) -> int:
    return sum(len(getattr(queued.order, "units", (0,))) for queued in orders)
