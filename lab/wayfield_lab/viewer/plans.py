"""What only a running simulation knows: waypoints, and the goal of a unit's field."""

from typing import NamedTuple

import msgspec

from wayfield_lab.viewer.sight import Sight
from wayfield_protocol.codes import RouterKind
from wayfield_protocol.fields import Point
from wayfield_protocol.limits import FINE
from wayfield_server.inspection import Query
from wayfield_sim.routing import inspect
from wayfield_sim.simulation import Simulation

LAYERS = frozenset({"route", "flow"})


class FollowedField(NamedTuple):
    kind: str  # of the unit
    goal: tuple[int, int]  # the cell of its node


class Plans(msgspec.Struct, frozen=True):
    routes: dict[int, list[Point]] = {}
    field: FollowedField | None = None


def read_plans(game: Simulation, sight: Sight, query: Query) -> Plans:
    """Call it only while the game is at rest at the sight's tick."""
    world, (west, south) = game.world, game.scenario.ground.origin
    units = [int(row["id"]) for row in sight.ours(query.units) if row["id"] < world.clock.rows]
    ways = {unit: inspect.waypoints(world.routes, unit) for unit in units}
    routes = {
        unit: [(west + x / FINE, south + y / FINE) for x, y in way]
        for unit, way in ways.items()
        if way and "route" in query.layers
    }
    return Plans(routes, _field_of(game, units[0]) if units and "flow" in query.layers else None)


def _field_of(game: Simulation, unit: int) -> FollowedField | None:
    world = game.world
    route = world.routes.units[unit]
    if route.planned_by != RouterKind.FIELD and not (route.place and route.wants_field):
        return None
    row, column = divmod(int(route.target), int(world.terrain.extent.stride))
    return FollowedField(list(game.scenario.kinds)[world.entities[unit].kind], (column, row))
