"""One view, sorted into what the bot's parts ask about, and the orders that they give."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wayfield_client.bot.roles import Roles, is_worker
from wayfield_protocol.codes import OrderType, Phase
from wayfield_protocol.entities import IDLE, UNFINISHED, Rows
from wayfield_protocol.events import Resources
from wayfield_protocol.fields import Point
from wayfield_protocol.kinds import Kind
from wayfield_protocol.limits import FINE
from wayfield_protocol.orders import Order, UnitOrder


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
    carrying: int

    @property
    def idle(self) -> bool:
        return bool(self.flags & IDLE)

    @property
    def finished(self) -> bool:
        return not self.flags & UNFINISHED

    @property
    def training(self) -> bool:
        return self.order == OrderType.TRAIN or self.phase == Phase.TRAINING


def nearest(entities: Iterable[Entity], to: Point) -> Entity | None:
    return min(entities, key=lambda entity: math.dist(entity.at, to), default=None)


def distances(rows: Rows, to: Point) -> NDArray[np.float64]:
    dx, dy = rows["x"] / FINE - to[0], rows["y"] / FINE - to[1]
    return np.asarray(np.sqrt(dx * dx + dy * dy))


class Situation:
    """`gold`, `lumber` and `food` are what is left after the orders given so far."""

    def __init__(
        self,
        tick: int,
        rows: Rows,
        resources: Resources,
        roles: Roles,
        player: int,
        teams: Sequence[int],
    ) -> None:
        self.tick = tick
        self.rows = rows
        self.gold, self.lumber = resources.gold, resources.lumber
        self.food = resources.food_cap - resources.food_used
        self.food_cap = resources.food_cap
        self.orders: list[Order] = []
        self._roles = roles
        self._ordered: set[int] = set()

        # `compress` copies whole rows; indexing by a mask goes field by field, many times slower.
        owned = rows.compress(rows["owner"] >= 0)
        own = self.entities(owned.compress(owned["owner"] == player))
        self.units = [entity for entity in own if entity.kind.movement]
        self.buildings = [entity for entity in own if not entity.kind.movement]
        self.workers = [unit for unit in self.units if is_worker(unit.kind)]
        self.halls = [each for each in self.buildings if "gold" in each.kind.accepts]

        enemies = owned.compress(np.take(teams, owned["owner"]) != teams[player])
        moves = roles.moves[enemies["kind"]]
        self.enemy_units = enemies.compress(moves)
        self.enemy_buildings = self.entities(enemies.compress(~moves))

    @cached_property
    def home(self) -> Point:
        return (self.halls or self.buildings or self.units)[0].at

    @cached_property
    def mines(self) -> list[Entity]:
        return self.entities(self.rows.compress(self._roles.is_mine.take(self.rows["kind"])))

    @cached_property
    def trees(self) -> Rows:
        return self.rows.compress(self._roles.is_tree.take(self.rows["kind"]))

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
        if isinstance(order, UnitOrder):
            self.reserve(order.units)

    def affords(self, kind: Kind) -> bool:
        return all(
            price == 0 or price <= stock
            for price, stock in (
                (kind.gold, self.gold),
                (kind.lumber, self.lumber),
                (kind.food, self.food),
            )
        )

    def spend(self, kind: Kind) -> None:
        """Pay for something, or save up for it: the stock may go below zero."""
        self.gold -= kind.gold
        self.lumber -= kind.lumber
        self.food -= kind.food
