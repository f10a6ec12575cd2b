"""Keeps halls and barracks training."""

import random

from wayfield_client.bot.levels import Level
from wayfield_client.bot.roles import Roles, worth
from wayfield_client.bot.situation import Entity, Situation
from wayfield_protocol.orders import Train


class Trainer:
    def __init__(self, roles: Roles, level: Level, dice: random.Random) -> None:
        self._roles, self._level, self._dice = roles, level, dice
        self._taste = {name: dice.randint(1, 4) ** 2 for name in roles.kinds}
        self._next_recruit: dict[int, str] = {}

    def think(self, now: Situation, workers_wanted: int) -> None:
        ready = [each for each in now.free(now.buildings) if each.finished and not each.producing]
        coming = sum(hall.producing for hall in now.halls)
        for building in ready:
            wanted = len(now.workers) + coming < max(workers_wanted, 1)
            if wanted and (worker := self._worker(now, building)):
                coming += 1
                self._train(now, building, worker)
        for building in now.free(ready):
            if (recruit := self._recruit(now, building)) and self._train(now, building, recruit):
                del self._next_recruit[building.id]

    def _is_possible(self, now: Situation, name: str) -> bool:
        """Whether it could be trained now, or after saving up."""
        kind = self._roles.kinds[name]
        is_fed = kind.food <= max(now.food, 0)
        return is_fed and now.can_save_for(kind.price) and not now.lacks(kind.requires)

    def _worker(self, now: Situation, building: Entity) -> str | None:
        roles = self._roles
        names = (n for n in building.kind.trains if roles.main_resource in roles.kinds[n].carries)
        return roles.cheapest(name for name in names if self._is_possible(now, name))

    def _recruit(self, now: Situation, building: Entity) -> str | None:
        """A choice by taste stands until it is paid for, or is no longer possible."""
        roles = self._roles
        choices = [name for name in roles.recruits[building.name] if self._is_possible(now, name)]
        if not choices:
            return None
        if self._level.buys_the_best:
            self._next_recruit[building.id] = max(choices, key=lambda n: worth(roles.kinds[n]))
        elif self._next_recruit.get(building.id) not in choices:
            weights = [self._taste[name] for name in choices]
            self._next_recruit[building.id] = self._dice.choices(choices, weights)[0]
        return self._next_recruit[building.id]

    def _train(self, now: Situation, building: Entity, name: str) -> bool:
        """Train it now, or else save up for it."""
        kind = self._roles.kinds[name]
        affordable = not now.short_of(kind.price)
        if affordable:
            now.give(Train((building.id,), name))
        now.spend(kind.price, kind.food)
        return affordable
