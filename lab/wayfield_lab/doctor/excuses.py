"""The innocent reasons for a unit to stand still or deliver nothing, each checked on the chart."""

import math
from collections.abc import Iterator

from wayfield_lab.doctor.chart import Chart, Patient
from wayfield_lab.doctor.ground import SIDE, can_reach
from wayfield_lab.doctor.motion import EXAMINATION_TICKS
from wayfield_lab.doctor.walls import Box, Walls
from wayfield_protocol.codes import OrderType, Phase, Resource, Wait
from wayfield_protocol.entities import UNFINISHED, Rows
from wayfield_protocol.limits import FINE
from wayfield_protocol.scenario import Scenario
from wayfield_sim.compiler.store import as_array

QUEUE_TICKS = 600  # the longest that a unit may stand in a queue whose head is busy
_BESIDE = 10 * SIDE  # a follower may rest this far from its leader, and more in a crowd
_CHAIN_MAX = 256
_TERRAIN_ONLY = -1


class Excuses:
    def __init__(self, chart: Chart, walls: Walls, scenario: Scenario) -> None:
        self._chart = chart
        self._walls = walls
        self._kinds = list(scenario.kinds.values())
        teams = scenario.teams
        self._friends = {
            player: sum(1 << other for other, theirs in enumerate(teams) if theirs == team)
            for player, team in enumerate(teams)
        }

    def chain(self, unit: Patient) -> tuple[list[int], list[int]]:
        """The units that block this one, each the next, and those of them that close a circle."""
        chain = [unit.id]
        while len(chain) < _CHAIN_MAX and (other := self._blocker(chain[-1])):
            if other in chain:
                return chain[1:], chain[chain.index(other) :]
            chain.append(other)
        return chain[1:], []

    def is_in_a_live_queue(self, unit: Patient) -> bool:
        """Whether someone ahead of it is getting somewhere, or has work that will end."""
        tick = self._chart.ward.tick
        if tick - unit.still_tick > QUEUE_TICKS:
            return False
        for other in (self._chart.patients[each] for each in self.chain(unit)[0]):
            busy = not other.travelling and other.order not in (OrderType.NONE, OrderType.HOLD)
            if busy or tick - min(other.moved_tick, other.still_tick) < EXAMINATION_TICKS:
                return True
        return False

    def has_nowhere_to_go(self, unit: Patient) -> bool:
        """Whether it is right to stand until the world changes, however long that takes."""
        if unit.rooted:
            return True
        if unit.wait == Wait.DEPOT:
            return not any(self._reaches(unit, *each, _TERRAIN_ONLY) for each in self._depots(unit))
        box, reach = self._destination(unit)
        if unit.order == OrderType.FOLLOW or (unit.order == OrderType.PATROL and not unit.target):
            if (distance := _distance(unit, box)) <= reach:
                return True
            if unit.order == OrderType.FOLLOW and not self._reaches(
                unit, box, max(round(distance) - reach, self._beside(unit)), _TERRAIN_ONLY
            ):
                return True  # the leader is on other ground, and this is the nearest shore
        elif not self._reaches(unit, box, reach, _TERRAIN_ONLY):
            return False  # the order should have ended
        return not self._reaches(unit, box, reach, self._friends.get(unit.owner, 0))

    def has_no_way_to_deliver(self, unit: Patient) -> bool:
        still = self._chart.ward.tick - unit.still_tick >= EXAMINATION_TICKS
        return self._is_in_a_fair_mine_queue(unit) or (still and self.has_nowhere_to_go(unit))

    def _is_in_a_fair_mine_queue(self, unit: Patient) -> bool:
        """Whether the mine is letting workers in, and none of them twice while this one waits."""
        if unit.wait == Wait.EXIT:
            return True
        if unit.phase not in (Phase.AT_MINE, Phase.IN_MINE):
            return False
        mine = self._chart.patients[unit.target]
        stay = self._kinds[mine.kind].stay_ticks if mine.seen_tick else 0
        others = as_array(self._chart.patients)[
            self._ids(self._chart.units, self._chart.ward.units)
        ]
        others = others[others["target"] == unit.target]
        working = self._chart.ward.tick - mine.entry_tick <= stay + EXAMINATION_TICKS
        if not working and not (others["wait"] == Wait.EXIT).any():
            return False
        return not (others["earlier_entry_tick"] > unit.phase_tick).any()

    @staticmethod
    def _ids(vector: object, count: int) -> list[int]:
        ids: list[int] = as_array(vector)[:count].tolist()
        return ids

    def _blocker(self, entity: int) -> int:
        """The unit that this one blames, if that is really at hand."""
        chart = self._chart
        unit = chart.patients[entity]
        other = chart.patients[unit.blocker]
        own, theirs = chart.natures[unit.kind], chart.natures[other.kind]
        reach = own.radius + theirs.radius + 3 * max(own.step, theirs.step)
        near = math.hypot(unit.x - other.x, unit.y - other.y) <= reach
        near |= unit.wait == Wait.DEPOT and other.phase == Phase.RETURNING  # its turn is next
        return int(other.id) if near and other.seen_tick == chart.ward.tick else 0

    def _reaches(self, unit: Patient, box: Box, reach: int, friends: int) -> bool:
        return can_reach(self._chart, unit.id, box, reach, friends)

    def _touching(self, unit: Patient) -> int:
        nature = self._chart.natures[unit.kind]
        return nature.radius + nature.step

    def _beside(self, unit: Patient) -> int:
        """How near a flood surely gets to a target on the unit's own ground."""
        target = self._chart.patients[unit.target]
        return self._touching(unit) + SIDE + self._chart.natures[target.kind].radius

    def _bystanders(self, unit: Patient, leader: Patient, others: Rows) -> int:
        """How much of the straight way from a follower to its leader these standing units fill."""
        natures = as_array(self._chart.natures)
        own, theirs = natures[unit.kind], natures[others["kind"]]
        east, north = leader.x - unit.x, leader.y - unit.y
        dx, dy, way = others["x"] - unit.x, others["y"] - unit.y, math.hypot(east, north) or 1
        ahead, aside = (dx * east + dy * north) / way, abs(dx * north - dy * east) / way
        on_it = (ahead > 0) & (ahead < way) & (aside < own["radius"] + theirs["radius"])
        solid = others["solid"] & ~others["travelling"] & (own["domains"] & theirs["domains"] != 0)
        return 2 * int(theirs["radius"][on_it & solid].sum())

    def _depots(self, unit: Patient) -> Iterator[tuple[Box, int]]:
        chart = self._chart
        cargo = Resource(unit.carrying).name.lower()
        accepting = [number for number, kind in enumerate(self._kinds) if cargo in kind.accepts]
        living = as_array(chart.patients)[self._ids(chart.living, chart.ward.living)]
        own = living[(living["owner"] == unit.owner) & (living["flags"] & UNFINISHED == 0)]
        for entity, kind in own[["id", "kind"]].tolist():
            if kind in accepting:
                yield self._walls.box(entity), self._touching(unit)

    def _destination(self, unit: Patient) -> tuple[Box, int]:
        """What the unit is making for, and how near to it is near enough."""
        chart, reach = self._chart, self._touching(unit) + SIDE
        target = chart.patients[unit.target]
        if target.seen_tick != chart.ward.tick or unit.phase == Phase.MOVING:
            return (unit.goal_x, unit.goal_y) * 2, reach
        reach += chart.natures[target.kind].radius
        if unit.order == OrderType.FOLLOW:
            units = as_array(chart.patients)[self._ids(chart.units, chart.ward.units)]
            crowd = as_array(chart.natures)["radius"][units["kind"][units["target"] == unit.target]]
            reach += _BESIDE + 2 * math.isqrt(int((crowd * crowd).sum()))
            reach += self._bystanders(unit, target, units[units["target"] != unit.target])
        elif unit.phase == Phase.CHASING:
            radii = chart.natures[unit.kind].radius + chart.natures[target.kind].radius
            reach = radii + max(self._kinds[unit.kind].range * FINE, SIDE)
        return self._walls.box(unit.target), reach


def _distance(unit: Patient, box: Box) -> float:
    west, south, east, north = box
    return math.hypot(max(west - unit.x, unit.x - east, 0), max(south - unit.y, unit.y - north, 0))
