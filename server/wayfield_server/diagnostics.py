"""Optional log lines about route waits and harvesting, read from what any observer sees."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from wayfield_protocol.codes import Phase, RouterKind, Wait
from wayfield_protocol.entities import Rows
from wayfield_protocol.events import Event
from wayfield_protocol.fields import Point
from wayfield_protocol.limits import FINE
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.snapshots import no_rows
from wayfield_server.logs import log

TRANSITIONS, APPROACHES, FOOTPRINTS = 1, 2, 3

_APPROACHING = (Phase.TO_MINE, Phase.TO_TREE, Phase.RETURNING)
_HARVESTING = (*_APPROACHING, Phase.AT_MINE, Phase.IN_MINE, Phase.CHOPPING)
_HARVEST_EVENTS = ("retargeted", "deposited", "no_depot", "cargo_lost")


class Diagnostics:
    def __init__(self, match: str, scenario: AnyScenario, route_waits: bool, harvest: int) -> None:
        self._match = match
        self._scenario = scenario
        self._route_waits = route_waits
        self._harvest = harvest
        self._tick = 0
        self._rows_before = no_rows()
        self._waiting_at: dict[int, Point] = {}
        self._legs: dict[int, tuple[Phase, int]] = {}  # each worker's phase and target

    def look(self, tick: int, rows: Rows, events: Sequence[Event]) -> None:
        self._tick = tick
        for event in events:
            if self._route_waits and event.type in ("route_wait_begin", "route_wait_end"):
                # A unit walks on in the tick that ends its wait, and that step is no part of it.
                waited = rows if event.type == "route_wait_begin" else self._rows_before
                self._route_wait(event, _find(waited, event.entity))
            elif self._harvest and event.type in _HARVEST_EVENTS:
                details = {"reason": event.reason, "target": event.target, "amount": event.amount}
                self._log(f"harvest_{event.type}", event.entity, **details)
        if self._harvest:
            self._workers(rows)
        self._rows_before = rows

    def _route_wait(self, event: Event, row: Any) -> None:
        details: dict[str, object] = {"goal": event.at, "job": event.job, "depth": event.depth}
        began_at = self._waiting_at.pop(event.entity, None)
        if event.type == "route_wait_end":
            details["ticks"] = event.ticks
            if began_at and row is not None:
                details["displacement"] = round(math.dist(began_at, _point(row)), 2)
        elif row is not None:
            self._waiting_at[event.entity] = _point(row)
        self._log(event.type, event.entity, **details)

    def _workers(self, rows: Rows) -> None:
        before, self._legs = self._legs, {}
        for row in rows[np.isin(rows["phase"], _HARVESTING)]:
            unit, phase, target = int(row["id"]), Phase(row["phase"]), int(row["target"])
            self._legs[unit] = phase, target
            was = before.pop(unit, (Phase.NONE, 0))
            if was != (phase, target):
                self._transition(unit, was[0], phase, target)
                if self._harvest >= FOOTPRINTS and phase in _APPROACHING:
                    self._footprint(unit, _find(rows, target))
            if self._harvest >= APPROACHES and phase in _APPROACHING:
                self._approach(row)
        for unit, (phase, target) in before.items():
            self._transition(unit, phase, Phase.NONE, target)

    def _transition(self, unit: int, was: Phase, phase: Phase, target: int) -> None:
        self._log(
            "harvest_phase", unit, was=was.name.lower(), now=phase.name.lower(), target=target
        )

    def _approach(self, row: Any) -> None:
        self._log(
            "harvest_approach",
            int(row["id"]),
            target=int(row["target"]),
            at=_point(row),
            goal=_point(row, "goal_"),
            router=RouterKind(row["router"]).name.lower(),
            wait=Wait(row["wait"]).name.lower(),
            blocker=int(row["blocker"]),
        )

    def _footprint(self, unit: int, target: Any) -> None:
        if target is None:
            return
        name, kind = list(self._scenario.kinds.items())[target["kind"]]
        rows = self._scenario.own_footprint(int(target["id"])) or kind.footprint
        where = {"target": int(target["id"]), "kind": name, "at": _point(target)}
        self._log("harvest_footprint", unit, **where, rows=rows)

    def _log(self, event: str, unit: int, **details: Any) -> None:
        log(event, match=self._match, tick=self._tick, unit=unit, **details)


def _find(rows: Rows, entity: int) -> Any:
    found = rows[rows["id"] == entity]
    return found[0] if len(found) else None


def _point(row: Any, prefix: str = "") -> Point:
    return int(row[prefix + "x"]) / FINE, int(row[prefix + "y"]) / FINE
