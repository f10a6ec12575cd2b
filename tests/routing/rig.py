"""Terrain and routing kernels as Python can call them, and small maps to try them on."""

from types import SimpleNamespace

import numpy as np

from wayfield_protocol.codes import NO_BUILD, NO_FLY, NO_SWIM, NO_WALK, MoveClass
from wayfield_protocol.kinds import FOOTPRINT_CELLS
from wayfield_protocol.limits import FINE
from wayfield_protocol.scenario import Rules
from wayfield_sim.compiler.jit import entry
from wayfield_sim.compiler.store import Pool, as_array, grow
from wayfield_sim.geometry import FINE_CELL
from wayfield_sim.routing import inspect, service
from wayfield_sim.terrain import fit, footprints, grid, queries

fits, line_clear = entry(fit.fits), entry(fit.line_clear)
prepare, stamp = entry(grid.prepare), entry(footprints.stamp)
connected, room = entry(queries.connected), entry(queries.room)
plan, run_jobs, restamp = map(entry, (service.plan, service.run_jobs, service.restamp))
waypoint, pass_waypoint = entry(service.waypoint), entry(service.pass_waypoint)

ROCK = NO_WALK | NO_SWIM | NO_BUILD
GROUND_CELLS = {".": NO_SWIM, ",": 0, "~": NO_WALK, "#": ROCK, "X": ROCK | NO_FLY}
UNITS_MAX = 1024
PEASANT = (MoveClass.GROUND, 16 * FINE)


def drawn(text, legend=GROUND_CELLS):
    """A grid from rows of characters, north first."""
    return np.array([[legend[each] for each in row] for row in text.split()[::-1]], np.uint8)


def footprint(text):
    return drawn(text, FOOTPRINT_CELLS)


def solid(width, height):
    return np.full((height, width), ROCK, np.uint8)


def open_ground(width, height):
    return np.full((height, width), NO_SWIM, np.uint8)


def scattered(rng, width, height, blocks):
    """Shallows, strewn with rectangles of every other sort of cell."""
    cells = np.zeros((height, width), np.uint8)
    for _ in range(blocks):
        x, y, wide, high = rng.integers((0, 0, 1, 1), (width, height, 6, 6))
        cells[y : y + high, x : x + wide] = rng.choice(list(GROUND_CELLS.values()))
    return cells


def at(x, y):
    """A position given in cells."""
    return round(x * FINE_CELL), round(y * FINE_CELL)


def legal_nodes(terrain, body):
    rows = as_array(terrain.legal)[prepare(terrain, body)]
    return np.unpackbits(rows.view(np.uint8), 1, terrain.extent.width, "little").astype(bool)


class Rig:
    """A terrain with its routes, and two teams."""

    def __init__(self, cells, bodies=(PEASANT,), shapes=(), costs=None, centred=False, **rules):
        self.terrain = grid.make_terrain(cells, costs, bodies, shapes, centred)
        self.routes = service.make_routes(self.terrain, 2, Rules(**rules))
        grow(self.routes, Pool.ENTITIES, UNITS_MAX)

    def plan(self, unit, start, goal, body=0, team=0):
        return service.RouteStatus(plan(self.routes, self.terrain, unit, team, body, *start, *goal))

    def end_tick(self):
        run_jobs(self.routes, self.terrain)

    def stamp(self, shape, cx, cy, add=True):
        restamp(self.routes, self.terrain, shape, cx, cy, add)

    def path(self, unit):
        count = self.routes.units[unit].left
        return [waypoint(self.routes, unit, ahead) for ahead in range(count)]

    def wait(self, unit, start, goal, body=0):
        """The ticks that pass before the unit has a path."""
        for ticks in range(2000):
            if (status := self.plan(unit, start, goal, body)) == service.RouteStatus.READY:
                return ticks
            assert status == service.RouteStatus.PENDING
            self.end_tick()
        raise AssertionError("the route never came")

    def journey(self, unit, start, goal, body=0):
        """Every point from start to goal, over as many instalments as it takes."""
        points = [start]
        while points[-1] != goal:
            assert len(points) < 2000
            self.wait(unit, points[-1], goal, body)
            points.append(waypoint(self.routes, unit, 0))
            pass_waypoint(self.routes, unit)
        return points


def cached_fields(routes, terrain, team):
    """The team's fields, newest first. A field is complete once it can spread no further."""
    each, found = int(routes.settings.fields_each), []
    for index in range(team * each, (team + 1) * each):
        field = routes.fields[index]
        y, x = divmod(int(field.goal), int(terrain.extent.stride))
        offset = inspect.node_offset(terrain, field.body)
        goal, complete = (
            (x * FINE_CELL + offset, y * FINE_CELL + offset),
            routes.planner.floods[index + 1].done,
        )
        if field.generation:
            found.append(
                SimpleNamespace(
                    slot=index + 1,
                    generation=field.generation,
                    body=field.body,
                    goal=goal,
                    complete=complete,
                )
            )
    return sorted(found, key=lambda field: -field.generation)
