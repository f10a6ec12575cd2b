"""Cutting a match down to a small scenario in which the doctor still makes the same finding.

Each pass offers smaller cases and keeps those that still fail, and the passes repeat until none
helps. Lists are cut as in delta debugging: halves first, then ever smaller pieces.
"""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from wayfield_lab import cuts
from wayfield_lab.doctor.diagnosis import Doctor, Finding
from wayfield_lab.playing import simulated
from wayfield_protocol.errors import InputError
from wayfield_protocol.replay_file import Frame
from wayfield_protocol.scenario import Scenario

T = TypeVar("T")

_SLACK_TICKS = 200  # a smaller case may take this much longer to fail than the first did
_NEIGHBOURS = (0, 2, 6, 16, 64)
_HEAD_STARTS = (150, 300, 900)  # ticks before the finding from which to try starting afresh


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
        entities, kinds = self.scenario.entities, self.scenario.kinds
        units = sum(kinds[each.kind].movement is not None for each in entities)
        return {"units": units, "entities": len(entities), "orders": len(self.scenario.orders)}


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
        self._keep_the_scene(finding)
        before = None
        while before != self.best.scenario:
            before = self.best.scenario
            self._start_later()
            self._cut(cuts.entity_ids, cuts.with_entities)
            self._cut(lambda each: range(len(each.orders)), cuts.with_orders)
            self._cut(cuts.commanded, cuts.with_commanded)
            for simplify in cuts.SIMPLIFICATIONS:
                self._try(simplify(self.best.scenario))

    def _try(self, scenario: Scenario) -> bool:
        if scenario == self.best.scenario:
            return False
        if time.monotonic() > self._deadline:
            raise TimeoutError
        found = self._test(scenario, self.best.seed, self._ticks)
        if found:
            self.best = Case(cuts.until(scenario, found.tick), self.best.seed, found)
            self._ticks = min(self._ticks, self.best.ticks)
            if self._progress:
                self._progress(self.best)
        return found is not None

    def _frame(self, tick: int) -> Frame:
        frames = simulated(self.best.scenario, self.best.seed, tick)
        return max(frames, key=lambda frame: frame.tick)

    def _keep_the_scene(self, finding: Finding) -> None:
        """Most faults need only the units involved and their nearest neighbours."""
        scenario, frame = self.best.scenario, self._frame(finding.tick)
        for count in _NEIGHBOURS:
            scene = cuts.scene(scenario, frame, {finding.entity, *finding.cycle}, count)
            if self._try(cuts.with_entities(scenario, scene)):
                return

    def _start_later(self) -> None:
        for ticks in _HEAD_STARTS:
            start = self.best.finding.tick - ticks
            if start > _SLACK_TICKS:
                limit, self._ticks = self._ticks, ticks + _SLACK_TICKS
                if self._try(cuts.from_frame(self.best.scenario, self._frame(start))):
                    return
                self._ticks = limit

    def _cut(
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
