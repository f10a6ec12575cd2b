"""Cutting a match down to a small scenario that still shows the same fault.

Each pass offers smaller cases and keeps those that still fail, and the passes repeat until none
helps. Lists are cut as in delta debugging: halves first, then ever smaller pieces.
"""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from wayfield_lab.doctor.diagnosis import Finding
from wayfield_lab.replays.frames import simulated
from wayfield_lab.shrink import reductions
from wayfield_lab.shrink.symptoms import Test, same_fault
from wayfield_protocol.errors import InputError
from wayfield_protocol.limits import TICKS_MAX
from wayfield_protocol.orders import Spawn
from wayfield_protocol.replay_file import Frame
from wayfield_protocol.scenario import Scenario

T = TypeVar("T")

_SLACK_TICKS = 200  # a smaller case may take this much longer to fail than the first did
_NEIGHBOURS = (0, 2, 6, 16, 64)
_HEAD_STARTS = (2, 10, 40, 80, 105, 115, 130, 160, 220, 300, 500, 900)  # ticks before a finding
_SKIP_TICKS_MIN = 40
_ROUNDS_MAX = 8


@dataclass(frozen=True)
class Case:
    """A scenario that holds all its orders, and what goes wrong when it is left to run."""

    scenario: Scenario
    seed: int
    finding: Finding
    ticks_max: int = TICKS_MAX

    @property
    def ticks(self) -> int:
        """Long enough for the fault to show even if a change of rules delays it."""
        return min(self.finding.tick + _SLACK_TICKS, self.ticks_max)

    def size(self) -> dict[str, int]:
        """Counts that include what its orders spawn."""
        scenario = self.scenario
        spawned = [each.order for each in scenario.orders if isinstance(each.order, Spawn)]
        names = [each.kind for each in scenario.entities] + [each.kind for each in spawned]
        mobile = {name for name, kind in scenario.kinds.items() if kind.movement}
        units = sum(name in mobile for name in names)
        return {"units": units, "entities": len(names), "orders": len(scenario.orders)}


def shrink(
    scenario: Scenario,
    seed: int,
    finding: Finding,
    *,
    test: Test | None = None,
    seconds: float = math.inf,
    progress: Callable[[Case], object] | None = None,
) -> Case:
    """The smallest case found, in about `seconds` at most. `progress` sees each better one.

    It keeps the finding's entity and cause. With a `test` of its own, a caller can shrink faults
    that the doctor does not look for.
    """
    first = test or same_fault(finding, finding.entity)
    if not (found := first(scenario, seed, finding.tick + _SLACK_TICKS)):
        raise InputError(f"the {finding.kind} does not come back when the match is simulated again")
    return reduced(Case(scenario, seed, found), test, seconds, progress)


def reduced(
    case: Case, test: Test | None, seconds: float, progress: Callable[[Case], object] | None
) -> Case:
    """`shrink`, for a case that is known to fail."""
    search = _Search(case, test, time.monotonic() + seconds, progress)
    with suppress(TimeoutError):
        search.run()
    return search.best


class _Search:
    def __init__(
        self,
        case: Case,
        test: Test | None,
        deadline: float,
        progress: Callable[[Case], object] | None,
    ) -> None:
        self.best = case
        self._test = test
        self._deadline = deadline
        self._progress = progress
        self._ticks = case.ticks

    def run(self) -> None:
        self._try(reductions.without_data(self.best.scenario))
        self._start_later()
        self._keep_neighbours()
        for _ in range(_ROUNDS_MAX):
            before = self.best.scenario
            self._reduce_entities()
            self._reduce_orders()
            self._reduce(reductions.commanded, reductions.with_commanded, lambda _, old: old)
            for simplify in reductions.SIMPLIFICATIONS:
                self._try(simplify(self.best.scenario))
            self._start_later()
            if before == self.best.scenario:
                return

    def _try(self, scenario: Scenario, entity: int | None = None) -> bool:
        """`entity` is the id that the finding's entity has there, if ids change; 0 if it is cut."""
        best = self.best
        entity = best.finding.entity if entity is None else entity
        if scenario == best.scenario or (best.finding.entity and not entity and not self._test):
            return False
        if time.monotonic() > self._deadline:
            raise TimeoutError
        found = (self._test or same_fault(best.finding, entity))(scenario, best.seed, self._ticks)
        if found:
            self.best = replace(
                best, scenario=reductions.until(scenario, found.tick), finding=found
            )
            self._ticks = min(self._ticks, self.best.ticks)
            if self._progress:
                self._progress(self.best)
        return found is not None

    def _frames(self, tick: int) -> Iterator[Frame]:
        return simulated(self.best.scenario, self.best.seed, tick)

    def _keep_neighbours(self) -> None:
        """Most faults need only the units involved and their nearest neighbours."""
        scenario, finding = self.best.scenario, self.best.finding
        (frame,) = deque(self._frames(finding.tick), maxlen=1)
        for count in _NEIGHBOURS:
            kept = reductions.neighbourhood(
                scenario, frame, {finding.entity, *finding.cycle}, count
            )
            entity = reductions.id_with_entities(scenario, kept, finding.entity)
            if self._try(reductions.with_entities(scenario, kept), entity):
                return

    def _start_later(self) -> None:
        """Skip the play that only led up to the fault, by starting from a frame near it.

        A start after `since` would turn the choice that caused the fault into a given.
        """
        finding, starts, newest = self.best.finding, [], 0
        began = finding.tick if finding.since is None else finding.since
        for frame in self._frames(began - min(_HEAD_STARTS)):
            newest = int(frame.rows["id"].max(initial=newest))
            if began - frame.tick in _HEAD_STARTS and frame.tick >= _SKIP_TICKS_MIN:
                starts.append((frame, newest))
        limit = self._ticks
        for frame, newest in reversed(starts):
            self._ticks = min(finding.tick - frame.tick + _SLACK_TICKS, finding.tick - 1)
            entity = reductions.id_from_frame(frame, newest, finding.entity)
            if self._try(reductions.from_frame(self.best.scenario, frame, newest), entity):
                self._ticks = self.best.ticks
                return
        self._ticks = limit

    def _reduce_entities(self) -> None:
        new_id = partial(reductions.id_with_entities, self.best.scenario)
        self._reduce(reductions.entity_ids, reductions.with_entities, new_id)

    def _reduce_orders(self) -> None:
        made = reductions.spawns(self.best.scenario, self._frames(self.best.finding.tick))
        self._reduce(
            lambda each: range(len(each.orders)),
            partial(reductions.with_orders, made=made),
            partial(reductions.id_with_orders, made),
        )

    def _reduce(
        self,
        parts_of: Callable[[Scenario], Sequence[T]],
        with_parts: Callable[[Scenario, Sequence[T]], Scenario],
        new_id: Callable[[Sequence[T], int], int],
    ) -> None:
        whole, entity = self.best.scenario, self.best.finding.entity
        kept = list(parts_of(whole))
        for size in _halving(len(kept)):
            for start in reversed(range(0, len(kept), size)):
                rest = kept[:start] + kept[start + size :]
                if self._try(with_parts(whole, rest), new_id(rest, entity)):
                    kept = rest


def _halving(size: int) -> Iterator[int]:
    while size > 1:
        yield size
        size = -(-size // 2)
    yield 1
