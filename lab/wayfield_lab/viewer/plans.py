"""The overlays that only a running simulation knows: waypoints and flow fields."""

import math
from typing import Any

import msgspec
import numpy as np

from wayfield_lab.viewer.sight import Sight
from wayfield_lab.viewer.window import NodeGrid, Window
from wayfield_protocol.codes import RouterKind
from wayfield_protocol.fields import Point
from wayfield_protocol.limits import FINE, TILE
from wayfield_server.inspection import Query
from wayfield_sim.compiler.jit import preload
from wayfield_sim.compiler.store import as_array
from wayfield_sim.routing import inspect
from wayfield_sim.simulation import Simulation

LAYERS = frozenset({"route", "flow"})
_NO_ARROW = 4  # an arrow's code is 3 * (dy + 1) + dx + 1


class Plans(msgspec.Struct, frozen=True):
    routes: dict[int, list[Point]] = {}
    flow: NodeGrid | None = None
    flow_goal: Point | None = None


def warm_up(query: Query) -> None:
    if "flow" in query.layers:
        preload(inspect.fill_arrows)


def read_plans(game: Simulation, sight: Sight, query: Query) -> Plans:
    """Call it only while the game is at rest at the sight's tick."""
    units = [row for row in sight.ours(query.units) if row["id"] < game.world.clock.rows]
    routes = {
        int(unit["id"]): [
            _point(game, at) for at in inspect.waypoints(game.world.routes, unit["id"])
        ]
        for unit in units
        if "route" in query.layers and unit["router"]
    }
    field = _field_of(game, units[0]) if units and "flow" in query.layers else None
    if field is None:
        return Plans(routes)
    window = Window.over(game.scenario.ground, query.area)
    return Plans(routes, _arrows(game, sight, field, window), _point(game, field.goal))


def _point(game: Simulation, position: inspect.Position) -> Point:
    west, south = game.scenario.ground.origin
    return west + position[0] / FINE, south + position[1] / FINE


def _field_of(game: Simulation, unit: Any) -> inspect.CachedField | None:
    """Of its team's fields for its body, the one that leads nearest to where it is going."""
    world = game.world
    entity, route = world.entities[unit["id"]], world.routes.units[unit["id"]]
    follows = unit["router"] and route.planned_by == RouterKind.FIELD
    if unit["owner"] < 0 or not (follows or (route.place and route.wants_field)):
        return None
    fields = inspect.cached_fields(world.routes, world.terrain, entity.team)
    return min(
        (field for field in fields if field.body == route.body),
        key=lambda field: math.dist(field.goal, (route.goal_x, route.goal_y)),
        default=None,
    )


def _arrows(game: Simulation, sight: Sight, field: inspect.CachedField, window: Window) -> NodeGrid:
    world = game.world
    steps = window.of(inspect.arrows(world.routes, world.terrain, field.slot))
    codes = 3 * steps[..., 1] + steps[..., 0] + _NO_ARROW
    if sight.owners is not None and game.scenario.rules.fog:
        # A field has holes where buildings stand, seen or not.
        watchers = as_array(world.vision.watchers)[game.scenario.teams[sight.owners[0]]]
        rows = np.arange(window.south, window.north) // TILE
        columns = np.arange(window.west, window.east) // TILE
        codes[watchers[np.ix_(rows, columns)] == 0] = _NO_ARROW
    return window.pack(game.scenario.ground, codes, inspect.node_offset(world.terrain, field.body))
