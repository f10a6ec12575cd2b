"""The doctor: give it each frame in turn, and read its findings."""

from collections.abc import Iterable

import msgspec

from wayfield_lab.rulesets import tools_for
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
)
FINDINGS_MAX = 10_000

_REPEAT_TICKS = 100  # within this, the same entity's same fault is the same finding


class Finding(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: str  # one of `FINDING_KINDS`
    tick: int
    entity: int  # 0 if none is to blame
    detail: str
    cycle: tuple[int, ...] = ()  # the circular wait behind a stall


class Doctor:
    """Takes an observer's frames, one for each tick with none left out, starting at any tick."""

    def __init__(self, scenario: AnyScenario) -> None:
        self.findings: list[Finding] = []
        self._checks = tools_for(scenario).checks()
        self._last: dict[tuple[str, int], int] = {}

    def see(self, frame: Frame) -> list[Finding]:
        """Examine the next tick, and return what is new. It keeps the first `FINDINGS_MAX`."""
        new = []
        for finding in self._checks.see(frame) if self._checks else ():
            key = finding.kind, finding.entity
            if key not in self._last or finding.tick - self._last[key] > _REPEAT_TICKS:
                new.append(finding)
            self._last[key] = finding.tick
        if new:
            new.sort(key=lambda each: each.entity not in each.cycle)
            self.findings += new[: FINDINGS_MAX - len(self.findings)]
        return new


def diagnose(scenario: AnyScenario, frames: Iterable[Frame]) -> list[Finding]:
    """Every finding, earliest first."""
    doctor = Doctor(scenario)
    for frame in frames:
        doctor.see(frame)
    return doctor.findings
