"""Where to look for an enemy that has not been seen: at the mines first, then everywhere.

A lead is a place that has yet to be looked at.
"""

import math

from wayfield_client.bot.local_grid import LocalGrid
from wayfield_client.bot.roles import Roles
from wayfield_client.bot.situation import Situation
from wayfield_protocol.fields import Point
from wayfield_protocol.limits import MAP_CELLS_MAX
from wayfield_protocol.scenario import Ground

SEEN = 500  # a lead this near to one of our units has been looked at
SWEEP_CELLS = 24  # between the leads of a sweep
SWEEP_TICKS = 300  # at least, between two sweeps of the whole map
TOO_NEAR_HOME = 2500  # for an enemy's start


def _unseen(leads: list[Point], searchers: list[Point]) -> list[Point]:
    return [lead for lead in leads if all(math.dist(lead, at) > SEEN for at in searchers)]


class Scouting:
    def __init__(self, ground: Ground, roles: Roles) -> None:
        self._ground = ground
        self._roles = roles
        self._leads: list[Point] | None = None
        self._lead: Point | None = None
        self._next_sweep = 0

    def lead(self, now: Situation, searchers: list[Point]) -> Point | None:
        """The place to search. It stays the same until it is seen or given up."""
        if self._leads is None:
            mines = (mine.at for mine in now.mines)
            self._leads = [at for at in mines if math.dist(at, now.home) > TOO_NEAR_HOME]
        self._leads = _unseen(self._leads, searchers)
        if not self._leads and now.tick >= self._next_sweep:
            self._leads = _unseen(self._sweep(now, searchers[0]), searchers)
            self._next_sweep = now.tick + SWEEP_TICKS
        if self._lead not in self._leads:
            self._lead = min(self._leads, key=lambda at: math.dist(at, searchers[0]), default=None)
        return self._lead

    def give_up(self) -> None:
        """The present lead cannot be reached."""
        if self._leads and self._lead in self._leads:
            self._leads.remove(self._lead)

    def _sweep(self, now: Situation, start: Point) -> list[Point]:
        """One point in each square of the map that can be walked to."""
        grid = LocalGrid(self._ground, self._roles, now.rows, start, MAP_CELLS_MAX)
        reachable = grid.reachable(start)
        leads = []
        for south in range(0, self._ground.height, SWEEP_CELLS):
            for west in range(0, self._ground.width, SWEEP_CELLS):
                ys, xs = reachable[south:, west:][:SWEEP_CELLS, :SWEEP_CELLS].nonzero()
                if len(ys):
                    best = (abs(2 * ys - SWEEP_CELLS) + abs(2 * xs - SWEEP_CELLS)).argmin()
                    at = grid.xs[west + xs[best]], grid.ys[south + ys[best], 0]
                    leads.append((float(at[0]), float(at[1])))
        return leads
