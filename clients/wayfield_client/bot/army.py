"""Gathers soldiers at home, defends it, and sends them out in waves."""

import math
import random

import numpy as np

from wayfield_client.bot.levels import Level
from wayfield_client.bot.roles import RANGED, Roles
from wayfield_client.bot.scouting import Scouting
from wayfield_client.bot.situation import Entity, Situation, distances, nearest
from wayfield_protocol.codes import Phase
from wayfield_protocol.entities import HIDDEN, REMEMBERED
from wayfield_protocol.fields import Point
from wayfield_protocol.orders import Attack, AttackMove, Move, Rally

RUIN_TICK = 3000  # from here on, the workers of a bot with no income fight too
LAST_STAND_TICK = 18_000  # from here on the workers fight too, so that every match ends
THREAT = 900  # an enemy this near to one of our buildings is attacking it
ENGAGE = 800  # an idle soldier this near to the objective attacks it by name
RETARGET = 300  # a goal that moves less than this needs no new order
REPEAT_TICKS = 50  # before an idle soldier is sent to the same goal again

_BUSY = (Phase.CHASING, Phase.FIGHTING)
_WALKERS = ("ground", "amphibious")


def _focus_fire(now: Situation, soldiers: list[Entity]) -> None:
    """Each archer in a fight turns on the weakest enemy that it can hit without moving."""
    archers = [s for s in soldiers if s.kind.range >= RANGED and s.phase == Phase.FIGHTING]
    enemies = now.entities(now.enemy_units) if archers else []
    enemies.sort(key=lambda enemy: (not enemy.kind.damage, enemy.hp))
    for archer in archers:
        reach = archer.kind.range + archer.kind.radius
        for enemy in enemies:
            can_hit = archer.kind.hits_air or enemy.kind.movement != "air"
            if can_hit and math.dist(archer.at, enemy.at) <= reach + enemy.kind.radius:
                if enemy.id != archer.target:
                    now.give(Attack((archer.id,), enemy.id))
                break


class Army:
    def __init__(self, roles: Roles, level: Level, dice: random.Random, post: Point | None) -> None:
        """`post` is a place that the scenario is won by taking."""
        self._roles, self._level, self._dice, self._post = roles, level, dice, post
        self._rallied: set[int] = set()
        self._scouting = Scouting()
        self._wave: set[int] = set()
        self._scout: int | None = None
        self._wave_size = dice.randint(*level.wave_sizes)
        self._last_wave_tick = 0
        self._objective = 0
        self._sent: dict[int, tuple[Point, int]] = {}  # each soldier's last goal, and when

    def think(self, now: Situation, earning: bool) -> None:
        self._set_rally_points(now)
        soldiers = list(now.soldiers)
        if last_stand := self._is_last_stand(now, earning):
            soldiers += (w for w in now.workers if w.kind.damage and not w.flags & HIDDEN)
        now.reserve(soldier.id for soldier in soldiers)
        self._sent = {each.id: self._sent[each.id] for each in soldiers if each.id in self._sent}
        if self._level.focuses_fire:
            _focus_fire(now, soldiers)
        if soldiers:
            self._command(now, soldiers, last_stand)

    def _command(self, now: Situation, soldiers: list[Entity], last_stand: bool) -> None:
        guard = [each for each in soldiers if each.id not in self._wave]
        threat = self._threat(now)
        if last_stand or (guard and not threat and self._is_time_to_go(now, guard)):
            self._launch(now, guard)
        wave = [each for each in soldiers if each.id in self._wave]
        guard = [each for each in soldiers if each.id not in self._wave]

        if wave:
            self._attack(now, wave)
        elif not (now.enemy_buildings or threat or len(now.view.start_locations()) == 2):
            self._scout = guard[0].id
            self._search(now, [guard.pop(0)])
        if threat:
            self._march(now, guard, threat.at)
        elif now.enemy_buildings or wave or self._scout is None:
            self._recall(now, guard)

    def _is_time_to_go(self, now: Situation, guard: list[Entity]) -> bool:
        """There is no need to wait if no more soldiers can come, or if the prize is a place."""
        makers = (*now.buildable, *(each.name for each in now.buildings))
        return (
            len(guard) >= self._wave_size
            or now.tick - self._last_wave_tick > self._level.wave_ticks_max
            or self._post is not None
            or not any(self._roles.recruits[name] for name in makers)
        )

    def _set_rally_points(self, now: Situation) -> None:
        for each in now.buildings:
            if self._roles.recruits[each.name] and each.finished and each.id not in self._rallied:
                self._rallied.add(each.id)
                now.give(Rally((each.id,), now.muster))

    def _is_last_stand(self, now: Situation, earning: bool) -> bool:
        """Whether there is nothing left to work for."""
        hostile = bool(now.enemy_buildings) or len(now.enemy_units) > 0
        ruined = hostile and bool(now.buildings) and not earning
        return now.tick >= LAST_STAND_TICK or (ruined and now.tick > RUIN_TICK)

    def _launch(self, now: Situation, soldiers: list[Entity]) -> None:
        self._wave.update(soldier.id for soldier in soldiers)
        self._wave_size = self._dice.randint(*self._level.wave_sizes)
        self._last_wave_tick = now.tick

    def _threat(self, now: Situation) -> Entity | None:
        """The enemy unit that is nearest to any of our buildings, if it is near."""
        if not now.buildings or not len(now.enemy_units):
            return None
        gaps = np.min([distances(now.enemy_units, each.at) for each in now.buildings], axis=0)
        closest = int(gaps.argmin())
        return now.entities(now.enemy_units[closest:][:1])[0] if gaps[closest] < THREAT else None

    def _attack(self, now: Situation, wave: list[Entity]) -> None:
        if self._post:
            away = [each for each in wave if math.dist(each.at, self._post) > RETARGET]
            self._march(now, away, self._post)
            return
        targets = now.enemy_buildings or [
            each for each in now.entities(now.enemy_units) if each.kind.movement in _WALKERS
        ]
        kept = next((each for each in targets if each.id == self._objective), None)
        objective = kept or nearest(targets, wave[0].at)
        if objective is None:
            self._search(now, wave)
            return
        self._objective = objective.id
        if not objective.flags & REMEMBERED:
            close = [
                each for each in wave if each.idle and math.dist(each.at, objective.at) < ENGAGE
            ]
            if close:
                now.give(Attack(tuple(each.id for each in close), objective.id))
                wave = [each for each in wave if each not in close]
        self._march(now, wave, objective.at)

    def _search(self, now: Situation, party: list[Entity]) -> None:
        lead = self._scouting.lead(now, party)
        first = party[0]
        if first.idle and first.id in self._sent and self._sent[first.id][0] == lead:
            self._scouting.give_up()
        elif lead:
            self._march(now, party, lead)

    def _recall(self, now: Situation, guard: list[Entity]) -> None:
        """Bring back the scout, and those whom a chase drew away."""
        strays = [
            each
            for each in guard
            if each.id == self._scout
            or (each.id in self._sent and each.idle and math.dist(each.at, now.home) > 2 * THREAT)
        ]
        self._scout = None
        for each in strays:
            self._sent.pop(each.id, None)
        if strays:
            now.give(Move(tuple(each.id for each in strays), now.muster))

    def _march(self, now: Situation, soldiers: list[Entity], goal: Point) -> None:
        """Attack-move those who are neither fighting nor already on their way."""

        def needs_order(soldier: Entity) -> bool:
            if soldier.id not in self._sent:
                return True
            old_goal, tick = self._sent[soldier.id]
            if math.dist(old_goal, goal) > RETARGET:
                return soldier.phase not in _BUSY
            return soldier.idle and now.tick - tick >= REPEAT_TICKS

        if ids := tuple(each.id for each in soldiers if needs_order(each)):
            self._sent.update(dict.fromkeys(ids, (goal, now.tick)))
            now.give(AttackMove(ids, goal))
