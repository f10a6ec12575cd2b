"""The bot itself: when it thinks, and in which order its parts may spend."""

import random

from wayfield_client.bot.army import Army
from wayfield_client.bot.building import Builder
from wayfield_client.bot.harvesting import Harvesters
from wayfield_client.bot.levels import LEVELS
from wayfield_client.bot.researching import Researcher
from wayfield_client.bot.roles import Roles
from wayfield_client.bot.situation import Situation
from wayfield_client.bot.training import Trainer
from wayfield_protocol.fields import Point
from wayfield_protocol.limits import CELL
from wayfield_protocol.orders import Order
from wayfield_protocol.scenario import Scenario
from wayfield_protocol.views import View


def _place_to_take(scenario: Scenario, player: int) -> Point | None:
    """The middle of a region that this player wins by holding or reaching."""
    for win in scenario.wins:
        if (region := getattr(win, "region", None)) and player in (win.players or (player,)):
            west, south, east, north = scenario.regions[region].bounds
            if scenario.ground.contains(middle := ((west + east) / 2, (south + north) / 2)):
                return middle
    return None


class Bot:
    """Plays one seat. The seed and the seat decide which soldiers it prefers, and its timing."""

    def __init__(self, scenario: Scenario, player: int, seed: int, level_name: str) -> None:
        dice, level, ground = random.Random(f"{seed}/{player}"), LEVELS[level_name], scenario.ground
        west, south = ground.origin
        self._middle = west + ground.width * CELL / 2, south + ground.height * CELL / 2
        self._player, self._think_ticks = player, level.think_ticks
        self._roles = roles = Roles(scenario)
        self._harvesters = Harvesters(roles, level, dice)
        self._builder = Builder(roles, level, self._harvesters)
        self._researcher = Researcher(roles, level)
        self._trainer = Trainer(roles, level, dice)
        self._army = Army(roles, level, dice, _place_to_take(scenario, player))
        self.next_tick = 0
        self._stagger = dice.randrange(level.think_ticks)  # so that bots do not all think at once

    def act(self, view: View) -> list[Order]:
        for event in view.events:
            if event.type in ("order_failed", "order_refused") and event.order == "harvest":
                self._harvesters.failed(event.entity, event.tick)
        if view.tick < self.next_tick:
            return []
        self.next_tick, self._stagger = view.tick + self._think_ticks + self._stagger, 0

        now = Situation(view, self._player, self._roles, self._middle)
        if not now.units and not now.buildings:
            return []
        self._harvesters.survey(now)
        self._army.think(now, self._harvesters.has_income)
        self._builder.think(now)
        self._researcher.think(now)
        self._trainer.think(now, self._harvesters.workers_wanted)
        self._harvesters.think(now)
        return now.orders
