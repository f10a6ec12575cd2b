"""Judging long legs: a walk or a harvest trip that is far longer than the best available."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from wayfield_lab.doctor.legs import WASTE_MIN
from wayfield_lab.doctor.state import DoctorState, TrackedEntity
from wayfield_lab.doctor.walls import Walls
from wayfield_lab.on_foot import WINDING, Area, Distances, Footways, gap_to
from wayfield_protocol.codes import OrderType, Phase
from wayfield_protocol.entities import UNFINISHED
from wayfield_protocol.events import Event
from wayfield_protocol.fields import Point
from wayfield_protocol.limits import FINE
from wayfield_protocol.scenario import Scenario
from wayfield_sim.compiler.store import as_array

_WASTE_FACTOR = 2
_BUSY_MINE_TICKS = 100  # a mine that let a worker in this lately has a crew of its own
_FLOODS_KEPT = 4  # for each kind of unit
_ARRIVALS: dict[int, tuple[int, ...]] = {
    Phase.TO_TREE: (Phase.CHOPPING,),
    Phase.TO_MINE: (Phase.AT_MINE, Phase.IN_MINE),
}


class Detour(NamedTuple):
    cause: str
    what: str  # to follow the unit's name
    excused: bool = False


class _Way(NamedTuple):
    length: float
    fixture: int
    end: Point


def _is_far_longer(length: float, best: float) -> bool:
    return length >= _WASTE_FACTOR * best + WASTE_MIN / FINE


class Detours:
    """Lengths are in world units. Straight lines clear most legs, so few need a flood."""

    def __init__(self, state: DoctorState, walls: Walls, scenario: Scenario) -> None:
        self._state = state
        self._walls = walls
        self._ground = scenario.ground
        self._names, self._kinds = list(scenario.kinds), list(scenario.kinds.values())
        self._floods: dict[int, deque[Distances]] = defaultdict(lambda: deque(maxlen=_FLOODS_KEPT))
        self._judged: set[tuple[int, int, int, int]] = set()
        self._reported: set[tuple[int, int, str]] = set()  # unit, its order's tick, and cause
        self._finished: dict[int, int] = {}  # by building
        self._depot_lost: dict[int | None, int] = {}  # by player

    def note_event(self, event: Event) -> None:
        """Call before the tick's rows are read."""
        state = self._state
        if event.type == "build_done":
            self._finished[event.entity] = state.match.tick + 1
        elif event.type == "died" and self._kinds[state.entities[event.entity].kind].accepts:
            self._depot_lost[event.player] = state.match.tick + 1

    def judge(self, unit: TrackedEntity) -> Detour | None:
        """The leg that has just ended. One order has at most one detour of each cause."""
        detour = self._judge_trip(unit) or self._judge_walk(unit)
        if detour is None or (key := (unit.id, unit.order_tick, detour.cause)) in self._reported:
            return None
        self._reported.add(key)
        return detour

    def _judge_walk(self, unit: TrackedEntity) -> Detour | None:
        start, end, walked = _leg(unit)
        if unit.leg_diverted or not _is_far_longer(walked, math.dist(start, end)):
            return None
        # A walk is no shorter than the difference of its ends' distances from anywhere, so one
        # flood clears a whole group.
        for flood in self._floods[unit.kind]:
            least = abs(flood.to_point(start) - flood.to_point(end))
            if math.isfinite(least) and not _is_far_longer(walked, least):
                return None
        flood = self._footways(unit, end).distances_from(end)
        self._floods[unit.kind].appendleft(flood)
        if not _is_far_longer(walked, best := flood.to_point(start)):
            return None
        what = f"walked {walked:,.0f} to get here, where the shortest way is {best:,.0f}"
        if self._walls.has_grown_since(unit.leg_tick, unit.leg_x, unit.leg_y, unit.walked):
            return Detour("new_building", f"{what}, but a building went up meanwhile", True)
        if unit.leg_blocked:
            return Detour("round_units", f"{what}, but units stood in its way", True)
        return Detour("long_route", what)

    def _judge_trip(self, unit: TrackedEntity) -> Detour | None:
        start, end, walked = _leg(unit)
        hauled = unit.leg_phase == Phase.RETURNING and unit.source and not unit.amount
        arrived = unit.phase in _ARRIVALS.get(unit.leg_phase, ())
        if unit.order != OrderType.HARVEST or not (hauled or arrived):
            return None
        source, spot = (unit.source, start) if hauled else (unit.target, end)
        depots = list(self._depots(unit, source))
        straight = min((gap_to(spot, self._area(each)) for each in depots), default=math.inf)
        key = unit.id, unit.order_tick, source, unit.leg_phase
        if walked < WINDING * straight or key in self._judged or self._lives_in_tree(unit):
            return None
        self._judged.add(key)
        ways = self._footways(unit, spot)
        home = self._nearest(unit, ways.distances_from(spot), spot, depots, math.inf)
        if home is None:
            return None
        if hauled and unit.leg_target != home.fixture and _is_far_longer(walked, home.length):
            what = f"carried its load {walked:,.0f} to {self._name(unit.leg_target)}"
            nearer = f"{self._name(home.fixture)} was {home.length:,.0f} away on foot"
            return Detour("nearer_depot", f"{what}, though {nearer}")
        if min(home.length, walked) < WINDING * straight:
            return None
        return self._judge_source(unit, source, home, ways, straight)

    def _judge_source(
        self, unit: TrackedEntity, source: int, home: _Way, ways: Footways, straight: float
    ) -> Detour | None:
        """A source that is farther from its depot than it looks, against others and the last."""
        what = (
            f"works {self._name(source)}, which is {straight:,.0f} from "
            f"{self._name(home.fixture)} but {home.length:,.0f} on foot"
        )
        length = min(home.length, unit.walked / FINE)
        flood = ways.distances_from(home.end)
        best = self._nearest(unit, flood, home.end, self._sources(source), length / _WASTE_FACTOR)
        if best and _is_far_longer(length, best.length):
            nearer = f"{self._name(best.fixture)} is {best.length:,.0f} on foot"
            return Detour("nearer_source", f"{what}, while {nearer}")
        if unit.haul_tick <= unit.order_tick or not _is_far_longer(length, unit.haul / FINE):
            return None
        what += f", and it carried its last load {unit.haul / FINE:,.0f}"
        if self._depot_lost.get(unit.owner, 0) >= unit.haul_tick:
            return Detour("depot_lost", f"{what}, but a depot has been lost since", True)
        return Detour("longer_trips", what)

    def _nearest(
        self, unit: TrackedEntity, flood: Distances, start: Point, fixtures: list[int], most: float
    ) -> _Way | None:
        """The fixture that is nearest on foot to where the flood began, if under `most`."""
        best = None
        for straight, each in sorted((gap_to(start, self._area(each)), each) for each in fixtures):
            if straight - unit.radius / FINE > most:
                break
            length, end = flood.to_side(self._area(each), unit.radius / FINE)
            if length < most:
                best, most = _Way(length, each, end), length
        return best

    def _depots(self, unit: TrackedEntity, source: int) -> Iterator[int]:
        """Those that would have taken its load when the leg began."""
        entities = self._state.entities
        resource = self._kinds[entities[source].kind].resource
        for each in self._walls.of_kinds(resource in kind.accepts for kind in self._kinds):
            depot = entities[each]
            since = max(depot.placed_tick, self._finished.get(each, 0))
            finished = not depot.flag_bits & UNFINISHED and since <= unit.leg_tick
            if depot.owner == unit.owner and finished:
                yield each

    def _sources(self, source: int) -> list[int]:
        """The others of its resource, but for mines that are being worked."""
        state = self._state
        resource = self._kinds[state.entities[source].kind].resource
        others = self._walls.of_kinds(kind.resource == resource for kind in self._kinds)
        entered = as_array(state.entities)["entry_tick"]
        busy_since = max(state.match.tick - _BUSY_MINE_TICKS, 1)
        return [each for each in others if each != source and entered[each] < busy_since]

    def _footways(self, unit: TrackedEntity, centre: Point) -> Footways:
        """With all that has been a wall during the leg, since a route is not planned again."""
        cells, kind = self._walls.cells_since(unit.leg_tick), self._kinds[unit.kind]
        return Footways(self._ground, cells, kind, centre, unit.walked / FINE)

    def _lives_in_tree(self, unit: TrackedEntity) -> bool:
        return self._kinds[unit.kind].lives_in_tree

    def _area(self, fixture: int) -> Area:
        west, south, east, north = self._walls.box(fixture)
        return west / FINE, south / FINE, east / FINE, north / FINE

    def _name(self, entity: int) -> str:
        return f"{self._names[self._state.entities[entity].kind]} {entity}"


def _leg(unit: TrackedEntity) -> tuple[Point, Point, float]:
    """Its start, its end and its length."""
    start, end = (unit.leg_x / FINE, unit.leg_y / FINE), (unit.last_x / FINE, unit.last_y / FINE)
    return start, end, unit.walked / FINE
