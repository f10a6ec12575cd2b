"""Routes and movement range for one creature on one board."""

from collections.abc import Collection, Iterable
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta

from wayfield_protocol.codes import Reason
from wayfield_protocol.fields import checked
from wayfield_protocol.hex_board import HEXES, NOWHERE, PLAYABLE, covered, distance, playable
from wayfield_protocol.hex_scenario import TieBreak
from wayfield_sim.compiler.store import as_array
from wayfield_sim.hexes.search import BLOCKED, FAR, GOAL, STOPS, Search, descend, flood

_Hex = Annotated[int, Meta(ge=0, lt=HEXES)]
_Tail = Annotated[int, Meta(ge=-1, le=1)]
_EMPTY_BOARD = np.array([0 if playable(place) else BLOCKED for place in range(HEXES)], np.uint8)


class Step(NamedTuple):
    """One move of a route, and the rule that chose it. A flight has direction 0."""

    place: int
    direction: int
    rule: Reason


class Mover(NamedTuple):
    """A creature, and the board as it knows it. Every hex number must be under HEXES."""

    start: int
    blocked: Collection[int]
    stoppers: Collection[int] = ()
    tail: int = 0
    flies: bool = False
    tie_break: TieBreak = "guide"

    def fits(self, place: int) -> bool:
        return all(
            playable(each) and each not in self.blocked for each in covered(place, self.tail)
        )

    def cost(self, route: list[Step]) -> int:
        """The speed that a route takes."""
        return distance(self.start, route[-1].place) if self.flies and route else len(route)


class HexRouter:
    """Holds the kernels' scratch, so one thread uses it at a time."""

    def __init__(self) -> None:
        self._search = Search(marks=HEXES, steps=HEXES, queue=HEXES, legs=HEXES)

    def route(self, mover: Mover, goals: Collection[int], aim: int) -> list[Step] | None:
        """The way to the nearest of `goals`, leaning towards `aim`; None if there is none."""
        if mover.flies:
            return _flight(mover, goals)
        self._flood(mover, goals)
        leaning = aim if mover.tie_break == "guide" else NOWHERE
        count = descend(self._search, mover.start, mover.tail, leaning)
        if count == FAR:
            return None
        legs = as_array(self._search.legs)[:count].tolist()
        return [Step(place, direction, Reason(rule)) for place, direction, rule in legs]

    def reach(self, mover: Mover, speed: int) -> list[int]:
        """Every hex that a turn's move can end on, the start included."""
        if mover.flies:
            return [to for to in PLAYABLE if distance(mover.start, to) <= speed and mover.fits(to)]
        self._flood(mover, [mover.start])
        return np.flatnonzero(as_array(self._search.steps) <= min(speed, FAR - 1)).tolist()

    def _flood(self, mover: Mover, goals: Collection[int]) -> None:
        marks = as_array(self._search.marks)
        marks[:] = _EMPTY_BOARD
        marks[list(mover.blocked)] |= BLOCKED
        marks[list({*mover.stoppers} - covered(mover.start, mover.tail))] |= STOPS
        marks[list(goals)] |= GOAL
        flood(self._search, mover.tail)


def _flight(mover: Mover, goals: Collection[int]) -> list[Step] | None:
    landings = [(distance(mover.start, place), place) for place in goals if mover.fits(place)]
    if not landings or not mover.fits(mover.start):
        return None
    length, place = min(landings)
    return [Step(place, 0, Reason.FLIGHT)] if length else []


def hex_route(
    start: int,
    goal: int,
    obstacles: Iterable[int] = (),
    *,
    stoppers: Iterable[int] = (),
    tail: int = 0,
    flies: bool = False,
    tie_break: TieBreak = "guide",
) -> list[int] | None:
    """The hexes from `start`, left out, to `goal`; None if there is no route or an end is blocked.

    A move ends on any of `stoppers`, so no route goes through one. `tail` is -1 or 1 for a
    creature that also covers the hex to its west or east. A flyer's route is its landing alone.
    A number that is not a hex, 0 to 186, raises `ValueError`.
    """
    mover = Mover(
        checked(start, _Hex, "start"),
        checked(list(obstacles), set[_Hex], "obstacles"),
        checked(list(stoppers), set[_Hex], "stoppers"),
        checked(tail, _Tail, "tail"),
        checked(flies, bool, "flies"),
        checked(tie_break, TieBreak, "tie_break"),
    )
    goal = checked(goal, _Hex, "goal")
    route = HexRouter().route(mover, [goal], goal)
    return None if route is None else [step.place for step in route]
