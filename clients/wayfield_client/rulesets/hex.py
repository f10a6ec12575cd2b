"""A bot for the hex battle. It does no I/O: it is shown each view and answers with orders."""

import random
from collections.abc import Iterable
from typing import NamedTuple

from wayfield_protocol.codes import Phase
from wayfield_protocol.entities import Rows
from wayfield_protocol.hex_board import (
    HEXES,
    NEIGHBOURS,
    PLAYABLE,
    covered,
    distance,
    hex_at,
    places_touching,
)
from wayfield_protocol.hex_scenario import Creature, HexScenario
from wayfield_protocol.limits import FINE
from wayfield_protocol.orders import Defend, HexMove, Order, WaitTurn
from wayfield_protocol.views import View

_PATIENCE_TICKS = 30  # before an order that had no effect is replaced


class _Stack(NamedTuple):
    id: int
    side: int
    place: int
    creature: Creature
    health: int
    size: int

    @property
    def tail(self) -> int:
        return self.creature.tail(self.side)

    @property
    def body(self) -> set[int]:
        return covered(self.place, self.tail)

    @property
    def threat(self) -> float:
        """The damage that it deals, for each hit point that it takes to stop it."""
        return self.size * (self.creature.damage + self.creature.damage_spread / 2) / self.health


class _Board:
    """A view, as the stack whose turn it is sees it."""

    def __init__(self, scenario: HexScenario, rows: Rows, mover: int) -> None:
        names = list(scenario.kinds)
        stacks = []
        features: dict[str, set[int]] = {name: set() for name in names}
        columns = rows[["id", "owner", "kind", "x", "y", "hp", "amount"]].tolist()
        for number, side, kind, x, y, health, size in columns:
            place = hex_at((x / FINE, y / FINE))
            if creature := scenario.creatures.get(names[kind]):
                stacks.append(_Stack(number, side, place, creature, health, size))
            else:
                features[names[kind]].add(place)
        self.me = me = next(each for each in stacks if each.id == mover)
        self.enemies = [each for each in stacks if each.side != me.side]
        free = set(PLAYABLE).difference(
            features["obstacle"], *(each.body for each in stacks if each is not me)
        )
        self._room = {place for place in free if place + me.tail in free}
        self._stoppers = (features["moat"] | features["quicksand"]) - me.body
        self._fires = features["fire_wall"]

    def burns(self, place: int) -> bool:
        return bool(covered(place, self.me.tail) & self._fires)

    def steps_from(self, sources: Iterable[int], heed_stoppers: bool) -> dict[int, int]:
        """The distance to every hex that the stack can get to."""
        steps = dict.fromkeys(sorted(self._room.intersection(sources)), 0)
        if self.me.creature.flies and steps:
            return {to: min(distance(each, to) for each in steps) for to in sorted(self._room)}
        queue = list(steps)
        for place in queue:
            if heed_stoppers and covered(place, self.me.tail) & self._stoppers:
                continue
            for beside in NEIGHBOURS[place]:
                if beside in self._room and beside not in steps:
                    steps[beside] = steps[place] + 1
                    queue.append(beside)
        return steps


class HexBot:
    """Strikes the most dangerous enemy in reach. With none, it waits once and then closes in."""

    next_tick = 0  # its turn may come at any time

    def __init__(self, scenario: HexScenario, player: int, seed: int, level: str) -> None:
        """It plays alike at every level."""
        self._scenario = scenario
        self._player = player
        self._random = random.Random(f"{seed} {player}")
        self._waited: set[int] = set()
        self._ordered_at: int | None = None  # in the present turn

    def act(self, view: View) -> list[Order]:
        tick, rows, events = view.tick, view.rows, view.events
        if any(event.type == "turn_began" for event in events):
            self._ordered_at = None
        mine = rows["id"][(rows["phase"] == Phase.CHOOSING) & (rows["owner"] == self._player)]
        if not len(mine):
            self._ordered_at = None
            return []
        refused = any(event.type == "order_refused" for event in events)
        if self._ordered_at is None or tick - self._ordered_at >= _PATIENCE_TICKS:
            order = self._choose(_Board(self._scenario, rows, int(mine[0])))
        elif refused:
            order = Defend((int(mine[0]),))
        else:
            return []
        self._ordered_at = tick
        return [order]

    def _choose(self, board: _Board) -> Order:
        me = board.me
        steps = board.steps_from([me.place], heed_stoppers=True)
        reach = [place for place, count in steps.items() if count <= me.creature.speed]
        self._random.shuffle(reach)
        fronts = {enemy: places_touching(enemy.body, me.tail) for enemy in board.enemies}
        waited = me.id in self._waited
        self._waited.discard(me.id)
        for enemy in sorted(board.enemies, key=lambda each: -each.threat):
            if stands := [place for place in reach if place in fronts[enemy]]:
                stand = min(stands, key=lambda place: (board.burns(place), steps[place]))
                return HexMove((me.id,), stand, enemy.id)
        if not waited:
            self._waited.add(me.id)
            return WaitTurn((me.id,))
        left = board.steps_from(set().union(*fronts.values()), heed_stoppers=False)
        best = min(reach, key=lambda to: (left.get(to, HEXES), board.burns(to), to != me.place))
        return Defend((me.id,)) if best == me.place else HexMove((me.id,), best)


RULESET = HexBot
