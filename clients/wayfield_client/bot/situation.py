"""One view, sorted into what the bot's parts ask about, and the orders that they give."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wayfield_client.bot.roles import Roles
from wayfield_protocol.codes import OrderType
from wayfield_protocol.entities import IDLE, UNFINISHED, Rows
from wayfield_protocol.fields import Point
from wayfield_protocol.kinds import Kind
from wayfield_protocol.limits import FINE
from wayfield_protocol.orders import Order
from wayfield_protocol.views import View

MUSTER = 900  # from home towards the middle of the map, clear of the workers
MINE_NEAR = 1200  # a depot within this distance serves the mine


class Entity(NamedTuple):
    """One row, in a form that reads well."""

    id: int
    name: str
    kind: Kind
    at: Point
    flags: int
    order: int
    phase: int
    target: int
    amount: int
    hp: int

    @property
    def idle(self) -> bool:
        return bool(self.flags & IDLE)

    @property
    def finished(self) -> bool:
        return not self.flags & UNFINISHED

    @property
    def producing(self) -> bool:
        return self.order not in (OrderType.NONE, OrderType.ATTACK)


def nearest(entities: Iterable[Entity], to: Point) -> Entity | None:
    return min(entities, key=lambda entity: math.dist(entity.at, to), default=None)


def distances(rows: Rows, to: Point) -> NDArray[np.float64]:
    dx, dy = rows["x"] / FINE - to[0], rows["y"] / FINE - to[1]
    return np.asarray(np.sqrt(dx * dx + dy * dy))


class Situation:
    """`stock` and `food` are what is left after the orders given so far."""

    def __init__(self, view: View, player: int, roles: Roles, middle: Point) -> None:
        self.view, self.tick, rows = view, view.tick, view.rows
        self.stock = Counter(view.stock)
        self.food_cap = view.resources.food_cap
        self.food = self.food_cap - view.resources.food_used
        self.orders: list[Order] = []
        self._roles, self._middle = roles, middle
        self._ordered: set[int] = set()

        # `compress` copies whole rows; indexing by a mask goes field by field, many times slower.
        owned, teams = rows.compress(rows["owner"] >= 0), view.scenario.teams
        own = self.entities(owned.compress(owned["owner"] == player))
        roles.note_owned({entity.name for entity in own})
        self.units = [entity for entity in own if entity.kind.movement]
        self.buildings = [entity for entity in own if not entity.kind.movement]
        self.workers = [unit for unit in self.units if unit.name in roles.workers]
        self.soldiers = [unit for unit in self.units if unit.name in roles.soldiers]
        self.halls = self.depots(roles.main_resource)
        self._finished = {entity.name for entity in own if entity.finished}
        self._finished.update(view.resources.research)

        enemies = owned.compress(np.take(teams, owned["owner"]) != teams[player])
        moves = roles.moves[enemies["kind"]]
        self.enemy_units = enemies.compress(moves)
        fixed = self.entities(enemies.compress(~moves))
        self.enemy_buildings = [each for each in fixed if not each.kind.is_mine]

    @cached_property
    def home(self) -> Point:
        return (self.halls or self.buildings or self.units)[0].at

    @cached_property
    def muster(self) -> Point:
        (x, y), (to_x, to_y) = self.home, self._middle
        share = MUSTER / max(math.dist(self.home, self._middle), MUSTER)
        return round(x + (to_x - x) * share), round(y + (to_y - y) * share)

    @cached_property
    def mines(self) -> list[Entity]:
        rows = self.view.rows
        return self.entities(rows.compress(self._roles.is_mine.take(rows["kind"])))

    @cached_property
    def buildable(self) -> list[str]:
        """What its present workers know how to build."""
        known = {name for worker in self.workers for name in worker.kind.builds}
        return [name for name in self._roles.built if name in known]

    def depots(self, resource: str) -> list[Entity]:
        return [each for each in self.buildings if resource in each.kind.accepts]

    def entities(self, rows: Rows) -> list[Entity]:
        kinds = self._roles.by_number
        columns = (rows[name].tolist() for name in ("id", "kind", "x", "y", *Entity._fields[4:]))
        return [
            Entity._make((number, *kinds[kind], (x / FINE, y / FINE), *rest))
            for number, kind, x, y, *rest in zip(*columns, strict=True)
        ]

    def free(self, entities: Iterable[Entity]) -> list[Entity]:
        """Those that no part of the bot has reserved on this tick."""
        return [entity for entity in entities if entity.id not in self._ordered]

    def reserve(self, ids: Iterable[int]) -> None:
        self._ordered.update(ids)

    def give(self, order: Order) -> None:
        self.orders.append(order)
        self.reserve(getattr(order, "units", ()))

    def lacks(self, requires: Iterable[str]) -> list[str]:
        return [name for name in requires if name not in self._finished]

    def short_of(self, price: Mapping[str, int]) -> set[str]:
        return {name for name, amount in price.items() if amount > max(self.stock[name], 0)}

    def can_save_for(self, price: Mapping[str, int]) -> bool:
        """Whether nothing is missing but the resource that comes in fastest."""
        return self.short_of(price) <= {self._roles.main_resource}

    def spend(self, price: Mapping[str, int], food: int = 0) -> None:
        """Pay for something, or save up for it: the stock may go below zero."""
        for name, amount in price.items():
            self.stock[name] -= amount
        self.food -= food
