"""The ground as the bot knows it: where units can walk, and where a building would do no harm."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from wayfield_client.bot.roles import Roles
from wayfield_protocol.codes import NO_BUILD, NO_WALK
from wayfield_protocol.entities import FACING_STEPS, Rows
from wayfield_protocol.fields import Point
from wayfield_protocol.kinds import Kind
from wayfield_protocol.limits import CELL, FINE, FOOTPRINT_CELLS_MAX
from wayfield_protocol.scenario import Ground
from wayfield_protocol.shapes import covered, shape, stamp

Mask = NDArray[np.bool_]

STREET_CELLS = 4  # kept clear round a new building, so that it never closes a way


class LocalGrid:
    """The cells within `reach` cells of `centre`, with the footprint of everything known."""

    def __init__(self, ground: Ground, roles: Roles, rows: Rows, centre: Point, reach: int) -> None:
        column, row = (int((centre[axis] - ground.origin[axis]) // CELL) for axis in (0, 1))
        west, south = max(column - reach, 0), max(row - reach, 0)
        terrain = ground.grid()[south : row + reach, west : column + reach]
        origin = ground.origin[0] + west * CELL, ground.origin[1] + south * CELL
        self.xs = origin[0] + (np.arange(terrain.shape[1]) + 0.5) * CELL
        self.ys = origin[1] + (np.arange(terrain.shape[0])[:, np.newaxis] + 0.5) * CELL

        xs, ys = rows["x"] / FINE, rows["y"] / FINE
        within = (reach + FOOTPRINT_CELLS_MAX // 2) * CELL
        near = (np.abs(xs - centre[0]) < within) & (np.abs(ys - centre[1]) < within)
        standing = rows[near & ~roles.moves[rows["kind"]]]
        stamped = np.zeros_like(terrain)
        for kind, x, y, facing in standing[["kind", "x", "y", "facing"]].tolist():
            cells = shape(roles.by_number[kind][1].footprint, facing * 360 / FACING_STEPS)
            stamp(stamped, cells, (x / FINE, y / FINE), origin)
        self._cells = covered(terrain, stamped)

    def within(self, point: Point, radius: float) -> Mask:
        return np.asarray((self.xs - point[0]) ** 2 + (self.ys - point[1]) ** 2 <= radius * radius)

    def reachable(self, point: Point) -> Mask:
        """The cells that a walker can get to from the open ground nearest to a point."""
        walkable = self._cells & NO_WALK == 0
        squares = (self.xs - point[0]) ** 2 + (self.ys - point[1]) ** 2
        reached = np.zeros_like(walkable)
        reached.flat[np.argmin(np.where(walkable, squares, np.inf))] = True
        return _flood(reached, walkable)

    def site(self, kind: Kind, near: Point, allowed: Mask, avoid: Iterable[Mask]) -> Point | None:
        """The nearest place for a building, with a street of `allowed` cells all round it."""
        rows, columns = shape(kind.footprint).shape
        bad = self._cells & (NO_BUILD | NO_WALK) != 0
        for mask in avoid:
            bad |= mask
        street = STREET_CELLS - _own_margin(kind)
        clear = _all_clear(~allowed, rows + 2 * street, columns + 2 * street)
        clear &= _all_clear(bad, rows, columns)[street:, street:][: len(clear), : clear.shape[1]]
        south, west = np.nonzero(clear)
        if not len(south):
            return None
        xs = self.xs[west + street] + (columns - 1) * CELL / 2
        ys = self.ys[south + street, 0] + (rows - 1) * CELL / 2
        best = np.argmin((xs - near[0]) ** 2 + (ys - near[1]) ** 2)
        return float(xs[best]), float(ys[best])


def _own_margin(kind: Kind) -> int:
    """How much of a street the footprint's own walkable rim provides."""
    solid = shape(kind.footprint) & NO_WALK != 0
    for rim in range(STREET_CELLS):
        inner = solid[rim + 1 : -rim - 1, rim + 1 : -rim - 1]
        if inner.sum() < solid.sum():
            return rim
    return STREET_CELLS


def _all_clear(bad: Mask, rows: int, columns: int) -> Mask:
    """For each south-west corner, whether the rectangle from there holds no bad cell."""
    sums = np.pad(bad.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    bands = sums[rows:] - sums[:-rows]
    return np.asarray(bands[:, columns:] == bands[:, :-columns])


def _flood(reached: Mask, passable: Mask) -> Mask:
    """Spread along whole runs of passable cells, by rows and by columns, until nothing changes."""
    runs = _runs(passable), _runs(passable.T).T
    reached = reached & passable
    count = 0
    while count < (count := int(reached.sum())):
        for labels in runs:
            touched = np.zeros(labels.max() + 1, bool)
            touched[labels[reached]] = True
            reached = touched[labels] & passable
    return reached


def _runs(passable: Mask) -> NDArray[np.int_]:
    """A number for each run of passable cells in a row."""
    breaks = ~passable
    breaks[:, 0] = True
    return breaks.cumsum().reshape(passable.shape)
