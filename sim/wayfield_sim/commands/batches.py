"""One step's orders, shared out between the kernels and Python."""

from collections.abc import Callable, Sequence
from typing import cast, get_args

from wayfield_protocol.events import Event
from wayfield_protocol.limits import ORIGIN_MAX
from wayfield_protocol.orders import DataOrder, Reveal, Spawn
from wayfield_sim.commands.encoding import Encoder, Submission

ApplyData = Callable[[int | None, DataOrder, int], tuple[str | None, list[Event]]]

_FAR = 2.0 * ORIGIN_MAX  # beyond every map, in place of an infinite corner
_DATA_ORDERS = frozenset(get_args(DataOrder))


class Batch:
    def __init__(
        self, encoder: Encoder, submissions: Sequence[Submission], tick: int, next_id: int
    ) -> None:
        """`next_id` is the one that the first spawn will take."""
        self._tick = tick  # at which their step ends
        self._submissions, self._reasons = submissions, encoder.reasons
        self._places: list[int] = []  # of each submission's command, or -1
        for_kernels: list[Submission] = []
        for given in submissions:
            is_data = type(given[1]) in _DATA_ORDERS
            self._places.append(-1 if is_data else len(for_kernels))
            if not is_data:
                for_kernels.append(given)
            if type(given[1]) is Spawn and encoder.would_spawn(*given):
                for_kernels += ((None, each) for each in given[1].follow_ups(next_id))
                next_id += 1
        self.encoded = encoder.encode(for_kernels) if for_kernels else None

    def finish(self, apply_data: ApplyData) -> tuple[list[str | None], list[Event]]:
        """Once the kernels have run, apply the rest. Returns every refusal, and the new events."""
        codes = self.encoded[0]["refusal"].tolist() if self.encoded else []
        refusals, events = [], []
        for (player, order), place in zip(self._submissions, self._places, strict=True):
            if place < 0:
                refusal, more = apply_data(player, cast(DataOrder, order), self._tick)
                refusals.append(refusal)
                events += more
            else:
                refusals.append(self._reasons[codes[place]])
                if isinstance(order, Reveal) and not codes[place]:
                    events.append(self._revealed(order))
        return refusals, events

    def _revealed(self, order: Reveal) -> Event:
        """So that a client can lift its own drawing of the fog."""
        area = [[min(max(each, -_FAR), _FAR) for each in corner] for corner in order.area]
        return Event("revealed", self._tick, player=order.owner, ticks=order.ticks, data=area)
