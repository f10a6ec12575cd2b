"""Finding a fighter that dies to an attacker whom it could have answered, and did not."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wayfield_lab.doctor.policies import CrowdRules
from wayfield_lab.doctor.reachability import can_reach
from wayfield_lab.doctor.state import IDS, DoctorState, TrackedEntity
from wayfield_lab.doctor.walls import Walls
from wayfield_protocol.codes import OrderType, Phase
from wayfield_protocol.entities import PASSIVE, UNFINISHED
from wayfield_protocol.events import Event
from wayfield_protocol.limits import FINE
from wayfield_protocol.orders import Attack, UnitOrder
from wayfield_protocol.scenario import Scenario

ANSWER_TICKS = 30  # a fighter has this long to turn on its attacker

_SIGHT_MARGIN = 192  # sight is in tiles, so its edge is uncertain
_FREE_TO_CHOOSE = (
    OrderType.NONE,
    OrderType.ATTACK,
    OrderType.ATTACK_MOVE,
    OrderType.PATROL,
    OrderType.HOLD,
)


class Undefended(NamedTuple):
    victim: int
    killer: int
    ticks: int  # since the first blow that it ignored


class Blow(NamedTuple):
    tick: int
    victim: int


class Fights:
    def __init__(
        self, state: DoctorState, walls: Walls, scenario: Scenario, crowd: CrowdRules
    ) -> None:
        self._state = state
        self._walls = walls
        self._crowd = crowd
        self._kinds = list(scenario.kinds.values())
        self._damage_table = scenario.damage_table
        self._ordered_on: dict[int, set[int]] = defaultdict(set)  # each unit's explicit targets
        self._last_blow: dict[int, Blow] = {}  # by attacker
        self._ignored_since: dict[int, dict[int, int]] = defaultdict(dict)  # [victim][attacker]
        self._out: set[int | None] = set()

    def note_order(self, order: UnitOrder) -> None:
        if isinstance(order, Attack):
            for unit in order.units:
                self._ordered_on[unit].add(order.target)

    def audit(self, events: Sequence[Event]) -> Iterator[Undefended]:
        """Call once the tick's rows have been read."""
        for event in events:
            if event.type == "defeated":
                self._out.add(event.player)
            elif not (0 < event.entity < IDS and 0 <= event.target < IDS):
                continue
            elif event.type == "damaged":
                self._note_blow(event)
            elif event.type == "died":
                yield from self._judge_death(event)

    def _note_blow(self, event: Event) -> None:
        victim, attacker = self._state.entities[event.entity], self._state.entities[event.target]
        self._last_blow[event.target] = Blow(event.tick, event.entity)
        if self._should_answer(victim, attacker) and not self._is_occupied(victim, event.tick):
            self._ignored_since[event.entity].setdefault(event.target, event.tick)
        else:
            self._ignored_since[event.entity].pop(event.target, None)
        if self._is_armed(event.entity):
            self._ignored_since.pop(event.target, None)

    def _judge_death(self, event: Event) -> Iterator[Undefended]:
        ticks = event.tick - self._ignored_since.pop(event.entity, {}).get(event.target, event.tick)
        victim, killer = self._state.entities[event.entity], self._state.entities[event.target]
        if ticks >= ANSWER_TICKS and self._could_strike(victim, killer):
            yield Undefended(event.entity, event.target, ticks)
        self._ordered_on.pop(event.entity, None)
        self._last_blow.pop(event.entity, None)

    def _is_armed(self, entity: int) -> bool:
        return entity > 0 and self._kinds[self._state.entities[entity].kind].damage > 0

    def _should_answer(self, victim: TrackedEntity, attacker: TrackedEntity) -> bool:
        """Whether it is a fighter that sees an enemy of a sort that it can hit."""
        ours, theirs = self._kinds[victim.kind], self._kinds[attacker.kind]
        if not (ours.damage and ours.acquire and victim.seen_tick and attacker.seen_tick):
            return False
        if ours.trains or victim.flag_bits & (PASSIVE | UNFINISHED) or victim.owner in self._out:
            return False
        immune = self._damage_table.get(ours.damage_type, {}).get(theirs.armour_type) == 0
        if immune or victim.buffs or attacker.seen_tick < self._state.match.tick - 1:
            return False  # a buff may have taken its sight or range; a shot may outlive its shooter
        distance = math.hypot(attacker.x - victim.x, attacker.y - victim.y)
        bodies = victim.radius + attacker.radius
        if ours.min_range and distance < (ours.min_range + _SIGHT_MARGIN) * FINE + bodies:
            return False
        seen = distance <= (ours.sight - _SIGHT_MARGIN) * FINE
        return seen and attacker.team != victim.team and (ours.hits_air or theirs.movement != "air")

    def _is_occupied(self, unit: TrackedEntity, tick: int) -> bool:
        """Whether it has an order that forbids an answer, is fighting someone armed, or leaves."""
        last = self._last_blow.get(unit.id)
        recent = last and tick - last.tick <= self._kinds[unit.kind].cooldown
        target = unit.target or (last.victim if last and recent else 0)
        if unit.order not in _FREE_TO_CHOOSE or self._is_armed(target):
            return True
        if unit.order == OrderType.ATTACK and unit.phase == Phase.MOVING:
            return True
        attacks = unit.order == OrderType.ATTACK or not self._kinds[unit.kind].movement
        unknown = target != 0 and self._state.match.joined_late
        return attacks and (unknown or target in self._ordered_on.get(unit.id, ()))

    def _could_strike(self, unit: TrackedEntity, foe: TrackedEntity) -> bool:
        """Whether the foe is in its range, or it is free to walk there and nothing bars the way."""
        kind, box = self._kinds[unit.kind], self._walls.box(foe.id)
        reach = unit.radius + foe.radius + kind.range * FINE
        west, south, east, north = box
        gaps = max(west - unit.x, unit.x - east, 0), max(south - unit.y, unit.y - north, 0)
        if math.hypot(*gaps) <= reach:
            return True
        rooted = unit.rooted or self._state.kinds[unit.kind].rooted
        if not kind.movement or rooted or unit.order == OrderType.HOLD:
            return False
        self._crowd.add_barriers(self._state, unit.id, box, reach)
        return can_reach(self._state, unit.id, box, reach, False)
