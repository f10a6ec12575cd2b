"""The doctor: give it each frame in turn, and read its findings."""

from collections.abc import Iterable

import msgspec

from wayfield_lab.rulesets import Checks, tools_for
from wayfield_protocol.replay_file import Frame
from wayfield_protocol.rulesets import AnyScenario

FINDING_KINDS = (
    "stall",
    "orbit",
    "jitter",
    "route_wait",
    "starved",
    "overlap",
    "in_wall",
    "jump",
    "lost_resources",
    "undefended",
    "detour",
    "income_drop",
)
WASTE_KINDS = ("detour", "income_drop")  # these break no rule: a player's orders can cause them
FINDINGS_MAX = 10_000

_REPEAT_TICKS = 100  # within this, the same entity's same fault is the same finding


class Finding(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: str  # one of `FINDING_KINDS`
    tick: int
    entity: int  # 0 if none is to blame
    detail: str
    cycle: tuple[int, ...] = ()  # the circular wait behind a stall
    cause: str = ""  # where one kind has several
    queue_place: int = 0  # of a route wait, from 1
    since: int | None = None  # of waste: the tick from which it was measured

    def __str__(self) -> str:
        return f"tick {self.tick}, {self.kind}: {self.detail}"


class Excuse(msgspec.Struct, frozen=True):
    """Something that looked like a fault, and why it is none."""

    kind: str  # of the finding that it would have been
    since: int
    tick: int  # when it was last excused
    entity: int
    cause: str
    detail: str

    def __str__(self) -> str:
        return f"ticks {self.since} to {self.tick}, excused: {self.detail}"


class Diagnosis(list[Finding]):
    """The findings, earliest first."""

    def __init__(self, findings: Iterable[Finding], excused: Iterable[Excuse]) -> None:
        super().__init__(findings)
        self.excused = list(excused)


class Doctor:
    """Takes an observer's frames, one for each tick with none left out, starting at any tick."""

    def __init__(self, scenario: AnyScenario, checks: Checks | None = None) -> None:
        self.findings: list[Finding] = []
        self._checks = checks or tools_for(scenario).checks()
        self._last: dict[tuple[str, int], int] = {}
        self._excused: dict[tuple[str, int, int], Excuse] = {}

    def diagnosis(self) -> Diagnosis:
        """All that it has seen so far."""
        return Diagnosis(self.findings, self._excused.values())

    def see(self, frame: Frame) -> list[Finding]:
        """Examine the next tick, and return what is new. It keeps the first `FINDINGS_MAX`."""
        new = []
        for finding in self._checks.see(frame) if self._checks else ():
            if isinstance(finding, Excuse):
                self._excuse(finding)
                continue
            key = finding.kind, finding.entity
            if key not in self._last or finding.tick - self._last[key] > _REPEAT_TICKS:
                new.append(finding)
            self._last[key] = finding.tick
        if new:
            new.sort(key=lambda each: each.entity not in each.cycle)
            self.findings += new[: FINDINGS_MAX - len(self.findings)]
        return new

    def _excuse(self, excuse: Excuse) -> None:
        """A wait that goes on replaces what was said of it before."""
        key = excuse.kind, excuse.entity, excuse.since
        if key in self._excused or len(self._excused) < FINDINGS_MAX:
            self._excused[key] = excuse


def diagnose(scenario: AnyScenario, frames: Iterable[Frame]) -> Diagnosis:
    doctor = Doctor(scenario)
    for frame in frames:
        doctor.see(frame)
    return doctor.diagnosis()
