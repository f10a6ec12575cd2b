"""Where a body fits, and its portals, fields and hulls, worked out from the entity table.

The match's own terrain is never read: it holds buildings that fog hides, and a replay from other
rules has none. Nor are its fields, which it drops whenever a tree falls.
"""

from typing import Any

import numpy as np

from wayfield_lab.viewer.window import NodeGrid, Window
from wayfield_protocol import shapes
from wayfield_protocol.codes import MoveClass, Phase, Wait
from wayfield_protocol.entities import FACING_STEPS, HIDDEN, NO_PATHING, PASSING, Rows
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import Point
from wayfield_protocol.kinds import Footprint, Kind
from wayfield_protocol.limits import CELL, FINE, FOOTPRINT_CELLS_MAX
from wayfield_protocol.scenario import Rules, Scenario
from wayfield_sim.routing import inspect
from wayfield_sim.routing.hulls import hull_polygons
from wayfield_sim.routing.state import make_routes
from wayfield_sim.terrain.grid import make_terrain

_HULL_REACH = 640 * FINE
_HULL_UNITS_MAX = 200
_UNDER_WAY = (
    Phase.MOVING,
    Phase.CHASING,
    Phase.FOLLOWING,
    Phase.TO_MINE,
    Phase.TO_TREE,
    Phase.TO_SITE,
    Phase.RETURNING,
)
_MEETS = {
    "ground": ("ground", "amphibious"),
    "sea": ("sea", "amphibious"),
    "amphibious": ("ground", "sea", "amphibious"),
    "air": ("air",),
}


def own_footprints(scenario: Scenario, rows: Rows) -> dict[int, Footprint]:
    """Those of these entities that the map gave a footprint other than their kind's."""
    placed = scenario.entities
    ids = rows["id"][(rows["id"] > 0) & (rows["id"] <= len(placed))].tolist()
    return {each: placed[each - 1].footprint for each in ids if placed[each - 1].footprint}


class Lattice:
    """The nodes of one kind of unit, in one window."""

    def __init__(self, scenario: Scenario, rows: Rows, kind: str | None, window: Window) -> None:
        mover = scenario.kinds.get(kind or "")
        if mover is None or mover.movement is None:
            raise InputError(f"{kind!r} is not a kind of unit")
        self._ground = ground = scenario.ground
        self._window = window
        self._wider = wider = window.grown(ground)  # so that a cut edge is not taken for a wall
        cells = shapes.covered(wider.of(ground.grid()), _stamped(scenario, rows, wider))
        costs = np.frombuffer(ground.costs, np.uint8).reshape(-1, ground.width)
        body = MoveClass[mover.movement.upper()], mover.radius * FINE
        self._terrain = make_terrain(cells, wider.of(costs) if ground.costs else None, [body], [])
        self._routes = make_routes(self._terrain, 0, Rules())

    def legal(self) -> NodeGrid:
        nodes = self._window.of(inspect.legal_nodes(self._routes, self._terrain, 0), self._wider)
        return self._window.pack(self._ground, nodes, inspect.node_offset(self._terrain, 0))

    def flow(self, goal: tuple[int, int], shown: Window) -> tuple[NodeGrid, Point] | None:
        """Part of the field to a cell, and its goal. An arrow is 3 * (dy + 1) + dx + 1."""
        cell = goal[0] - self._wider.west, goal[1] - self._wider.south
        steps = inspect.arrows_to(self._routes, self._terrain, 0, cell)
        if steps is None:
            return None
        codes = shown.of(3 * (steps[..., 1] + 1) + steps[..., 0] + 1, self._wider)
        offset = inspect.node_offset(self._terrain, 0)
        x, y = Window(*goal, *goal).corner(self._ground)
        return shown.pack(self._ground, codes, offset), (x + offset / FINE, y + offset / FINE)

    def portals(self) -> list[list[float]]:
        """Each as x and y of the node on one side, then on the other."""
        ends = inspect.portals(self._routes, self._terrain, 0) / FINE
        cells = ends[:, 0] // CELL + self._wider[:2]
        inside = ((cells >= self._window[:2]) & (cells < self._window[2:])).all(axis=1)
        found: list[list[float]] = (
            (ends[inside] + self._wider.corner(self._ground)).reshape(-1, 4).tolist()
        )
        return found


def _stamped(scenario: Scenario, rows: Rows, window: Window) -> shapes.Grid:
    kinds, corner = list(scenario.kinds.values()), window.corner(scenario.ground)
    stamped = np.zeros((window.north - window.south, window.east - window.west), np.uint8)
    near = np.array([kind.movement is None for kind in kinds])[rows["kind"]]
    for axis, start, cells in zip("xy", corner, stamped.shape[::-1], strict=True):
        along = (rows[axis] / FINE - start) / CELL
        near &= (along > -FOOTPRINT_CELLS_MAX) & (along < cells + FOOTPRINT_CELLS_MAX)
    own = own_footprints(scenario, rows[near])
    for entity, kind, x, y, facing in rows[near][["id", "kind", "x", "y", "facing"]].tolist():
        shape = shapes.shape(own.get(entity, kinds[kind].footprint), facing * 360 / FACING_STEPS)
        shapes.stamp(stamped, shape, (x / FINE, y / FINE), corner)
    return stamped


def hulls_round(scenario: Scenario, rows: Rows, unit: Any) -> list[list[Point]]:
    """The hulls of the units standing near this one, inflated by its radius."""
    kinds: list[Kind] = list(scenario.kinds.values())
    mover = kinds[unit["kind"]]
    if mover.movement is None:
        return []
    solid = np.array([kind.movement in _MEETS[mover.movement] for kind in kinds])[rows["kind"]]
    solid &= (rows["flags"] & (HIDDEN | PASSING | NO_PATHING) == 0) & (rows["id"] != unit["id"])
    solid &= ~np.isin(rows["phase"], _UNDER_WAY) | (rows["wait"] == Wait.UNIT)
    x, y, others = int(unit["x"]), int(unit["y"]), rows[solid]
    east, north = others["x"].astype(np.int64) - x, others["y"].astype(np.int64) - y
    distances = np.hypot(east, north)
    boxes = []
    for index in distances.argsort()[: min((distances < _HULL_REACH).sum(), _HULL_UNITS_MAX)]:
        dx, dy = int(east[index]), int(north[index])
        half = kinds[others[index]["kind"]].radius * FINE
        boxes.append((dx - half, dy - half, dx + half, dy + half))
    hulls = hull_polygons(boxes, mover.radius * FINE)
    return [[((x + dx) / FINE, (y + dy) / FINE) for dx, dy in hull] for hull in hulls]
