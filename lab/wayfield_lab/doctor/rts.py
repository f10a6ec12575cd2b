"""The doctor's checks of a real-time match: alerts from the kernels, judged into findings."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from zlib import crc32

import msgspec

from wayfield_lab.doctor.acceptance import accepted
from wayfield_lab.doctor.detours import Detours
from wayfield_lab.doctor.diagnosis import Excuse, Finding
from wayfield_lab.doctor.exemptions import Exemptions
from wayfield_lab.doctor.fights import Fights
from wayfield_lab.doctor.frame_passes import examine, read_rows
from wayfield_lab.doctor.income import WINDOW_TICKS, Income
from wayfield_lab.doctor.ledger import Ledger
from wayfield_lab.doctor.motion import EXAMINATION_TICKS, LAPS_MAX, SWERVE_TICKS, SWERVES_MAX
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
from wayfield_lab.doctor.waits import stall_cause, why_it_must_stand
from wayfield_lab.doctor.walls import Walls
from wayfield_lab.words import code_name, counted, listed, point
from wayfield_protocol.codes import OrderType, Wait
from wayfield_protocol.errors import InputError
from wayfield_protocol.events import Event
from wayfield_protocol.limits import FINE
from wayfield_protocol.orders import Autocast, Cast, SetPropWindow, Stance, UnitOrder
from wayfield_protocol.replay_file import Frame
from wayfield_protocol.scenario import Scenario
from wayfield_sim.compiler.store import as_array

_STALL_EXAMINATIONS = 2  # examinations in a row with no exemption make a stall
_CONTESTED = ", while enemies that were not at rest closed every way"
_TASK_ENDS = {"deposited", "order_done", "order_failed"}


class RtsChecks:
    def __init__(self, scenario: Scenario, only: int = 0) -> None:
        """With `only`, no other unit's standing still is judged, which is most of the work."""
        self._only = only
        self._state = state = make_state(scenario)
        self._walls = Walls(state, scenario)
        self._crowd = crowd_rules(scenario.rules)
        self._exemptions = Exemptions(state, self._walls, scenario, self._crowd)
        self._ledger = Ledger(state, scenario)
        self._fights = Fights(state, self._walls, scenario, self._crowd)
        self._detours = Detours(state, self._walls, scenario)
        self._income = Income(state, scenario)
        self._kinds = list(scenario.kinds.items())
        self._scripted: dict[int, list[Any]] = defaultdict(list)
        for timed in scenario.orders:
            self._scripted[timed.tick + 1].append(timed)

    def see(self, frame: Frame) -> Iterator[Finding | Excuse]:
        state = self._state
        self._read(frame)
        examine(state)
        for alert_type, entity, other in self._alerts(self._crowd.watch_overlaps(state)):
            if finding := self._judge(frame, alert_type, state.entities[entity], other):
                if isinstance(finding, Finding):
                    self._income.note_finding(entity)
                yield finding
        yield from self._audit(frame)

    def _read(self, frame: Frame) -> None:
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

    def _audit(self, frame: Frame) -> Iterator[Finding | Excuse]:
        state, tick = self._state, frame.tick
        for cause, worker, detail, excused in self._income.audit():
            if excused:
                yield Excuse("income_drop", tick - WINDOW_TICKS, tick, worker, cause, detail)
            else:
                since = max(tick - 2 * WINDOW_TICKS, 0)
                yield Finding("income_drop", tick, worker, detail, cause=cause, since=since)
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
        on_self = isinstance(order, Cast) and order.target is None and order.at is None
        if on_self or isinstance(order, Stance | Autocast):
            return
        key = crc32(msgspec.msgpack.encode(msgspec.structs.replace(order, units=())))
        for unit in (self._state.entities[each] for each in order.units if each < IDS):
            if isinstance(order, SetPropWindow) and player is None:
                unit.rooted, unit.window_given = is_zero_window(order.value), True
            elif getattr(order, "queue", False) or player not in (None, unit.owner):
                continue
            if unit.order_key != key:
                unit.order_key, unit.left_patrol_end = key, False
                unit.order_tick = self._state.match.tick + 1
                self._restart(unit)

    def _note_event(self, event: Event) -> None:
        if not 0 < event.entity < IDS:
            return
        self._detours.note_event(event)
        self._income.note_event(event)
        if event.type in _TASK_ENDS:
            self._restart(self._state.entities[event.entity])
            if event.reason == "killed":
                self._state.entities[event.entity].kill_tick = self._state.match.tick + 1
        elif event.type in ("teleported", "displaced", "owner_changed"):
            unit = self._state.entities[event.entity]
            unit.placed_tick = unit.task_tick = self._state.match.tick + 1
            if event.order == "set_xy" or event.type == "owner_changed":
                unit.forced_tick = unit.placed_tick
            if event.at:
                unit.put_x = round(event.at[0] * FINE) - self._state.match.origin_x
                unit.put_y = round(event.at[1] * FINE) - self._state.match.origin_y
                unit.put_tick = unit.placed_tick

    def _restart(self, unit: TrackedEntity) -> None:
        unit.task_tick, unit.starvation, unit.starvation_reported = (
            self._state.match.tick + 1,
            0,
            False,
        )

    def _judge(
        self, frame: Frame, alert_type: int, unit: TrackedEntity, other: int
    ) -> Finding | Excuse | None:
        tick = frame.tick
        match alert_type:
            case AlertType.STILL if self._only not in (0, unit.id):
                return None
            case AlertType.STILL:
                return self._judge_stillness(frame, unit)
            case AlertType.STARVING:
                return self._judge_starvation(tick, unit)
            case AlertType.LONG_LEG:
                return self._judge_leg(tick, unit)
            case AlertType.ORBIT:
                kind, what = "orbit", f"has come back to this spot {LAPS_MAX} times on one errand"
            case AlertType.JITTER:
                kind, what = "jitter", f"swerved {SWERVES_MAX} times within {SWERVE_TICKS} ticks"
            case AlertType.JUMP:
                kind, what = "jump", "came farther in one tick than its speed allows"
            case AlertType.OVERLAP:
                kind, what = "overlap", f"moved into unit {other}"
            case AlertType.OVERLAP_AT_REST:
                return self._judge_rest(tick, unit, self._state.entities[other])
            case _:
                if self._exemptions.is_in_its_tree(unit):
                    return None
                kind, what = "in_wall", "overlaps a cell that blocks it"
        return Finding(kind, tick, int(unit.id), f"{self._named(unit)} {what}")

    def _judge_rest(self, tick: int, unit: TrackedEntity, other: TrackedEntity) -> Finding | None:
        """Of two that rest overlapped, the first by id that has somewhere to go is to blame."""
        has_room = self._exemptions.has_room_to_part
        if not has_room(unit) or (other.id < unit.id and has_room(other)):
            return None
        detail = f"{self._named(unit)} has rested inside unit {other.id} for {REST_TICKS} ticks"
        if has_room(unit, past_enemies=False) or has_room(other, past_enemies=False):
            return Finding("overlap", tick, int(unit.id), detail)
        return Finding("overlap", tick, int(unit.id), detail + _CONTESTED, cause="contested")

    def _judge_starvation(self, tick: int, unit: TrackedEntity) -> Finding | Excuse | None:
        if not self._exemptions.has_no_way_to_deliver(unit):
            unit.starvation_reported = True
            what = "has a harvest order but has long delivered nothing"
            return Finding("starved", tick, int(unit.id), f"{self._named(unit)} {what}")
        if unit.travelling:
            return None  # it is excused as a stall
        ticks, mine = self._age(unit.phase_tick), self._name(unit.target)
        detail = f"{self._named(unit)} waited {ticks:,} ticks for its turn at {mine}"
        return Excuse("starved", tick - ticks, tick, int(unit.id), "mine_queue", detail)

    def _judge_leg(self, tick: int, unit: TrackedEntity) -> Finding | Excuse | None:
        if (detour := self._detours.judge(unit)) is None:
            return None
        detail = f"{self._named(unit)} {detour.what}"
        since = tick - self._age(unit.leg_tick)
        if detour.excused:
            return Excuse("detour", since, tick, int(unit.id), detour.cause, detail)
        return Finding("detour", tick, int(unit.id), detail, cause=detour.cause, since=since)

    def _judge_stillness(self, frame: Frame, unit: TrackedEntity) -> Finding | Excuse | None:
        exemptions = self._exemptions
        if exemptions.is_in_a_moving_queue(unit):
            unit.failed_examinations = 0
            why = f"it is in a queue that moves, behind {self._name(unit.blocker)}"
            return self._excused_wait(frame.tick, unit, "queue", why)
        if exemptions.has_nowhere_to_go(unit):
            unit.failed_examinations = unit.starvation = 0
            barrier = next(reversed(exemptions.chain(unit)[0]), 0)
            cause = why_it_must_stand(self._state, unit, barrier, self._name)
            return self._excused_wait(frame.tick, unit, *cause)
        unit.failed_examinations += 1
        earlier = unit.contested and unit.failed_examinations > 1
        unit.contested = earlier or exemptions.is_way_contested(unit)
        if unit.failed_examinations < _STALL_EXAMINATIONS:
            return None
        unit.due_tick, unit.starvation_reported = NEVER, True
        if unit.wait == Wait.ROUTE:
            return self._route_wait(frame, unit)
        return self._stall(frame.tick, unit)

    def _excused_wait(self, tick: int, unit: TrackedEntity, cause: str, why: str) -> Excuse | None:
        """Only one that is long enough to have been a stall."""
        ticks = self._age(unit.still_tick)
        if ticks < _STALL_EXAMINATIONS * EXAMINATION_TICKS:
            return None
        detail = f"{self._named(unit)} stood for {ticks:,} ticks, as {why}"
        return Excuse("stall", tick - ticks, tick, int(unit.id), cause, detail)

    def _route_wait(self, frame: Frame, unit: TrackedEntity) -> Finding:
        place = int(frame.rows["queue_place"][frame.rows["id"] == unit.id][0])
        ticks = self._age(unit.still_tick)
        detail = f"{self._named(unit)} has stood for {ticks} ticks, waiting for a route"
        if place > 1:
            detail += f" behind {counted(place - 1, 'other')}"
        cause = "queue" if place > 1 else "own_route"
        return Finding("route_wait", frame.tick, int(unit.id), detail, (), cause, place)

    def _stall(self, tick: int, unit: TrackedEntity) -> Finding:
        chain, cycle = self._exemptions.chain(unit)
        detail = f"{self._named(unit)} has got nowhere with its {code_name(OrderType, unit.order)}"
        detail += f" order for {self._age(unit.still_tick)} ticks"
        if cycle:
            place = "in" if unit.id in cycle else "behind"
            detail += f", {place} a circular wait of units {listed(sorted(cycle))}"
        elif chain:
            detail += f", behind unit {chain[0]}"
        if unit.contested:
            detail += _CONTESTED
        cause = stall_cause(self._state, unit, chain, cycle)
        return Finding("stall", tick, int(unit.id), detail, tuple(map(int, cycle)), cause)

    def _age(self, tick: int) -> int:
        """The ticks since one of the doctor's own."""
        return int(self._state.match.tick - tick)

    def _name(self, entity: int) -> str:
        return f"{self._kinds[self._state.entities[entity].kind][0]} {entity}"

    def _named(self, unit: TrackedEntity) -> str:
        match = self._state.match
        at = point(unit.x + match.origin_x, unit.y + match.origin_y)
        return f"{self._name(unit.id)} at {at}"
