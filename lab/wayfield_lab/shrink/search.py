"""Cutting a match down to a small scenario in which the doctor still makes the same finding.

Each pass offers smaller cases and keeps those that still fail, and the passes repeat until none
helps. Lists are cut as in delta debugging: halves first, then ever smaller pieces.
"""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from wayfield_lab.doctor.diagnosis import Doctor, Finding
from wayfield_lab.replays.frames import simulated
from wayfield_lab.shrink import reductions
from wayfield_protocol.errors import InputError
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

    @property
    def ticks(self) -> int:
        """Long enough for the fault to show even if a change of rules delays it."""
        return self.finding.tick + _SLACK_TICKS

    def size(self) -> dict[str, int]:
        """Counts that include what its orders spawn."""
        scenario = self.scenario
        spawned = [each.order for each in scenario.orders if isinstance(each.order, Spawn)]
        names = [each.kind for each in scenario.entities] + [each.kind for each in spawned]
        mobile = {name for name, kind in scenario.kinds.items() if kind.movement}
        units = sum(name in mobile for name in names)
        return {"units": units, "entities": len(names), "orders": len(scenario.orders)}


Test = Callable[[Scenario, int, int], Finding | None]
"""Given a scenario, a seed and the most ticks to play: the fault, if it shows."""


def same_fault(wanted: Finding) -> Test:
    """Any finding of the same kind will do, but a circular wait must stay one."""

    def test(scenario: Scenario, seed: int, ticks: int) -> Finding | None:
        doctor = Doctor(scenario)
        for frame in simulated(scenario, seed, ticks):
            for finding in doctor.see(frame):
                if finding.kind == wanted.kind and (finding.cycle or not wanted.cycle):
                    return finding
        return None

    return test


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

    With a `test` of its own, a caller can shrink faults that the doctor does not look for.
    """
    test = test or same_fault(finding)
    if not (found := test(scenario, seed, finding.tick + _SLACK_TICKS)):
        raise InputError(f"the {finding.kind} does not come back when the match is simulated again")
    search = _Search(Case(scenario, seed, found), test, time.monotonic() + seconds, progress)
    with suppress(TimeoutError):
        search.run(finding)
    return search.best


class _Search:
    def __init__(
        self, case: Case, test: Test, deadline: float, progress: Callable[[Case], object] | None
    ) -> None:
        self.best = case
        self._test = test
        self._deadline = deadline
        self._progress = progress
        self._ticks = case.ticks

    def run(self, finding: Finding) -> None:
        self._ticks = max(self._ticks, finding.tick + _SLACK_TICKS)
        self._keep_neighbours(self.best.finding if self._start_later(finding) else finding)
        for _ in range(_ROUNDS_MAX):
            before = self.best.scenario
            self._reduce(reductions.entity_ids, reductions.with_entities)
            made = reductions.spawns(self.best.scenario, self._frames(self.best.finding.tick))
            self._reduce(
                lambda each: range(len(each.orders)), partial(reductions.with_orders, made=made)
            )
            self._reduce(reductions.commanded, reductions.with_commanded)
            for simplify in reductions.SIMPLIFICATIONS:
                self._try(simplify(self.best.scenario))
            self._start_later(self.best.finding)
            if before == self.best.scenario:
                return

    def _try(self, scenario: Scenario) -> bool:
        if scenario == self.best.scenario:
            return False
        if time.monotonic() > self._deadline:
            raise TimeoutError
        found = self._test(scenario, self.best.seed, self._ticks)
        if found:
            self.best = Case(reductions.until(scenario, found.tick), self.best.seed, found)
            self._ticks = min(self._ticks, self.best.ticks)
            if self._progress:
                self._progress(self.best)
        return found is not None

    def _frames(self, tick: int) -> Iterator[Frame]:
        return simulated(self.best.scenario, self.best.seed, tick)

    def _keep_neighbours(self, finding: Finding) -> None:
        """Most faults need only the units involved and their nearest neighbours."""
        scenario, (frame,) = self.best.scenario, deque(self._frames(finding.tick), maxlen=1)
        for count in _NEIGHBOURS:
            neighbourhood = reductions.neighbourhood(
                scenario, frame, {finding.entity, *finding.cycle}, count
            )
            if self._try(reductions.with_entities(scenario, neighbourhood)):
                return

    def _start_later(self, finding: Finding) -> bool:
        """Skip the play that only led up to the fault, by starting from a frame near it."""
        starts, newest = [], 0
        for frame in self._frames(finding.tick - min(_HEAD_STARTS)):
            newest = int(frame.rows["id"].max(initial=newest))
            if finding.tick - frame.tick in _HEAD_STARTS and frame.tick >= _SKIP_TICKS_MIN:
                starts.append((frame, newest))
        limit = self._ticks
        for frame, newest in reversed(starts):
            self._ticks = min(finding.tick - frame.tick + _SLACK_TICKS, finding.tick - 1)
            if self._try(reductions.from_frame(self.best.scenario, frame, newest)):
                self._ticks = self.best.ticks
                return True
        self._ticks = limit
        return False

    def _reduce(
        self,
        parts_of: Callable[[Scenario], Sequence[T]],
        with_parts: Callable[[Scenario, Sequence[T]], Scenario],
    ) -> None:
        whole = self.best.scenario
        kept = list(parts_of(whole))
        for size in _halving(len(kept)):
            for start in reversed(range(0, len(kept), size)):
                rest = kept[:start] + kept[start + size :]
                if self._try(with_parts(whole, rest)):
                    kept = rest


def _halving(size: int) -> Iterator[int]:
    while size > 1:
        yield size
        size = -(-size // 2)
    yield 1
