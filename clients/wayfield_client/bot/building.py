"""Decides what to build and where, and sees each building through."""

import math
from typing import NamedTuple

from wayfield_client.bot.harvesting import cuts_lumber, mines_gold
from wayfield_client.bot.local_grid import LocalGrid
from wayfield_client.bot.roles import Roles
from wayfield_client.bot.situation import Entity, Situation, distances, nearest
from wayfield_protocol.codes import OrderType
from wayfield_protocol.entities import HIDDEN
from wayfield_protocol.fields import Point
from wayfield_protocol.limits import CELL
from wayfield_protocol.orders import Build, Repair
from wayfield_protocol.scenario import Ground

BARRACKS = 2  # as many as one mine pays for
SPARE_GOLD = 600  # with this much unspent, one more is built
BARRACKS_MAX = 4
SPARE_FOOD = 5
FOOD_CAP_MAX = 100
GRID_CELLS = 56
MINE_NEAR = 1200  # a hall within this distance serves the mine
MINE_LOW = 1500  # with less gold than this in reach, it is time to expand
MINE_LANE = 200  # kept clear on either side of the way from a hall to its mine
RETRY_TICKS = 200  # after finding no site

_AT_WORK = (OrderType.BUILD, OrderType.REPAIR)


class Plan(NamedTuple):
    """A building that a worker is on the way to found."""

    worker: int
    name: str
    at: Point


class Builder:
    def __init__(self, ground: Ground, roles: Roles) -> None:
        self._ground = ground
        self._roles = roles
        self._plan: Plan | None = None
        self._bad_sites: list[Point] = []
        self._retry_at: dict[str, int] = {}

    def think(self, now: Situation) -> None:
        self._follow_plan(now)
        self._resume_work(now)
        if self._plan:
            now.spend(self._roles.kinds[self._plan.name])
            return
        for name, near in self._wanted_buildings(now):
            if name and now.tick >= self._retry_at.get(name, 0) and self._begin(now, name, near):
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
            if abandoned and (worker := _spare_worker(now, building.name, building.at)):
                now.give(Repair((worker.id,), building.id))

    def _wanted_buildings(self, now: Situation) -> list[tuple[str | None, Point]]:
        """What is needed, the most pressing first."""
        roles = self._roles
        wishes = []
        if mine := self._mine_to_take(now):
            wishes.append((roles.hall, mine.at))
        barracks = sum(each.name == roles.barracks for each in now.buildings)
        farms = [each for each in now.buildings if each.name == roles.farm and not each.finished]
        coming = sum(farm.kind.feeds for farm in farms)
        if now.food + coming < SPARE_FOOD + barracks and now.food_cap + coming < FOOD_CAP_MAX:
            wishes.append((roles.farm, now.home))
        wanted = 1 if len(now.units) < 8 else BARRACKS
        if barracks < (BARRACKS_MAX if now.gold > SPARE_GOLD else wanted):
            wishes.append((roles.barracks, now.home))
        return wishes

    def _mine_to_take(self, now: Situation) -> Entity | None:
        def served(mine: Entity, buildings: list[Entity]) -> bool:
            return any(math.dist(mine.at, each.at) < MINE_NEAR for each in buildings)

        ours = [mine for mine in now.mines if served(mine, now.halls)]
        if sum(mine.amount for mine in ours) >= MINE_LOW:
            return None
        others = (mine for mine in now.mines if not served(mine, now.halls + now.enemy_buildings))
        return nearest((mine for mine in others if mine.amount >= MINE_LOW), now.home)

    def _begin(self, now: Situation, name: str, near: Point) -> bool:
        """Whether the building was ordered or is being saved up for, so nothing else may spend."""
        kind = self._roles.kinds[name]
        worker = _spare_worker(now, name, near)
        earning = any(mines_gold(each) for each in now.workers)
        if worker is None or kind.lumber > now.lumber or not (earning or now.affords(kind)):
            return False
        if now.affords(kind):
            if (site := self._site(now, name, near)) is None:
                self._retry_at[name] = now.tick + RETRY_TICKS
                return False
            self._plan = Plan(worker.id, name, site)
            now.give(Build((worker.id,), name, site))
        now.spend(kind)
        return True

    def _site(self, now: Situation, name: str, near: Point) -> Point | None:
        grid = LocalGrid(self._ground, self._roles, now.rows, near, GRID_CELLS)
        avoid = [grid.within(site, 2 * CELL) for site in self._bad_sites]
        close = now.enemy_units.compress(distances(now.enemy_units, near) < GRID_CELLS * CELL)
        avoid += (grid.within(enemy.at, 4 * CELL) for enemy in now.entities(close))
        for hall in now.halls:
            mine = nearest(now.mines, hall.at)
            if mine and math.dist(mine.at, hall.at) < MINE_NEAR:
                (x, y), (to_x, to_y) = hall.at, mine.at
                lane = ((x + (to_x - x) * part, y + (to_y - y) * part) for part in (0.3, 0.5, 0.7))
                avoid += (grid.within(point, MINE_LANE) for point in lane)
        return grid.site(self._roles.kinds[name], near, grid.reachable(near), avoid)


def _spare_worker(now: Situation, name: str, near: Point) -> Entity | None:
    """The worker who will be missed least: the last one cutting lumber is missed most."""
    able = [each for each in now.free(now.workers) if name in each.kind.builds]
    cutters = [each for each in able if cuts_lumber(each)]
    miners = [each for each in able if mines_gold(each) and not each.flags & HIDDEN]
    idle = [each for each in able if each.idle]
    return nearest(idle or cutters[1:] or miners or cutters, near)
