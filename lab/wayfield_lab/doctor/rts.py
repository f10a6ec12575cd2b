"""The doctor's checks of a real-time match: alerts from the kernels, judged into findings."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from zlib import crc32

import msgspec

from wayfield_lab.doctor.acceptance import accepted
from wayfield_lab.doctor.diagnosis import Finding
from wayfield_lab.doctor.exemptions import Exemptions
from wayfield_lab.doctor.fights import Fights
from wayfield_lab.doctor.frame_passes import examine, read_rows
from wayfield_lab.doctor.ledger import Ledger
from wayfield_lab.doctor.motion import LAPS_MAX, SWERVE_TICKS, SWERVES_MAX
from wayfield_lab.doctor.policies import crowd_rules
from wayfield_lab.doctor.state import (
    IDS,
    NEVER,
    REST_TICKS,
    AlertType,
    TrackedEntity,
    is_zero_window,
    make_state,
)
from wayfield_lab.doctor.walls import Walls
from wayfield_lab.words import code_name, listed, point
from wayfield_protocol.codes import OrderType, Wait
from wayfield_protocol.errors import InputError
from wayfield_protocol.events import Event
from wayfield_protocol.orders import SetPropWindow, Stance, UnitOrder
from wayfield_protocol.replay_file import Frame
from wayfield_protocol.scenario import Scenario
from wayfield_sim.compiler.store import as_array

_STALL_EXAMINATIONS = 2  # examinations in a row with no exemption make a stall
_TASK_ENDS = {"deposited", "order_done", "order_failed"}


class RtsChecks:
    def __init__(self, scenario: Scenario) -> None:
        self._state = state = make_state(scenario)
        self._walls = Walls(state, scenario)
        self._crowd = crowd_rules(scenario.rules)
        self._exemptions = Exemptions(state, self._walls, scenario, self._crowd)
        self._ledger = Ledger(state, scenario)
        self._fights = Fights(state, self._walls, scenario, self._crowd)
        self._kinds = list(scenario.kinds.items())
        self._scripted: dict[int, list[Any]] = defaultdict(list)
        for timed in scenario.orders:
            self._scripted[timed.tick + 1].append(timed)

    def see(self, frame: Frame) -> Iterator[Finding]:
        state = self._state
        rows: Any = frame.rows
        if len(rows) and not 0 < rows["id"][0] <= rows["id"][-1] < IDS:
            raise InputError(f"tick {frame.tick}: an entity's id is out of range")
        if not state.match.tick:
            state.match.joined_late = frame.tick > 0
        given = (*self._scripted.get(frame.tick, ()), *frame.orders)
        for player, order in accepted(given, frame.events) if given else ():
            self._note_order(player, order)
            self._fights.note_order(order)
        for event in frame.events:
            self._note_event(event)
        for alert_type, entity, facing in self._alerts(read_rows(state, rows)):
            if alert_type == AlertType.FIXTURE_ADDED:
                self._walls.add(entity, facing)
            else:
                self._walls.remove(entity)
        examine(state)
        for alert_type, entity, other in self._alerts(self._crowd.watch_overlaps(state)):
            if finding := self._judge(frame.tick, alert_type, state.entities[entity], other):
                yield finding
        for entity, detail in self._ledger.audit(frame):
            yield Finding("lost_resources", frame.tick, entity, detail)
        for victim, killer, ticks in self._fights.audit(frame.events):
            names = [self._named(state.entities[each]) for each in (victim, killer)]
            detail = f"{names[0]} was killed by {names[1]}, and did not answer it for {ticks} ticks"
            yield Finding("undefended", frame.tick, victim, detail)

    def _alerts(self, count: int) -> list[tuple[int, int, int]]:
        return as_array(self._state.alerts)[:count].tolist() if count else []

    def _note_order(self, player: int | None, order: UnitOrder) -> None:
        """A unit starts afresh on a new order, but not on one that is only repeated."""
        if isinstance(order, Stance):
            return
        key = crc32(msgspec.msgpack.encode(msgspec.structs.replace(order, units=())))
        for unit in (self._state.entities[each] for each in order.units if each < IDS):
            if isinstance(order, SetPropWindow) and player is None:
                unit.rooted, unit.window_given = is_zero_window(order.value), True
            elif getattr(order, "queue", False) or player not in (None, unit.owner):
                continue
            if unit.order_key != key:
                unit.order_key, unit.left_patrol_end = key, False
                self._restart(unit)

    def _note_event(self, event: Event) -> None:
        if not 0 < event.entity < IDS:
            return
        if event.type in _TASK_ENDS:
            self._restart(self._state.entities[event.entity])
        elif event.type in ("teleported", "displaced", "owner_changed"):
            unit = self._state.entities[event.entity]
            unit.placed_tick = unit.task_tick = self._state.match.tick + 1
            if event.order == "set_xy" or event.type == "owner_changed":
                unit.forced_tick = unit.placed_tick

    def _restart(self, unit: TrackedEntity) -> None:
        unit.task_tick, unit.starvation, unit.starvation_reported = (
            self._state.match.tick + 1,
            0,
            False,
        )

    def _judge(self, tick: int, alert_type: int, unit: TrackedEntity, other: int) -> Finding | None:
        match alert_type:
            case AlertType.STILL:
                return self._judge_stillness(tick, unit)
            case AlertType.STARVING:
                if self._exemptions.has_no_way_to_deliver(unit):
                    return None
                unit.starvation_reported = True
                kind, what = "starved", "has a harvest order but has long delivered nothing"
            case AlertType.ORBIT:
                kind, what = "orbit", f"has come back to this spot {LAPS_MAX} times on one errand"
            case AlertType.JITTER:
                kind, what = "jitter", f"swerved {SWERVES_MAX} times within {SWERVE_TICKS} ticks"
            case AlertType.JUMP:
                kind, what = "jump", "came farther in one tick than its speed allows"
            case AlertType.OVERLAP:
                kind, what = "overlap", f"moved into unit {other}"
            case AlertType.OVERLAP_AT_REST:
                if not self._must_part(unit, self._state.entities[other]):
                    return None
                kind, what = "overlap", f"has rested inside unit {other} for {REST_TICKS} ticks"
            case _:
                if self._exemptions.is_in_its_tree(unit):
                    return None
                kind, what = "in_wall", "overlaps a cell that blocks it"
        return Finding(kind, tick, int(unit.id), f"{self._named(unit)} {what}")

    def _must_part(self, unit: TrackedEntity, other: TrackedEntity) -> bool:
        """Of two that rest overlapped, the first by id that has somewhere to go is to blame."""
        has_room = self._exemptions.has_room_to_part
        return has_room(unit) and not (other.id < unit.id and has_room(other))

    def _judge_stillness(self, tick: int, unit: TrackedEntity) -> Finding | None:
        exemptions = self._exemptions
        if exemptions.is_in_a_moving_queue(unit):
            unit.failed_examinations = 0
            return None
        if exemptions.has_nowhere_to_go(unit):
            unit.failed_examinations = unit.starvation = 0
            return None
        unit.failed_examinations += 1
        if unit.failed_examinations < _STALL_EXAMINATIONS:
            return None
        unit.due_tick, unit.starvation_reported = NEVER, True
        name, ticks = self._named(unit), self._state.match.tick - unit.still_tick
        if unit.wait == Wait.ROUTE:
            detail = f"{name} has stood for {ticks} ticks, waiting for a route"
            return Finding("route_wait", tick, int(unit.id), detail)
        chain, cycle = exemptions.chain(unit)
        detail = f"{name} has got nowhere with its {code_name(OrderType, unit.order)} order"
        detail += f" for {ticks} ticks"
        if cycle:
            place = "in" if unit.id in cycle else "behind"
            detail += f", {place} a circular wait of units {listed(sorted(cycle))}"
        elif chain:
            detail += f", behind unit {chain[0]}"
        return Finding("stall", tick, int(unit.id), detail, tuple(map(int, cycle)))

    def _named(self, unit: TrackedEntity) -> str:
        match = self._state.match
        at = point(unit.x + match.origin_x, unit.y + match.origin_y)
        return f"{self._kinds[unit.kind][0]} {unit.id} at {at}"
