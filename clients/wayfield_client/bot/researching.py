"""Buys the research that unlocks what the bot makes and, if it buys the best, its upgrades."""

from wayfield_client.bot.levels import Level
from wayfield_client.bot.roles import Roles
from wayfield_client.bot.situation import Situation
from wayfield_protocol.codes import OrderType
from wayfield_protocol.orders import Research

SOLDIERS_FOR_AN_UPGRADE = 5


class Researcher:
    def __init__(self, roles: Roles, level: Level) -> None:
        self._roles, self._level = roles, level

    def _wanted(self, now: Situation) -> list[str]:
        roles = self._roles
        makers = {each.name for each in now.buildings}
        made = (*now.buildable, *(name for each in sorted(makers) for name in roles.recruits[each]))
        names = [name for each in made for name in roles.kinds[each].requires]
        for name, research in roles.research.items() if self._level.buys_the_best else ():
            if sum(each.name in research.kinds for each in now.soldiers) >= SOLDIERS_FOR_AN_UPGRADE:
                names.append(name)
        for name in names:  # which grows
            needs = (roles.research.get(name) or roles.kinds[name]).requires
            names += (each for each in needs if each not in names)
        return [name for name in now.lacks(names) if name in roles.research]

    def think(self, now: Situation) -> None:
        """One at a time, so that the barracks go on training."""
        busy = any(each.order == OrderType.RESEARCH for each in now.buildings)
        if busy or not self._roles.research:
            return
        for name in self._wanted(now):
            research = self._roles.research[name]
            sites = (each for each in now.buildings if each.name in research.buildings)
            site = next((each for each in sites if each.finished and not each.producing), None)
            if site and not now.lacks(research.requires) and now.can_save_for(research.cost):
                if not now.short_of(research.cost):
                    now.give(Research((site.id,), name))
                now.spend(research.cost)
                return
