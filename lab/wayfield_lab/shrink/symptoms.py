"""What a smaller case must still show: one of the doctor's findings, or the user's own symptom."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from wayfield_lab.doctor.diagnosis import Doctor, Finding
from wayfield_lab.doctor.rts import RtsChecks
from wayfield_lab.replays.frames import simulated
from wayfield_protocol.replay_file import Frame
from wayfield_protocol.scenario import Scenario

Test = Callable[[Scenario, int, int], Finding | None]
"""Given a scenario, a seed and the most ticks to play: the fault, if it shows."""

Keep = Callable[[Sequence[Frame]], object]
"""Given a match's frames from its start: whether they show the symptom."""

SYMPTOM = "symptom"  # the kind of the finding that stands for a `Keep`

_QUEUE_PLACE_KEPT = 5  # a longer route queue shows nothing more
_LEAD_TICKS = 300  # of the play before a symptom is kept, since its cause is unknown
_FIGURES = re.compile(r"-?\d[\d,]*")
_STALLED_ORDER = re.compile(r"with its (\w+) order")


def same_fault(wanted: Finding, entity: int) -> Test:
    """A finding of the same kind and cause, in this entity or, given 0, in any."""
    cause, place = _cause(wanted), min(wanted.queue_place, _QUEUE_PLACE_KEPT)
    only = 0 if wanted.kind == "income_drop" else entity  # a fall depends on others' findings

    def test(scenario: Scenario, seed: int, ticks: int) -> Finding | None:
        doctor = Doctor(scenario, RtsChecks(scenario, only))
        for frame in simulated(scenario, seed, ticks):
            for each in doctor.see(frame):
                alike = _cause(each) == cause and each.queue_place >= place
                if alike and entity in (0, each.entity):
                    return each
        return None

    return test


def _cause(finding: Finding) -> tuple[str, ...]:
    """Where a kind has no named causes, its wording tells them apart."""
    cause = finding.cause or _FIGURES.sub("", finding.detail)
    return finding.kind, cause, *_STALLED_ORDER.findall(finding.detail)


class Frames(Sequence[Frame]):
    """Played as they are read, so a loop that stops early saves the rest, and none is held."""

    def __init__(self, play: Callable[[], Iterator[Frame]]) -> None:
        self._play = play
        self.last_read = 0  # a tick
        self.read_to_end = False

    def __iter__(self) -> Iterator[Frame]:
        for frame in self._play():
            self.last_read = max(self.last_read, frame.tick)
            yield frame
        self.read_to_end = True

    @cached_property
    def _all(self) -> list[Frame]:
        return list(iter(self))

    def __len__(self) -> int:
        return len(self._all)

    def __getitem__(self, index: Any) -> Any:
        return self._all[index]


def own_symptom(keep: Keep, ticks_max: int) -> Test:
    """A `keep` that reads to the end may be about what never happens, so it gets every tick."""

    def test(scenario: Scenario, seed: int, ticks: int) -> Finding | None:
        frames = Frames(lambda: simulated(scenario, seed, min(ticks, ticks_max)))
        if not keep(frames):
            return None
        if frames.read_to_end and ticks < ticks_max:
            return test(scenario, seed, ticks_max)
        tick = ticks_max if frames.read_to_end else frames.last_read
        detail = f"`{getattr(keep, '__name__', 'keep')}` is true"
        return Finding(SYMPTOM, tick, 0, detail, since=max(tick - _LEAD_TICKS, 0))

    return test


def forgiving(test: Test) -> Test:
    """A user's test may well raise on a case that lacks what it looks for."""

    def forgiven(scenario: Scenario, seed: int, ticks: int) -> Finding | None:
        try:
            return test(scenario, seed, ticks)
        except Exception:
            return None

    return forgiven
