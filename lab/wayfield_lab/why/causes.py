"""What lies behind a wait for a route, and behind a walk that is longer than it looks."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from wayfield_lab.on_foot import WINDING, Footways, blocked_area, gap_to
from wayfield_lab.why.history import History, Row
from wayfield_lab.words import counted, point
from wayfield_protocol.codes import Phase, RouterKind
from wayfield_protocol.entities import UNFINISHED
from wayfield_protocol.fields import Point
from wayfield_protocol.known_map.grids import fixtures_in, known_cells
from wayfield_protocol.known_map.walking import Lattice
from wayfield_protocol.limits import CELL, FINE
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.scenario import Rules, Scenario
from wayfield_protocol.shapes import Grid, corner_cell, shape

_EXTRA_MIN = 10 * CELL  # a way that adds less is not worth a word
_AT_WORK = (Phase.CHOPPING, Phase.AT_MINE, Phase.IN_MINE)


def route_queue(scenario: AnyScenario, past: History, row: Row) -> Iterator[str]:
    """For a unit that waits for a route."""
    rows, rules, teams = past.last.rows, scenario.rules, scenario.teams
    own = teams[row["owner"]] if 0 <= row["owner"] < len(teams) else None
    friends = [row["owner"], *(seat for seat, team in enumerate(teams) if team == own)]
    queue = rows[np.isin(rows["owner"], friends) & (rows["queue_place"] > 0)]
    if row["queue_place"]:
        yield f"It is at place {row['queue_place']} in its team's route queue."
    if row["queue_place"] == 1:
        yield "The job under way is its own."
    elif len(queue) and row["queue_place"]:
        head = queue[queue["queue_place"].argmin()]
        goal = point(int(head["goal_x"]), int(head["goal_y"]))
        yield f"The job under way is the route of {past.name(int(head['id']))} to {goal}."
    if began := [event for event in past.events if event.type == "route_wait_begin"]:
        yield f"It asked at tick {began[-1].tick}, with {counted(began[-1].depth, 'job')} queued."
    if isinstance(rules, Rules):
        yield from _route_settings(rules)


def _route_settings(rules: Rules) -> Iterator[str]:
    budget, most = rules.path_work_budget, Rules().path_work_budget
    advice = f"it can be raised to {most:,}" if budget < most else "that is the most"
    yield f"Its team's queue gets path_work_budget = {budget} nodes a tick; {advice}."
    if rules.routing != Rules().routing:
        yield f'With routing = "{rules.routing}", no route is served by a quick search of its own.'


class Surroundings:
    """The terrain and footprints of the last frame, as one unit would walk among them."""

    def __init__(self, scenario: Scenario, past: History) -> None:
        row = past.rows[-1][1]
        self._scenario, self._past, self._row = scenario, past, row
        self._kinds = list(scenario.kinds.values())
        self._here = self._from_corner(row["x"], row["y"])

    @cached_property
    def _cells(self) -> Grid:
        return known_cells(self._scenario, fixtures_in(self._scenario, self._past.last.rows))

    def route_length(self) -> float | None:
        """What is left to its goal by the shortest way, if there is one."""
        row, ground = self._row, self._scenario.ground
        here, goal = (
            (row["x"] / FINE, row["y"] / FINE),
            (row["goal_x"] / FINE, row["goal_y"] / FINE),
        )
        if row["router"] == RouterKind.DIRECT:
            return math.dist(here, goal)
        if not (ground.contains(here) and ground.contains(goal)):
            return None
        path = Lattice(ground, self._cells, self._kinds[row["kind"]]).path(here, goal, (0, 0))
        return None if path is None else sum(math.dist(*leg) for leg in pairwise(path))

    def way_home(self) -> Iterator[str]:
        """For a harvester at work: how far its depot is, if that is more than it seems."""
        row, rows = self._row, self._past.last.rows
        source = rows["kind"][rows["id"] == row["target"]]
        if row["phase"] not in _AT_WORK or not len(source):
            return
        accepts = np.array([self._kinds[source[0]].resource in k.accepts for k in self._kinds])
        own = (rows["owner"] == row["owner"]) & (rows["flags"] & UNFINISHED == 0)
        depots = rows[own & accepts[rows["kind"]]][["id", "kind", "x", "y"]].tolist()
        worker = self._kinds[row["kind"]]
        if not depots or worker.lives_in_tree:
            return
        whole = CELL * max(self._cells.shape)
        footways = Footways(self._scenario.ground, self._cells, worker, self._here, whole)
        flood, radius = footways.distances_from(self._here), worker.radius
        ways = []
        for depot, kind, x, y in depots:
            cells = shape(self._kinds[kind].footprint)
            corner = corner_cell(cells, self._from_corner(x, y), (0, 0))
            area = blocked_area(cells, *corner)
            ways.append((flood.to_side(area, radius)[0], gap_to(self._here, area), depot))
        length, straight, depot = min(ways)
        if math.inf > length >= max(WINDING * straight, straight + _EXTRA_MIN):
            yield (
                f"Its nearest depot, {self._past.name(depot)}, is {straight:,.0f} from here, "
                f"but {length:,.0f} on foot."
            )

    def _from_corner(self, x: int, y: int) -> Point:
        west, south = self._scenario.ground.origin
        return x / FINE - west, y / FINE - south
