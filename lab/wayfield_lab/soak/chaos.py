"""Random orders for a real-time match: every type, mostly legal, and sometimes invalid."""

import math
import random
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace

from wayfield_lab.soak.jobs import Given
from wayfield_protocol import orders
from wayfield_protocol.entities import UNFINISHED, Rows
from wayfield_protocol.fields import Point
from wayfield_protocol.kinds import Kind
from wayfield_protocol.limits import CELL, FINE, ORDER_QUEUE_MAX, PLAYERS_MAX
from wayfield_protocol.scenario import Scenario

KindFilter = Callable[[Kind], object]
"""Picks out kinds."""

UNITS_MAX = 120  # above this no more are spawned
SPOILT_SHARE = 0.12
QUEUED_SHARE = 0.2
PARTIAL_SHARE = 0.25
_TEXTS = ("gg", "<b>Åsa</b>", "=1+1\n\x1b[2J")
_DATA: tuple[Any, ...] = (None, -1, 0.5, "", *_TEXTS, [], [[1]], {}, {"type": None})
# A wrong value in one of these would be malformed, and never reach a match.
_ALWAYS_VALID = (
    orders.DataOrder | orders.StockOrder | orders.SetHp | orders.Reveal | orders.EndMatch
)


class _NoSuchEntity(Exception):
    """The match has no entity of the sort that an order needs."""


def _unit(kind: Kind) -> object:
    return kind.movement


def _fixture(kind: Kind) -> object:
    return not kind.movement


def _owned_fixture(kind: Kind) -> object:
    return not kind.movement and kind.price


def _worker(kind: Kind) -> object:
    return kind.carries


def _anything(kind: Kind) -> object:
    return True


class Chaos:
    """Plays every seat and the script at once, from the observer's table."""

    def __init__(self, scenario: Scenario, dice: random.Random) -> None:
        self._dice = dice
        self._ground = scenario.ground
        self._kinds = scenario.kinds
        self._resources = scenario.resources
        self._research, self._abilities = scenario.research, scenario.abilities
        self._players = len(scenario.players)
        usual = {
            self._walk: 30,
            self._harvest: 12,
            self._attack: 5,
            self._follow: 4,
            self._stand: 5,
            self._stance: 3,
            self._return: 2,
            self._build: 6,
            self._repair: 3,
            self._train: 3,
            self._rally: 2,
            self._cancel: 2,
            self._use_gate: 3,
            self._fill_a_queue: 0.5,
            self._spawn_units: 4,
            self._spawn_fixture: 4,
            self._remove: 4,
            self._put: 3,
            self._adjust: 3,
            self._resign: 0.03,
            self._alter: 3,
            self._referee: 2,
            self._talk: 2,
            self._set_vars: 1,
        }
        usual |= {self._buy_research: 3} if scenario.research else {}
        usual |= {self._cast: 12, self._autocast: 2} if scenario.abilities else {}
        # Each match leaves some out and favours others, which reaches states that a mix never does.
        self._moves = list(usual)
        self._weights = [weight * dice.choice((0.01, 1, 1, 3)) for weight in usual.values()]

    def move(self, rows: Rows) -> list[Given]:
        """One move's orders. Most moves have one."""
        self._rows = rows
        try:
            given = list(self._dice.choices(self._moves, self._weights)[0]())
        except _NoSuchEntity:
            return []
        given = [(player, self._maybe_partial(order)) for player, order in given]
        return [self._spoil(*each) if self._chance(SPOILT_SHARE) else each for each in given]

    # Choosing.

    def _chance(self, share: float) -> bool:
        return self._dice.random() < share

    def _all(self, sort: KindFilter) -> Rows:
        wanted = np.array([bool(sort(kind)) for kind in self._kinds.values()])
        rows: Rows = self._rows[wanted[self._rows["kind"]]]
        return rows

    def _one(self, rows: Rows) -> Any:
        if not len(rows):
            raise _NoSuchEntity
        return rows[self._dice.randrange(len(rows))]

    def _one_of_any_kind(self, rows: Rows) -> Any:
        """Each kind is as likely as another, or nearly every choice would be a tree."""
        return self._one(rows[rows["kind"] == self._one(np.unique(rows["kind"]))])

    def _name(self, sort: KindFilter) -> str:
        names = [name for name, kind in self._kinds.items() if sort(kind)]
        if not names:
            raise _NoSuchEntity
        return self._dice.choice(names)

    def _kind(self, row: Any) -> Kind:
        return list(self._kinds.values())[int(row["kind"])]

    def _group(self, sort: KindFilter) -> tuple[int | None, tuple[int, ...], Any]:
        """An owner, some of their entities, and the one that the others are nearest to."""
        rows = self._all(sort)
        leader = self._one(rows)
        rows = rows[rows["owner"] == leader["owner"]]
        gaps = np.abs(rows["x"].astype(int) - leader["x"]) + np.abs(rows["y"] - leader["y"])
        nearest = rows["id"][gaps.argsort(kind="stable")[: self._dice.choice((1, 1, 2, 5, 12, 60))]]
        return None if leader["owner"] < 0 else int(leader["owner"]), (*nearest.tolist(),), leader

    def _near(self, row: Any, reach: int) -> Point:
        x, y = (int(row[axis]) / FINE + self._dice.randint(-reach, reach) for axis in "xy")
        return x, y

    def _point(self) -> Point:
        """Anywhere, or where the trouble is: on or beside an entity, or at the map's edge."""
        dice, ground = self._dice, self._ground
        if self._chance(0.5):
            return self._near(self._one_of_any_kind(self._rows), dice.choice((0, 64, 400)))
        x, y = (
            dice.choice((0, cells * CELL - 1) if self._chance(0.05) else range(cells * CELL))
            for cells in (ground.width, ground.height)
        )
        return float(ground.origin[0] + x), float(ground.origin[1] + y)

    def _aimed(self, order: Any, actors: KindFilter, targets: KindFilter) -> Given:
        player, units, _ = self._group(actors)
        target = int(self._one_of_any_kind(self._all(targets))["id"])
        return player, order(units, target, self._chance(QUEUED_SHARE))

    def _maybe_partial(self, order: orders.Order) -> orders.Order:
        """Half of the partial orders also select an id that is likely to be left out."""
        if not (isinstance(order, orders.UnitOrder) and self._chance(PARTIAL_SHARE)):
            return order
        extra = (self._any_id(),) if self._chance(0.5) else ()
        return replace(order, units=order.units + extra, partial=True)

    # Players' moves.

    def _walk(self) -> Iterator[Given]:
        player, units, _ = self._group(_unit)
        order = self._dice.choices((orders.Move, orders.AttackMove, orders.Patrol), (6, 2, 1))[0]
        given = order(units, self._point(), self._chance(QUEUED_SHARE))
        if isinstance(given, orders.Move) and self._chance(0.25):
            given = replace(given, facing=float(self._dice.randint(-360, 720)))
        yield player, given

    def _harvest(self) -> Iterator[Given]:
        yield self._aimed(orders.Harvest, _worker, lambda kind: kind.resource)

    def _attack(self) -> Iterator[Given]:
        yield self._aimed(orders.Attack, lambda kind: kind.damage, _anything)

    def _follow(self) -> Iterator[Given]:
        yield self._aimed(orders.Follow, _unit, _anything)

    def _repair(self) -> Iterator[Given]:
        yield self._aimed(orders.Repair, lambda kind: kind.builds, lambda k: _fixture(k) and k.gold)

    def _use_gate(self) -> Iterator[Given]:
        yield self._aimed(orders.UseGate, _unit, lambda kind: kind.gate_reach)

    def _stand(self) -> Iterator[Given]:
        order = self._dice.choice((orders.Stop, orders.Hold))
        player, units, _ = self._group(_unit if self._chance(0.8) else lambda kind: kind.trains)
        yield player, order(units, self._chance(QUEUED_SHARE))

    def _stance(self) -> Iterator[Given]:
        player, units, _ = self._group(lambda kind: kind.damage)
        yield player, orders.Stance(units, self._dice.choice(("guard", "aggressive", "passive")))

    def _return(self) -> Iterator[Given]:
        player, units, _ = self._group(_worker)
        yield player, orders.ReturnResources(units[:2], self._chance(QUEUED_SHARE))

    def _build(self) -> Iterator[Given]:
        player, units, leader = self._group(lambda kind: kind.builds)
        name = self._dice.choice(self._kind(leader).builds)
        at = self._near(leader, self._dice.choice((0, 200, 800)))
        yield player, orders.Build(units, name, at, self._chance(QUEUED_SHARE))

    def _train(self) -> Iterator[Given]:
        player, units, leader = self._group(lambda kind: kind.trains)
        yield player, orders.Train(units[:2], self._dice.choice(self._kind(leader).trains))

    def _buy_research(self) -> Iterator[Given]:
        name = self._dice.choice(list(self._research))
        buildings = [self._kinds[each] for each in self._research[name].buildings]
        player, units, _ = self._group(lambda kind: kind in buildings)
        yield player, orders.Research(units[:2], name)

    def _cast(self) -> Iterator[Given]:
        player, units, leader = self._group(lambda kind: kind.abilities)
        name = self._dice.choice(self._kind(leader).abilities)
        order = orders.Cast(units[:5], name, queue=self._chance(QUEUED_SHARE))
        aim = self._abilities[name].target
        if aim == "point":
            order = replace(order, at=self._near(leader, self._dice.choice((0, 400, 2000))))
        elif aim != "self":
            rows = self._all(_unit if self._chance(0.8) else _anything)
            rows = rows[(rows["owner"] == leader["owner"]) == (aim == "friend")]
            order = replace(order, target=int(self._one(rows)["id"]))
        yield player, order

    def _autocast(self) -> Iterator[Given]:
        player, units, leader = self._group(lambda kind: kind.abilities)
        name = self._dice.choice(self._kind(leader).abilities)
        yield player, orders.Autocast(units[:2], name, self._chance(0.5))

    def _rally(self) -> Iterator[Given]:
        player, units, _ = self._group(lambda kind: kind.trains)
        if self._chance(0.5):
            yield player, orders.Rally(units, self._point())
        else:
            yield player, orders.Rally(units, target=int(self._one_of_any_kind(self._rows)["id"]))

    def _cancel(self) -> Iterator[Given]:
        """An unfinished building, or an entry of some building's queue."""
        rows = self._all(_fixture)
        busy = rows[(rows["flags"] & UNFINISHED != 0) | (rows["order"] != 0)]
        row = self._one(busy if len(busy) else self._all(lambda kind: kind.trains))
        index = None if row["flags"] & UNFINISHED else self._dice.randint(0, int(row["queued"]))
        owner = None if row["owner"] < 0 else int(row["owner"])
        yield owner, orders.Cancel((int(row["id"]),), index)

    def _fill_a_queue(self) -> Iterator[Given]:
        player, units, leader = self._group(_unit)
        for _ in range(ORDER_QUEUE_MAX + 2):
            yield player, orders.Move(units[:3], self._near(leader, 300), queue=True)

    def _resign(self) -> Iterator[Given]:
        yield self._dice.randrange(self._players or 1), orders.Resign()

    def _talk(self) -> Iterator[Given]:
        dice, player = self._dice, self._dice.randrange(self._players or 1)
        yield dice.choice(
            (
                (player, orders.Chat(dice.choice(_TEXTS), self._chance(0.5))),
                (player, orders.GameMessage(dice.choice(_DATA))),
                (None, orders.Tell(dice.choice(_DATA), self._owner())),
            )
        )

    # The script's moves.

    def _alter(self) -> Iterator[Given]:
        dice, units = self._dice, self._group(_unit if self._chance(0.6) else _owned_fixture)[1][:3]
        if self._chance(0.5):
            yield None, orders.SetHp(units, dice.choice((0, 1, 100, 100, 5000)))
        else:
            yield None, orders.SetOwner(units, self._owner())

    def _referee(self) -> Iterator[Given]:
        dice, player = self._dice, self._dice.randrange(self._players or 1)
        if self._chance(0.01):
            yield None, orders.EndMatch((player,) * dice.randrange(2))
        elif self._chance(0.5):
            yield None, orders.Reveal(player, (self._point(), self._point()), dice.choice((1, 200)))
        elif self._chance(0.7):
            yield None, orders.Grant(player, dice.choice(self._resources), dice.randint(-300, 300))
        else:
            yield None, orders.SetStock(player, dice.choice(self._resources), dice.choice((0, 500)))

    def _set_vars(self) -> Iterator[Given]:
        name, value = self._dice.choice(_TEXTS), self._dice.choice((None, 0, -1 << 63, *_TEXTS))
        yield None, orders.SetVars({name: value}, (name,) if self._chance(0.3) else ())

    def _owner(self) -> int | None:
        return self._dice.randrange(self._players) if self._players and self._chance(0.95) else None

    def _spawn_units(self) -> Iterator[Given]:
        at, owner = self._point(), self._owner()
        names = [self._name(_unit), self._name(_worker if self._chance(0.5) else _unit)]
        for _ in range(min(self._dice.choice((1, 1, 4, 16)), UNITS_MAX - len(self._all(_unit)))):
            yield None, orders.Spawn(self._dice.choice(names), at, owner)

    def _spawn_fixture(self) -> Iterator[Given]:
        """Often on a unit or across its way."""
        name = self._name(_fixture)
        at = self._near(self._one(self._all(_unit)), 250) if self._chance(0.6) else self._point()
        yield None, orders.Spawn(name, at, self._owner() if self._kinds[name].gold else None)

    def _remove(self) -> Iterator[Given]:
        """Often just what some unit is making for."""
        wanted = self._rows[self._rows["target"] > 0]
        if self._chance(0.4):
            yield None, orders.Remove(int(self._one(wanted)["target"]))
        else:
            yield None, orders.Remove(int(self._one_of_any_kind(self._rows)["id"]))

    def _put(self) -> Iterator[Given]:
        order = self._dice.choice((orders.SetPosition, orders.SetXY))
        yield None, order(self._group(_unit)[1][:5], self._point())

    def _adjust(self) -> Iterator[Given]:
        dice, units = self._dice, self._group(_unit)[1][:3]
        match dice.randrange(3):
            case 0:
                yield None, orders.SetPropWindow(units, dice.choice((0, 1, 15, 60, 60, 180, 360)))
            case 1:
                yield None, orders.SetPathing(units, self._chance(0.5))
            case _:
                lifts = self._group(lambda kind: kind.lift)[1]
                yield None, orders.SetElevator(lifts, dice.randint(1, 3))

    # Illegal orders.

    def _spoil(self, player: int | None, order: orders.Order) -> Given:
        """Put a wrong value in one field, or have the wrong player give it."""
        dice, ground = self._dice, self._ground
        fields = () if isinstance(order, _ALWAYS_VALID) else order.__struct_fields__
        given = (name for name in fields if getattr(order, name) is not None)
        field = dice.choice(("player", *given))
        stranger = min(self._players, PLAYERS_MAX - 1)
        if field == "player":
            return dice.choice((None, *range(stranger + 1))), order
        (west, south), east = ground.origin, ground.origin[0] + ground.width * CELL
        off_map = (west - 0.001, south), (east, south), (math.nan, 0.0), (1e300, -math.inf)
        wrong: dict[str, tuple[object, ...]] = {
            "units": ((*getattr(order, "units", ())[1:], self._any_id()),),
            "target": (self._any_id(),),
            "to": off_map,
            "at": off_map,
            "kind": ("dragon", "", self._name(_anything)),
            "name": ("", "alchemy", *self._research, *self._abilities),
            "owner": (stranger,),
            "value": ("", "Guard") if isinstance(order, orders.Stance) else (-1, 400, 1 << 40),
            "queue": (True,),
            "partial": (True,),
            "facing": (math.nan, math.inf),
            "index": (-1, ORDER_QUEUE_MAX, 1 << 40),
        }
        if isinstance(order, orders.Autocast):
            wrong["value"] = (not order.value,)
        return player, replace(order, **{field: dice.choice(wrong[field])})

    def _any_id(self) -> int:
        """Living, dead or never made."""
        newest = int(self._rows["id"].max(initial=0))
        return self._dice.choice(
            (0, newest + 1, (1 << 32) - 1, *[self._dice.randint(0, newest)] * 5)
        )
