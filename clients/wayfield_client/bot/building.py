"""Decides what to build and where, and sees each building through."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from wayfield_client.bot.harvesting import Harvesters
from wayfield_client.bot.levels import Level
from wayfield_client.bot.roles import Roles, worth
from wayfield_client.bot.situation import MINE_NEAR, Entity, Situation, distances, nearest
from wayfield_protocol.codes import OrderType
from wayfield_protocol.entities import HIDDEN
from wayfield_protocol.fields import Point
from wayfield_protocol.kinds import Kind
from wayfield_protocol.limits import CELL
from wayfield_protocol.orders import Build, Repair

SPARE_MONEY = 600  # with this much of the main resource unspent, more barracks are built
SPARE_FOOD = 5
FOOD_CAP_MAX = 100
UNITS_FOR_MORE_BARRACKS = 8
SOLDIERS_FOR_MORE_BASES = 5
SITE_REACH = 1500
STREET = 4 * CELL  # kept clear round a new building, so that it never closes a way
MINE_LOW = 1500  # with less than this left in a mine, it is time to find another
MINE_LANE = 200  # kept clear on either side of the way from a hall to its mine
RETRY_TICKS = 200  # after finding no site

_AT_WORK = (OrderType.BUILD, OrderType.REPAIR)


class Plan(NamedTuple):
    """A building that a worker is on the way to found."""

    worker: int
    name: str
    at: Point


class Builder:
    def __init__(self, roles: Roles, level: Level, harvesters: Harvesters) -> None:
        self._roles, self._level, self._harvesters = roles, level, harvesters
        self._plan: Plan | None = None
        self._bad_sites: list[Point] = []
        self._retry_at: dict[str, int] = {}

    def think(self, now: Situation) -> None:
        self._follow_plan(now)
        self._resume_work(now)
        if self._plan:
            now.spend(self._roles.kinds[self._plan.name].price)
            return
        for wish, near in self._wanted_buildings(now) if now.buildable else ():
            name = wish and self._first_step(now, wish)
            ready = name and now.tick >= self._retry_at.get(name, 0)
            if name and ready and self._begin(now, name, near if name == wish else now.home):
                break

    def _follow_plan(self, now: Situation) -> None:
        if (plan := self._plan) is None:
            return
        if any(math.dist(each.at, plan.at) < 2 * CELL for each in now.buildings):
            self._plan = None
        elif not any(w.id == plan.worker and w.order == OrderType.BUILD for w in now.workers):
            self._bad_sites = [*self._bad_sites[-15:], plan.at]
            self._plan = None

    def _resume_work(self, now: Situation) -> None:
        """Send someone to a building whose builder is dead or was called away."""
        tended = {worker.target for worker in now.workers if worker.order in _AT_WORK}
        for building in now.buildings:
            abandoned = not building.finished and building.id not in tended
            if abandoned and (worker := self._spare_worker(now, building.name, building.at)):
                now.give(Repair((worker.id,), building.id))

    def _cheapest(self, now: Situation, test: Callable[[Kind], object]) -> str | None:
        return self._roles.cheapest(name for name in now.buildable if test(self._roles.kinds[name]))

    def _wanted_buildings(self, now: Situation) -> Iterator[tuple[str | None, Point]]:
        """What is needed, the most pressing first."""
        roles, level = self._roles, self._level
        if mine := self._mine_to_take(now):
            yield self._cheapest(now, lambda kind: roles.main_resource in kind.accepts), mine.at
        for resource in roles.resources:
            if not now.depots(resource):
                depots = (name for name in now.buildable if resource in roles.kinds[name].accepts)
                yield roles.cheapest(depots), now.home
        barracks = [each for each in now.buildings if roles.recruits[each.name]]
        coming = sum(each.kind.feeds for each in now.buildings if not each.finished)
        hungry = now.food + coming < SPARE_FOOD + len(barracks) and now.view.resources.food_used
        if hungry and now.food_cap + coming < FOOD_CAP_MAX:
            yield self._cheapest(now, lambda kind: kind.feeds), now.home
        if barracks and sum(each.kind.damage > 0 for each in now.buildings) < level.towers:
            yield self._cheapest(now, lambda kind: kind.damage), now.muster
        if len(barracks) < self._barracks_wanted(now):
            yield roles.cheapest(name for name in now.buildable if roles.recruits[name]), now.home
        for name in self._recruits_to_unlock(now, barracks):
            yield name, now.home

    def _barracks_wanted(self, now: Situation) -> int:
        if now.stock[self._roles.main_resource] > SPARE_MONEY:
            return self._level.barracks_max
        return self._level.barracks if len(now.units) >= UNITS_FOR_MORE_BARRACKS else 1

    def _recruits_to_unlock(self, now: Situation, barracks: list[Entity]) -> list[str]:
        """The best, if it buys the best; otherwise the cheapest, if it can train none."""
        roles = self._roles
        names = [name for each in barracks if each.finished for name in roles.recruits[each.name]]
        locked = [name for name in names if now.lacks(roles.kinds[name].requires)]
        if locked and locked == names:
            return [roles.cheapest(locked) or ""]
        if locked and self._level.buys_the_best:
            return [max(names, key=lambda name: worth(roles.kinds[name]))]
        return []

    def _first_step(self, now: Situation, name: str, *needed_by: str) -> str | None:
        """The building itself, or else the first that can be begun of those that it needs."""
        begun = {each.name for each in now.buildings}
        if research := self._roles.research.get(name):
            sites = (each for each in research.buildings if each in now.buildable)
            missing = now.lacks(research.requires)
            missing += [] if begun.intersection(research.buildings) else list(sites)[:1]
        elif not (missing := now.lacks(self._roles.kinds[name].requires)):
            return name if name in now.buildable else None
        new = (each for each in missing if each not in begun and each not in needed_by)
        steps = (self._first_step(now, each, name, *needed_by) for each in new)
        return next(filter(None, steps), None)

    def _mine_to_take(self, now: Situation) -> Entity | None:
        def served(mine: Entity, buildings: list[Entity]) -> bool:
            return any(math.dist(mine.at, each.at) < MINE_NEAR for each in buildings)

        resource = self._roles.main_resource
        mines = [m for m in now.mines if m.kind.resource == resource and m.amount >= MINE_LOW]
        wanted = self._level.bases if len(now.soldiers) >= SOLDIERS_FOR_MORE_BASES else 1
        if sum(served(mine, now.halls) for mine in mines) >= wanted:
            return None
        free = (mine for mine in mines if not served(mine, now.halls + now.enemy_buildings))
        return nearest(free, now.home)

    def _begin(self, now: Situation, name: str, near: Point) -> bool:
        """Whether the building was ordered or is being saved up for, so nothing else may spend."""
        price, worker = self._roles.kinds[name].price, self._spare_worker(now, name, near)
        earning = self._roles.main_resource in map(self._harvesters.gathers, now.workers)
        if worker is None or (now.short_of(price) and not (earning and now.can_save_for(price))):
            return False
        if not now.short_of(price):
            site = now.view.find_placement(name, near, SITE_REACH, STREET, self._avoided(now, near))
            if site is None:
                self._retry_at[name] = now.tick + RETRY_TICKS
                return False
            self._plan = Plan(worker.id, name, site)
            now.give(Build((worker.id,), name, site))
        now.spend(price)
        return True

    def _avoided(self, now: Situation, near: Point) -> Iterator[tuple[Point, float]]:
        """Sites that have failed, enemies, and the lanes between halls and their mines."""
        yield from ((site, 2 * CELL) for site in self._bad_sites)
        close = now.enemy_units.compress(distances(now.enemy_units, near) < SITE_REACH)
        yield from ((enemy.at, 4 * CELL) for enemy in now.entities(close))
        for hall in now.halls:
            for mine in (each for each in now.mines if math.dist(each.at, hall.at) < MINE_NEAR):
                (x, y), (to_x, to_y) = hall.at, mine.at
                for part in (0.3, 0.5, 0.7):
                    yield (x + (to_x - x) * part, y + (to_y - y) * part), MINE_LANE

    def _spare_worker(self, now: Situation, name: str, near: Point) -> Entity | None:
        """The worker who will be missed least: the last one on a resource is missed most."""
        gathers, main = self._harvesters.gathers, self._roles.main_resource
        able = [each for each in now.free(now.workers) if name in each.kind.builds]
        busy = [each for each in able if gathers(each) and not each.flags & HIDDEN]
        crews = Counter(map(gathers, busy))
        spare = [each for each in busy if gathers(each) != main and crews[gathers(each)] > 1]
        miners = [each for each in busy if gathers(each) == main]
        return nearest([each for each in able if each.idle] or spare or miners or busy, near)
