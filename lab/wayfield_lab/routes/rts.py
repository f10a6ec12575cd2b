"""One route over a map as it stands at the start, for `wayfield map route`."""

import math
from collections.abc import Iterator
from itertools import pairwise

import msgspec
import numpy as np

from wayfield_lab.routes.query import RouteAnswer, RouteQuery
from wayfield_lab.words import counted
from wayfield_maps.picture import INK, PAPER, PLAYERS, ROUTE, Picture
from wayfield_protocol import shapes
from wayfield_protocol.codes import MoveClass, RouterKind
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import Point
from wayfield_protocol.limits import CELL, FINE
from wayfield_protocol.scenario import Ground, Rules, Scenario
from wayfield_sim.routing import inspect
from wayfield_sim.routing.flood import UNREACHED
from wayfield_sim.routing.state import make_routes
from wayfield_sim.terrain.grid import make_terrain
from wayfield_sim.terrain.lattice import STRAIGHT_COST
from wayfield_sim.terrain.layout import SECTOR

_NEAR, _FAR = np.array([(250, 200, 60), (40, 70, 170)])
_CONTOUR = 8 * STRAIGHT_COST
_ARROW_PIXELS = 20
_ROUNDING = 2 / FINE
_GRID = (120, 120, 130)


class MapRoute(msgspec.Struct, frozen=True, tag_field="ruleset", tag="rts"):
    kind: str
    start: Point  # as asked
    goal: Point
    found: bool
    router: str
    length: float  # world units
    waypoints: list[Point]  # both ends included

    def lines(self) -> Iterator[str]:
        if not self.waypoints:
            yield f"no route: the {self.kind} fits nowhere on this map"
            return
        first, last = self.waypoints[0], self.waypoints[-1]
        if math.dist(first, self.start) > _ROUNDING:
            yield f"no room at {_told(self.start)}, so it starts at {_told(first)}"
        if not self.found:
            yield f"no route to {_told(self.goal)}; the closest it can get is {_told(last)}"
        elif math.dist(last, self.goal) > _ROUNDING:
            yield f"no room at {_told(self.goal)}, so it stops at {_told(last)}"
        legs = counted(len(self.waypoints) - 1, "leg", "legs")
        yield f"{self.length:,.0f} world units in {legs} ({self.kind}, router: {self.router})"
        yield from (f"  {_told(point)}" for point in self.waypoints)


def _told(point: Point) -> str:
    return f"{round(point[0], 1):g},{round(point[1], 1):g}"


def parse_point(text: str, option: str, ground: Ground) -> Point:
    try:
        x, y = map(float, text.split(","))
    except ValueError:
        raise InputError(f"{option} takes a world point, X,Y, not {text!r}") from None
    if not ground.contains((x, y)):
        west, south = ground.origin
        far = west + ground.width * CELL, south + ground.height * CELL
        raise InputError(
            f"{option} {text} is off the map, which runs from {west},{south} to {far[0]},{far[1]}"
        )
    return x, y


class PlannedRoute:
    """A route that has been worked out, with what its router left behind to draw."""

    def __init__(
        self, scenario: Scenario, kind: str, start: Point, goal: Point, rules: Rules
    ) -> None:
        ground, mover = scenario.ground, scenario.kinds.get(kind)
        if mover is None or mover.movement is None:
            movers = ", ".join(name for name, each in scenario.kinds.items() if each.movement)
            raise InputError(f"--kind takes one of {movers}, not {kind!r}")
        stamped = np.zeros_like(ground.grid())
        for entity in scenario.entities:
            if footprint := entity.footprint or scenario.kinds[entity.kind].footprint:
                shapes.stamp(
                    stamped, shapes.shape(footprint, entity.facing), entity.at, ground.origin
                )
        costs = (
            np.frombuffer(ground.costs, np.uint8).reshape(stamped.shape) if ground.costs else None
        )
        body = MoveClass[mover.movement.upper()], mover.radius * FINE
        self._scenario = scenario
        self._terrain = make_terrain(shapes.covered(ground.grid(), stamped), costs, [body], [])
        self._routes = make_routes(self._terrain, 0, rules)
        self._way = inspect.dry_run_of(
            self._routes, self._terrain, 0, self._fine(start), self._fine(goal)
        )
        points = [self._world(point) for point in self._way.points]
        length = sum(math.dist(*leg) for leg in pairwise(points))
        router = self._way.router.name.lower()
        self.route = MapRoute(kind, start, goal, self._way.found, router, round(length, 2), points)

    def _fine(self, point: Point) -> inspect.Position:
        ground = self._scenario.ground
        x = min(math.floor((point[0] - ground.origin[0]) * FINE), ground.width * CELL * FINE - 1)
        y = min(math.floor((point[1] - ground.origin[1]) * FINE), ground.height * CELL * FINE - 1)
        return x, y

    def _world(self, position: inspect.Position) -> Point:
        west, south = self._scenario.ground.origin
        return west + position[0] / FINE, south + position[1] / FINE

    def picture(self, scale: int | None) -> Picture:
        picture = Picture(self._scenario.ground, scale)
        if self._way.router in (RouterKind.FIELD, RouterKind.SECTORS):
            self._draw_field(picture)
        picture.scenario(self._scenario)
        if self._way.router == RouterKind.SECTORS:
            self._draw_sectors(picture)
        route = self.route
        if len(route.waypoints) > 1:
            picture.line(route.waypoints, PAPER, 5)
            picture.line(route.waypoints, ROUTE, 3)
        for point in route.waypoints:
            picture.disc(point, 4 * CELL / picture.scale, ROUTE, PAPER)
        picture.label(route.start, "S", size=18)
        picture.label(route.goal, "G", size=18)
        return picture

    def _draw_field(self, picture: Picture) -> None:
        """Tint by price, in bands eight steps wide, with an arrow every few cells."""
        prices = inspect.prices(self._routes, self._terrain)
        reached = prices != UNREACHED
        if self._way.corridor:
            inside = np.zeros_like(reached)
            for x, y in np.array(self._way.corridor) // (CELL * FINE):
                inside[y : y + SECTOR, x : x + SECTOR] = True
            reached &= inside
        share = (np.where(reached, prices, 0) / max(prices[reached].max(), 1))[..., np.newaxis]
        opacity = reached * np.where(prices // _CONTOUR % 2, 130, 105)
        picture.overlay(np.dstack([_NEAR + (_FAR - _NEAR) * share, opacity]).astype(np.uint8))
        every = -(-_ARROW_PIXELS // picture.scale)
        arrows, offset = (
            inspect.arrows(self._routes, self._terrain),
            inspect.node_offset(self._terrain, 0),
        )
        for row, column in np.argwhere((reached & arrows.any(axis=2))[::every, ::every]) * every:
            x, y = self._world((column * CELL * FINE + offset, row * CELL * FINE + offset))
            step = complex(*arrows[row, column])
            shaft = step / abs(step) * every * CELL * 0.25
            tail, tip = complex(x, y) - shaft, complex(x, y) + shaft
            strokes = tail, tip, tip + shaft * (-0.7 + 0.5j), tip, tip + shaft * (-0.7 - 0.5j)
            picture.line([(each.real, each.imag) for each in strokes], INK, 1)

    def _draw_sectors(self, picture: Picture) -> None:
        ground, side = self._scenario.ground, SECTOR * CELL
        west, south = ground.origin
        east, north = west + ground.width * CELL, south + ground.height * CELL
        for border in range(west + side, east, side):
            picture.line([(border, south), (border, north)], _GRID, 1)
        for border in range(south + side, north, side):
            picture.line([(west, border), (east, border)], _GRID, 1)
        for x, y in map(self._world, self._way.corridor):
            picture.line(
                [(x, y), (x + side, y), (x + side, y + side), (x, y + side), (x, y)], INK, 1
            )
        for sides in inspect.portals(self._routes, self._terrain, 0).tolist():
            picture.line([self._world(each) for each in sides], PLAYERS[0], 3)


def answer_route(scenario: Scenario, query: RouteQuery) -> RouteAnswer:
    ground, rules = scenario.ground, scenario.rules
    ends = parse_point(query.start, "--from", ground), parse_point(query.goal, "--to", ground)
    rules = msgspec.structs.replace(rules, routing=query.routing or rules.routing)
    planned = PlannedRoute(scenario, query.kind, *ends, rules)
    return RouteAnswer(planned.route.found, planned.route, planned.route.lines(), planned.picture)
