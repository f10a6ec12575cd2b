"""Where to look for an enemy that has not been seen: at the starts, the mines, then everywhere.

A lead is a place that has yet to be looked at.
"""

import math

from wayfield_client.bot.situation import Entity, Situation
from wayfield_protocol.fields import Point
from wayfield_protocol.limits import CELL

SEEN = 500  # a lead this near to one of our units has been looked at
SWEEP_CELLS = 24  # between the leads of a sweep
SWEEP_TICKS = 300  # at least, between two sweeps of the whole map
TOO_NEAR_HOME = 2500  # for an enemy's start


def _unseen(leads: list[Point], party: list[Entity]) -> list[Point]:
    return [lead for lead in leads if all(math.dist(lead, each.at) > SEEN for each in party)]


def _sweep(now: Situation, searcher: Entity) -> list[Point]:
    """One point in each square of the map that it can get to."""
    reachable, ground = (
        now.view.reachable_grid(searcher.name, searcher.at),
        now.view.scenario.ground,
    )
    leads = []
    for south in range(0, ground.height, SWEEP_CELLS):
        for west in range(0, ground.width, SWEEP_CELLS):
            ys, xs = reachable[south:, west:][:SWEEP_CELLS, :SWEEP_CELLS].nonzero()
            if len(ys):
                best = (abs(2 * ys - SWEEP_CELLS) + abs(2 * xs - SWEEP_CELLS)).argmin()
                x, y = west + int(xs[best]) + 0.5, south + int(ys[best]) + 0.5
                leads.append((ground.origin[0] + x * CELL, ground.origin[1] + y * CELL))
    return leads


class Scouting:
    def __init__(self) -> None:
        self._known_places: list[list[Point]] | None = None  # the likeliest first
        self._leads: list[Point] = []
        self._lead: Point | None = None
        self._next_sweep = 0

    def lead(self, now: Situation, party: list[Entity]) -> Point | None:
        """The place to search. It stays the same until it is seen or given up."""
        if self._known_places is None:
            self._known_places = [
                [at for at in places if math.dist(at, now.home) > TOO_NEAR_HOME]
                for places in (now.view.start_locations(), [mine.at for mine in now.mines])
            ]
        self._leads = _unseen(self._leads, party)
        while not self._leads and self._known_places:
            self._leads = _unseen(self._known_places.pop(0), party)
        if not self._leads and now.tick >= self._next_sweep:
            self._leads = _unseen(_sweep(now, party[0]), party)
            self._next_sweep = now.tick + SWEEP_TICKS
        if self._lead not in self._leads:
            self._lead = min(self._leads, key=lambda at: math.dist(at, party[0].at), default=None)
        return self._lead

    def give_up(self) -> None:
        """The present lead cannot be reached."""
        if self._lead and self._lead in self._leads:
            self._leads.remove(self._lead)
