"""Keeps halls and barracks training."""

import random

from wayfield_client.bot.harvesting import MINERS
from wayfield_client.bot.roles import Roles
from wayfield_client.bot.situation import Entity, Situation
from wayfield_protocol.orders import Train

WORKERS = MINERS + 3  # two to cut lumber, and one to build


class Trainer:
    def __init__(self, roles: Roles, dice: random.Random) -> None:
        self._roles = roles
        self._dice = dice
        self._taste = {name: dice.randint(1, 4) ** 2 for name in roles.kinds}
        self._next_recruit: dict[int, str] = {}

    def think(self, now: Situation) -> None:
        ready = [each for each in now.buildings if each.finished and not each.training]
        coming = sum(hall.training for hall in now.halls)
        for building in ready:
            worker = self._roles.miner(building.kind)
            if worker and len(now.workers) + coming < WORKERS and now.mines:
                coming += 1
                self._train(now, building, worker)
        for building in now.free(ready):
            if (recruit := self._recruit(now, building)) and self._train(now, building, recruit):
                del self._next_recruit[building.id]

    def _recruit(self, now: Situation, building: Entity) -> str | None:
        """A choice stands until it is paid for, unless more than gold is missing."""
        kinds = self._roles.kinds
        choices = [
            name
            for name in self._roles.recruits(building.kind)
            if kinds[name].lumber <= max(now.lumber, 0) and kinds[name].food <= now.food
        ]
        if not choices:
            return None
        if self._next_recruit.get(building.id) not in choices:
            weights = [self._taste[name] for name in choices]
            self._next_recruit[building.id] = self._dice.choices(choices, weights)[0]
        return self._next_recruit[building.id]

    def _train(self, now: Situation, building: Entity, name: str) -> bool:
        """Train it now, or else save up for it."""
        kind = self._roles.kinds[name]
        affordable = now.affords(kind)
        if affordable:
            now.give(Train((building.id,), name))
        now.spend(kind)
        return affordable
