"""The questions about the map that a `View` answers."""

import math
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from wayfield_protocol.entities import HIDDEN, Rows
from wayfield_protocol.errors import InputError
from wayfield_protocol.events import Resources
from wayfield_protocol.fields import Point
from wayfield_protocol.kinds import Kind
from wayfield_protocol.known_map import grids, placement
from wayfield_protocol.known_map.chokes import Choke, find_chokes
from wayfield_protocol.known_map.expansions import Expansion, find_expansions
from wayfield_protocol.known_map.grids import Mask
from wayfield_protocol.known_map.sight import in_sight
from wayfield_protocol.known_map.walking import Lattice
from wayfield_protocol.limits import CELL, MAP_CELLS_MAX
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.shapes import Grid

T = TypeVar("T")

_DISTANCE_MAX = 2 * MAP_CELLS_MAX * CELL
_MARGIN_MAX = 32 * CELL


def _point(given: Any) -> Point:
    try:
        x, y = given
        return float(x), float(y)
    except (TypeError, ValueError):
        raise InputError(f"a point must be two numbers, (x, y), not {given!r}") from None


class MapQueries:
    """Points and distances are in world units. Grids are new arrays of cells, indexed [y, x]."""

    __slots__ = ()

    player: int | None
    resources: Resources
    rows: Rows
    scenario: AnyScenario
    _worked_out: dict[Any, Any]

    def _once(self, key: Any, work: Callable[[], T]) -> T:
        if key not in self._worked_out:
            self._worked_out[key] = work()
        found: T = self._worked_out[key]
        return found

    def _fixtures(self) -> Rows:
        return self._once("fixtures", lambda: grids.fixtures_in(self.scenario, self.rows))

    def _cells(self) -> Grid:
        return self._once("cells", lambda: grids.known_cells(self.scenario, self._fixtures()))

    def _kind(self, name: str, moves: bool) -> Kind:
        kind = self.scenario.kinds.get(name)
        if kind is None or bool(kind.movement) != moves:
            raise InputError(f"{name!r} is not a kind of {'unit' if moves else 'building'}")
        return kind

    def _on_team(self) -> Mask:
        """For each row. An observer is on no team."""
        teams = self.scenario.teams
        ours = [self.player is not None and team == teams[self.player] for team in teams]
        return np.array([*ours, False]).take(self.rows["owner"])

    def _strangers(self) -> placement.Strangers:
        kinds = self.scenario.kinds.values()
        radii = [0 if kind.movement in (None, "air") else kind.radius for kind in kinds]
        of_rows = np.take(radii, self.rows["kind"])
        chosen = (of_rows > 0) & ~self._on_team() & (self.rows["flags"] & HIDDEN == 0)
        return placement.Strangers(self.rows.compress(chosen), of_rows[chosen])

    # Building.

    def can_place(self, kind: str, at: Point) -> bool:
        """Whether a `build` order would find this site clear. It says nothing of the price."""
        building, strangers = self._kind(kind, False), self._once("strangers", self._strangers)
        ground = self.scenario.ground
        return placement.can_place(ground, self._cells(), building, _point(at), strangers)

    def find_placement(
        self,
        kind: str,
        near: Point,
        within: float = 1600,
        margin: float = 0,
        avoid: Iterable[tuple[Point, float]] = (),
    ) -> Point | None:
        """The nearest clear site that open ground joins to `near`, or None.

        `margin` is kept walkable all round the building, and the footprint stays off each circle
        of `avoid`, given as (point, radius).
        """
        building, ground, near = self._kind(kind, False), self.scenario.ground, _point(near)
        if not (within >= 0 and 0 <= margin <= _MARGIN_MAX):
            raise InputError(f"`within` must be 0 or more, and `margin` 0 to {_MARGIN_MAX}")
        if not ground.contains(near):
            return None
        within = min(within, _DISTANCE_MAX)
        sites = placement.sites(ground, self._cells(), building, near, within, margin, avoid)
        return placement.find_site(ground, building, sites, self._strangers())

    def placement_grid(self) -> Mask:
        """The cells that a footprint may cover, units aside."""
        return ~placement.unbuildable(self._cells())

    # Walking.

    def pathing_grid(self, kind: str | None = None) -> Mask:
        """The cells on whose centres a unit fits; with no kind, those that are open to walkers."""
        if kind is None:
            return ~grids.blocked_for(self._cells(), "ground")
        return grids.fitting(self._cells(), self._kind(kind, True))

    def _lattice(self, kind: str) -> Lattice:
        unit = self._kind(kind, True)
        key = "lattice", unit.movement, unit.radius
        return self._once(key, lambda: Lattice(self.scenario.ground, self._cells(), unit))

    def _depth(self, point: Point) -> float:
        return grids.depth_in_footprints(self.scenario, self._fixtures(), point)

    def reachable_grid(self, kind: str, start: Point) -> Mask:
        """The cells that a unit could get to from a point."""
        lattice, start = self._lattice(kind), _point(start)
        if not self.scenario.ground.contains(start):
            return np.zeros_like(lattice.nodes)
        return grids.connected(lattice.nodes, lattice.nodes_near(start, self._depth(start)))

    def walking_path(self, kind: str, start: Point, goal: Point) -> list[Point] | None:
        """The turning points of a short way, both ends included, or None if there is no way.

        An end may be inside a building or a mine. Other units and terrain costs are ignored.
        """
        lattice, start, goal = self._lattice(kind), _point(start), _point(goal)
        if not all(map(self.scenario.ground.contains, (start, goal))):
            return None
        return lattice.path(start, goal, (self._depth(start), self._depth(goal)))

    def walking_distance(self, kind: str, start: Point, goal: Point) -> float:
        """The length of `walking_path`, or infinity if there is no way."""
        path = self.walking_path(kind, start, goal)
        return math.inf if path is None else sum(math.dist(*leg) for leg in pairwise(path))

    # Sight, and the lie of the land.

    def visibility_grid(self) -> Mask:
        """The cells that are in the team's sight now."""
        ground = self.scenario.ground
        if self.player is None or not getattr(self.scenario.rules, "fog", False):
            return np.ones((ground.height, ground.width), bool)
        watchers = self.rows.compress(self._on_team())
        return in_sight(self.scenario, watchers, self.player, self.resources.research)

    def start_locations(self) -> list[Point]:
        """Every start that the map has, west to east. Nothing tells who has which."""
        return sorted(self.scenario.start_locations())

    def expansions(self) -> list[Expansion]:
        """A place for a base by each known mine or group of mines, taken or not."""
        return find_expansions(self.scenario, self._fixtures())

    def chokes(self, width_max: float = 800) -> list[Choke]:
        """The narrow ways between open areas, narrowest first. Buildings and mines make none."""
        kinds, fixtures = self.scenario.kinds.values(), self._fixtures()
        is_mine = np.take([kind.is_mine for kind in kinds], fixtures["kind"])
        scenery = fixtures.compress((fixtures["owner"] < 0) & ~is_mine)
        is_open = ~grids.blocked_for(grids.known_cells(self.scenario, scenery), "ground")
        return find_chokes(self.scenario.ground, is_open, width_max)
