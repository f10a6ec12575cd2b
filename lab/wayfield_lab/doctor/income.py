"""Watching for a sudden fall in a player's income of one resource."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from wayfield_lab.doctor.state import IDS, DoctorState
from wayfield_lab.words import counted
from wayfield_protocol.codes import OrderType
from wayfield_protocol.events import Event
from wayfield_protocol.scenario import Scenario

WINDOW_TICKS = 600

_AUDIT_TICKS = 50
_FALL = 3  # to this part of what it was
_LOADS_MIN = 3  # in one window, to make a rhythm
_FAULTS = ("slower_trips", "orders_failed")
_REPORTED = "reported"
_BARRED = ("movement_blocked", "route_unreachable", "route_goal_out_of_range")
_BECAUSE = {
    "workers_lost": "lost",
    "new_orders": "given other orders",
    "ran_out": "left with nothing to harvest",
    "depot_lost": "left without a depot",
    "enemies": "held up by enemies",
    "slower_trips": "still under the same harvest order",
    "orders_failed": "idle since the way was barred",
}


class Fall(NamedTuple):
    cause: str
    worker: int  # the one that lost the most
    detail: str
    excused: bool


class _Load(NamedTuple):
    tick: int
    worker: int
    amount: int


class Income:
    def __init__(self, state: DoctorState, scenario: Scenario) -> None:
        self._state = state
        self._is_depot = [bool(kind.accepts) for kind in scenario.kinds.values()]
        self._loads: dict[tuple[int, str], deque[_Load]] = defaultdict(deque)
        self._depot_lost: dict[int | None, int] = {}  # by player
        # By worker, the last tick of each.
        self._reported: dict[int, int] = {}
        self._failed: dict[int, int] = {}
        self._met_enemy: dict[int, int] = {}

    def note_event(self, event: Event) -> None:
        tick = self._state.match.tick + 1
        if event.type == "deposited" and event.player is not None and event.amount > 0:
            load = _Load(tick, event.entity, event.amount)
            self._loads[event.player, event.reason or ""].append(load)
        elif event.type == "died" and self._is_depot[self._state.entities[event.entity].kind]:
            self._depot_lost[event.player] = tick
        elif event.type == "order_failed" and event.reason in _BARRED:
            self._failed[event.entity] = tick
        elif event.type == "blocked" and 0 < event.target < IDS:
            entities = self._state.entities
            if entities[event.target].team != entities[event.entity].team:
                self._met_enemy[event.entity] = tick

    def note_finding(self, worker: int) -> None:
        """A fall that follows from another finding is not a second one."""
        self._reported[worker] = self._state.match.tick

    def audit(self) -> Iterator[Fall]:
        tick = self._state.match.tick
        if tick % _AUDIT_TICKS:
            return
        for (player, resource), loads in self._loads.items():
            while loads and loads[0].tick <= tick - 2 * WINDOW_TICKS:
                loads.popleft()
            earlier = [each for each in loads if each.tick <= tick - WINDOW_TICKS]
            later = list(loads)[len(earlier) :]
            before, now = _totals(earlier).total(), _totals(later).total()
            if _FALL * now > before:
                continue
            losses = _losses(earlier, later, tick)
            if 2 * losses.total() <= before:
                continue
            loads.clear()  # so that one fall is reported once
            cause, workers = self._main_cause(player, losses, earlier)
            if cause != _REPORTED:
                detail = (
                    f"player {player}'s {resource} fell from {before:,} to {now:,} in "
                    f"{WINDOW_TICKS} ticks, with {counted(len(workers), 'worker')} "
                    f"{_BECAUSE[cause]}"
                )
                yield Fall(cause, workers.most_common(1)[0][0], detail, cause not in _FAULTS)

    def _main_cause(
        self, player: int, losses: Counter[int], earlier: list[_Load]
    ) -> tuple[str, Counter[int]]:
        """And its workers' losses. Those with no excuse count only if they lost the most part."""
        first_loads = {each.worker: each.tick for each in reversed(earlier)}
        by_cause: dict[str, Counter[int]] = defaultdict(Counter)
        for worker, loss in losses.items():
            by_cause[self._cause(player, worker, first_loads[worker])][worker] = loss
        at_fault = 2 * sum(by_cause[each].total() for each in _FAULTS) > losses.total()
        fitting = (each for each in by_cause.items() if (each[0] in _FAULTS) == at_fault)
        return max(fitting, key=lambda each: each[1].total())

    def _cause(self, player: int, worker: int, since: int) -> str:
        state = self._state
        unit = state.entities[worker]
        if unit.seen_tick != state.match.tick or unit.owner != player:
            return "workers_lost"
        if self._reported.get(worker, since) > since:
            return _REPORTED
        if unit.order_tick > since or unit.order not in (OrderType.NONE, OrderType.HARVEST):
            return "new_orders"
        if unit.order == OrderType.NONE and self._failed.get(worker, since) <= since:
            return "ran_out"
        if self._depot_lost.get(player, since) > since:
            return "depot_lost"
        blocker = state.entities[unit.blocker]
        if (unit.blocker and blocker.team != unit.team) or self._met_enemy.get(worker, 0) > since:
            return "enemies"
        return "slower_trips" if unit.order else "orders_failed"


def _losses(earlier: list[_Load], later: list[_Load], tick: int) -> Counter[int]:
    """Of each worker that had a rhythm, and whose trips now surely take twice as long or more."""
    times: dict[int, list[int]] = defaultdict(list)
    for each in earlier:
        times[each.worker].append(each.tick)
    trips, losses = Counter(each.worker for each in later), _totals(earlier) - _totals(later)
    for worker, ticks in times.items():
        usual = (ticks[-1] - ticks[0]) / max(len(ticks) - 1, 1)
        if len(ticks) < _LOADS_MIN or (tick - ticks[-1]) / (trips[worker] + 1) < 2 * usual:
            del losses[worker]
    return losses


def _totals(loads: list[_Load]) -> Counter[int]:
    """By worker."""
    totals: Counter[int] = Counter()
    for each in loads:
        totals[each.worker] += each.amount
    return totals
