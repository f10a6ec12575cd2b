"""The cases in which an alert is no fault, such as a unit that stands in a moving queue."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from wayfield_lab.blockers import follow_blockers
from wayfield_lab.doctor.flow import add_neighbours
from wayfield_lab.doctor.ground import SIDE
from wayfield_lab.doctor.motion import EXAMINATION_TICKS
from wayfield_lab.doctor.policies import CrowdRules
from wayfield_lab.doctor.reachability import can_reach
from wayfield_lab.doctor.solid import add_barrier
from wayfield_lab.doctor.state import Box, DoctorState, TrackedEntity
from wayfield_lab.doctor.walls import Walls
from wayfield_protocol.codes import OrderType, Phase, Wait
from wayfield_protocol.entities import HIDDEN, PASSING, UNFINISHED, Rows
from wayfield_protocol.limits import FINE
from wayfield_protocol.resources import names_by_code
from wayfield_protocol.scenario import Scenario
from wayfield_sim.compiler.store import as_array

QUEUE_TICKS = 600  # the longest that a unit may stand in a queue whose head is busy
_FOLLOW_REACH = 10 * SIDE  # a follower may rest this far from its leader, and more in a crowd
_ROOM_REACH = 8 * SIDE  # how far a unit must go to get out of an overlap
_WEDGE_REACH = 4 * SIDE  # a friend that cannot get this far from where it stands is wedged
_BLOCKER_STEPS = 3  # a unit farther off than this blocks nobody


class Goal(NamedTuple):
    """A unit is there when its centre is within `reach` of the box."""

    box: Box
    reach: int


class Exemptions:
    def __init__(
        self, state: DoctorState, walls: Walls, scenario: Scenario, crowd: CrowdRules
    ) -> None:
        self._state = state
        self._walls = walls
        self._crowd = crowd
        self._kinds = list(scenario.kinds.values())
        self._resources = names_by_code(scenario.resources)

    def chain(self, unit: TrackedEntity) -> tuple[list[int], list[int]]:
        """The units that block this one, each the next, and those of them that form a cycle."""
        return follow_blockers(unit.id, self._blocker)

    def is_in_a_moving_queue(self, unit: TrackedEntity) -> bool:
        """Whether someone ahead of it is getting somewhere, or has work that will end."""
        state, tick = self._state, self._state.match.tick
        if tick - unit.still_tick > QUEUE_TICKS:
            return False
        for other in (state.entities[each] for each in self.chain(unit)[0]):
            if tick - min(other.moved_tick, other.still_tick, other.rest_tick) < EXAMINATION_TICKS:
                return True
            busy = not other.travelling and other.order not in (OrderType.NONE, OrderType.HOLD)
            if busy and self._crowd.is_in_the_way(state, unit.id, other.id, *self._goal(unit, 0)):
                return True
        return False

    def has_nowhere_to_go(self, unit: TrackedEntity) -> bool:
        """Whether it is right to stand until the world changes, however long that takes."""
        if unit.rooted or (self._state.kinds[unit.kind].rooted and not unit.window_given):
            return True
        if unit.wait == Wait.DEPOT:
            return not any(self._has_route(unit, each) for each in self._depots(unit))
        goal = self._goal(unit, SIDE)
        if unit.order == OrderType.FOLLOW:
            return self._cannot_follow_closer(unit, goal)
        patrolling = unit.order == OrderType.PATROL and not unit.target
        if patrolling and not unit.left_patrol_end and _distance(unit, goal.box) <= goal.reach:
            return True  # both ends of the patrol are here
        for each in dict.fromkeys((self._goal(unit, self._crowd.last_gap), goal)):
            if self._has_route(unit, each):
                return self._is_barred(unit, each)
        return False  # the order should have ended

    def is_way_contested(self, unit: TrackedEntity) -> bool:
        """Whether it would be barred if no enemy moved again. This excuses nothing."""
        goal = self._goal(unit, SIDE)
        if not self._has_route(unit, goal):
            return False
        self._crowd.add_barriers(self._state, unit.id, *goal)
        self._add_enemies(unit)
        return not can_reach(self._state, unit.id, *goal, False)

    def has_no_way_to_deliver(self, unit: TrackedEntity) -> bool:
        still = self._state.match.tick - unit.still_tick >= EXAMINATION_TICKS
        return self._is_in_a_fair_mine_queue(unit) or (still and self.has_nowhere_to_go(unit))

    def has_room_to_part(self, unit: TrackedEntity, past_enemies: bool = True) -> bool:
        """Whether it could walk to a place nearby where it would overlap nobody.

        With `past_enemies`, one that is not at rest is no barrier.
        """
        add_neighbours(self._state, unit.id)
        if not past_enemies:
            self._add_enemies(unit)
        return can_reach(self._state, unit.id, (unit.x, unit.y) * 2, _ROOM_REACH, True)

    def is_in_its_tree(self, unit: TrackedEntity) -> bool:
        """Whether it is a wisp at work, and near enough to a tree to drift in or out."""
        kind = self._kinds[unit.kind]
        at_work = unit.flag_bits & PASSING or unit.order == OrderType.HARVEST
        if not (at_work and kind.lives_in_tree):
            return False
        living = self._living()[["id", "kind"]].tolist()
        boxes = (self._walls.box(entity) for entity, sort in living if self._kinds[sort].is_tree)
        return any(_distance(unit, _middle(box)) <= kind.tree_reach * FINE for box in boxes)

    def _cannot_follow_closer(self, unit: TrackedEntity, goal: Goal) -> bool:
        """With no route to its leader, a follower must come as near to the closest shore."""
        excess = round(_distance(unit, goal.box)) - goal.reach
        nearer = Goal(goal.box, max(excess, self._beside(unit)))
        if excess <= 0 or not self._has_route(unit, nearer):
            return True
        return self._is_barred(unit, goal if self._has_route(unit, goal) else nearer)

    def _is_in_a_fair_mine_queue(self, unit: TrackedEntity) -> bool:
        """Whether the mine is letting workers in, and none of them twice while this one waits."""
        inside = unit.flag_bits & HIDDEN
        if inside and unit.wait == Wait.EXIT:
            return True
        if unit.phase not in (Phase.AT_MINE, Phase.IN_MINE):
            return False
        if not inside and _distance(unit, self._walls.box(unit.target)) > self._beside(unit):
            return False
        mine = self._state.entities[unit.target]
        stay = self._kinds[mine.kind].stay_ticks if mine.seen_tick else 0
        others = self._units()
        others = others[others["target"] == unit.target]
        working = self._state.match.tick - mine.entry_tick <= stay + EXAMINATION_TICKS
        shut_in = (others["wait"] == Wait.EXIT) & (others["flag_bits"] & HIDDEN != 0)
        if not working and not shut_in.any():
            return False
        return not (others["earlier_entry_tick"] > unit.phase_tick).any()

    def _add_enemies(self, unit: TrackedEntity) -> None:
        others = self._units()
        for enemy in others["id"][others["team"] != unit.team].tolist():
            add_barrier(self._state, unit.id, enemy)

    def _units(self) -> Rows:
        return self._rows(self._state.units, self._state.match.units)

    def _living(self) -> Rows:
        return self._rows(self._state.living, self._state.match.living)

    def _rows(self, ids: object, count: int) -> Rows:
        rows: Rows = as_array(self._state.entities)[as_array(ids)[:count]]
        return rows

    def _blocker(self, entity: int) -> int:
        """The blocker that this unit reports, if it is near enough to be one."""
        state = self._state
        unit = state.entities[entity]
        other = state.entities[unit.blocker]
        if other.seen_tick != state.match.tick:
            return 0
        own, theirs = state.kinds[unit.kind], state.kinds[other.kind]
        reach = own.radius + theirs.radius + _BLOCKER_STEPS * max(own.step, theirs.step)
        near = math.hypot(unit.x - other.x, unit.y - other.y) <= reach
        turn_is_next = (
            state.match.worker_collision
            and (unit.wait, other.phase) == (Wait.DEPOT, Phase.RETURNING)
            and unit.owner == other.owner
        )
        collides = other.solid and own.domains & theirs.domains
        return int(other.id) if turn_is_next or (near and collides) else 0

    def _has_route(self, unit: TrackedEntity, goal: Goal) -> bool:
        """Over the terrain, with no regard to units."""
        return can_reach(self._state, unit.id, *goal, False)

    def _is_barred(self, unit: TrackedEntity, goal: Goal) -> bool:
        wedged = self._wedged_friends(unit, goal)
        self._crowd.add_barriers(self._state, unit.id, *goal)
        for friend in wedged:
            add_barrier(self._state, unit.id, friend)
        return not can_reach(self._state, unit.id, *goal, False)

    def _wedged_friends(self, unit: TrackedEntity, goal: Goal) -> list[int]:
        """Idle units at the head of its queue that cannot make way. Only a walk waits for them."""
        if not self._crowd.friends_can_wedge or unit.phase != Phase.MOVING:
            return []
        head = next((each for each in reversed(self.chain(unit)[0]) if self._walks(each)), unit.id)
        walker, others = self._state.entities[head], self._units()
        gaps = abs(others["x"] - walker.x), abs(others["y"] - walker.y)
        near = (gaps[0] <= 2 * _WEDGE_REACH) & (gaps[1] <= 2 * _WEDGE_REACH)
        idle = others[near & (others["order"] == OrderType.NONE) & (others["team"] == unit.team)]
        return [each for each in idle["id"].tolist() if self._is_wedged(each, int(head), goal)]

    def _walks(self, entity: int) -> bool:
        return bool(self._state.entities[entity].travelling)

    def _is_wedged(self, entity: int, walker: int, goal: Goal) -> bool:
        """Whether terrain, the walker and units that need not move hem it in on all sides."""
        state, friend = self._state, self._state.entities[entity]
        x, y, far = friend.x, friend.y, 2 * _WEDGE_REACH
        for east, north in ((1, 0), (0, 1), (-1, 0), (0, -1)):
            middle_x, middle_y = x + east * _WEDGE_REACH, y + north * _WEDGE_REACH
            wide, high = far * abs(north), far * abs(east)
            self._crowd.add_barriers(state, entity, *goal)
            add_barrier(state, entity, walker)
            side = (middle_x - wide, middle_y - high, middle_x + wide, middle_y + high)
            if can_reach(state, entity, side, SIDE, False):
                return False
        return True

    def _touching(self, unit: TrackedEntity) -> int:
        return unit.radius + self._state.kinds[unit.kind].step

    def _beside(self, unit: TrackedEntity) -> int:
        """How near a flood surely gets to a target on the unit's own ground."""
        return self._touching(unit) + SIDE + self._state.entities[unit.target].radius

    def _depots(self, unit: TrackedEntity) -> Iterator[Goal]:
        cargo = self._resources[unit.carrying]
        accepting = [number for number, kind in enumerate(self._kinds) if cargo in kind.accepts]
        living = self._living()
        own = living[(living["owner"] == unit.owner) & (living["flag_bits"] & UNFINISHED == 0)]
        for entity, kind in own[["id", "kind"]].tolist():
            if kind in accepting:
                yield Goal(self._walls.box(entity), self._touching(unit))

    def _goal(self, unit: TrackedEntity, last_gap: int) -> Goal:
        """What the unit is making for. It may stop `last_gap` short of touching its work."""
        target, kind = self._state.entities[unit.target], self._kinds[unit.kind]
        if target.seen_tick != self._state.match.tick or unit.phase == Phase.MOVING:
            return Goal((unit.goal_x, unit.goal_y) * 2, self._touching(unit) + SIDE)
        box = self._walls.box(unit.target)
        if unit.order == OrderType.FOLLOW:
            return Goal(box, self._following_distance(unit, target))
        if unit.phase == Phase.CHASING:
            return Goal(box, unit.radius + target.radius + max(kind.range * FINE, last_gap, FINE))
        if unit.phase == Phase.TO_TREE and not last_gap:
            return Goal(_middle(box), kind.tree_reach * FINE)
        return Goal(box, self._touching(unit) + target.radius + last_gap)

    def _following_distance(self, unit: TrackedEntity, leader: TrackedEntity) -> int:
        """How far off a follower may rest, given the units that are between it and its leader."""
        others, domains = self._units(), as_array(self._state.kinds)["domains"]
        others = others[others["solid"] & (domains[others["kind"]] & domains[unit.kind] != 0)]
        following = others["target"] == leader.id
        dx, dy = others["x"] - leader.x, others["y"] - leader.y
        way = math.hypot(unit.x - leader.x, unit.y - leader.y) + 2 * unit.radius
        crowd = others["radius"][following & (dx * dx + dy * dy <= way * way)]
        reach = self._beside(unit) + _FOLLOW_REACH + 2 * math.isqrt(int((crowd * crowd).sum()))
        goal = Goal((leader.x, leader.y) * 2, reach)
        return reach + sum(
            2 * radius
            for other, radius in _on_the_line(unit, leader, others[~following])
            if self._crowd.is_in_the_way(self._state, unit.id, other, *goal)
        )


def _on_the_line(unit: TrackedEntity, leader: TrackedEntity, others: Rows) -> list[tuple[int, int]]:
    """The id and radius of each of these that stands on a follower's straight way."""
    east, north = leader.x - unit.x, leader.y - unit.y
    dx, dy, way = others["x"] - unit.x, others["y"] - unit.y, math.hypot(east, north) or 1
    ahead, aside = (dx * east + dy * north) / way, abs(dx * north - dy * east) / way
    on_it = (ahead > 0) & (ahead < way) & (aside < unit.radius + others["radius"])
    found: list[tuple[int, int]] = others[on_it & ~others["travelling"]][["id", "radius"]].tolist()
    return found


def _middle(box: Box) -> Box:
    west, south, east, north = box
    return ((west + east) // 2, (south + north) // 2) * 2


def _distance(unit: TrackedEntity, box: Box) -> float:
    west, south, east, north = box
    return math.hypot(max(west - unit.x, unit.x - east, 0), max(south - unit.y, unit.y - north, 0))
