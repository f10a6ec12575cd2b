"""The bot itself: when it thinks, and in which order its parts may spend."""

import random
from collections.abc import Iterable, Sequence
from typing import Protocol

from wayfield_client.bot.army import Army
from wayfield_client.bot.building import Builder
from wayfield_client.bot.harvesting import Harvesters
from wayfield_client.bot.roles import Roles
from wayfield_client.bot.situation import Situation
from wayfield_client.bot.training import Trainer
from wayfield_protocol.entities import Rows
from wayfield_protocol.events import Event, Resources
from wayfield_protocol.kinds import Kinds
from wayfield_protocol.orders import Order
from wayfield_protocol.scenario import Ground

THINK_TICKS = 10  # long enough for the last orders to show in the view, even over a network


class ScenarioInfo(Protocol):
    """What a player is told on joining."""

    @property
    def ground(self) -> Ground: ...

    @property
    def kinds(self) -> Kinds: ...

    @property
    def teams(self) -> Sequence[int]: ...


class Bot:
    """Plays one seat. The seed and the seat decide which soldiers it prefers, and its timing."""

    def __init__(self, scenario_info: ScenarioInfo, player: int, seed: int = 0) -> None:
        dice = random.Random(f"{seed}/{player}")
        self._player = player
        self._teams = tuple(scenario_info.teams)
        self._roles = Roles(scenario_info.kinds)
        self._builder = Builder(scenario_info.ground, self._roles)
        self._trainer = Trainer(self._roles, dice)
        self._harvesters = Harvesters(dice)
        self._army = Army(scenario_info.ground, self._roles, dice)
        self.next_tick = 0
        self._stagger = dice.randrange(THINK_TICKS)  # so that many bots do not all think at once

    def decide(
        self, tick: int, rows: Rows, resources: Resources, events: Iterable[Event] = ()
    ) -> list[Order]:
        """The orders for this view. Calls may skip ticks; `events` are those since the last."""
        for event in events:
            if event.type in ("order_failed", "order_refused") and event.order == "harvest":
                self._harvesters.failed(event.entity, tick)
        if tick < self.next_tick:
            return []
        self.next_tick, self._stagger = tick + THINK_TICKS + self._stagger, 0

        now = Situation(tick, rows, resources, self._roles, self._player, self._teams)
        if not now.units and not now.buildings:
            return []
        self._army.think(now)
        self._builder.think(now)
        self._trainer.think(now)
        self._harvesters.think(now)
        return now.orders
