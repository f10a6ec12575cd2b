"""Where a building may be put, by the rule that the simulation applies to a `build` order."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wayfield_protocol.codes import NO_BUILD, NO_WALK
from wayfield_protocol.entities import Rows
from wayfield_protocol.fields import Point
from wayfield_protocol.kinds import Kind
from wayfield_protocol.known_map.grids import (
    Mask,
    Numbers,
    blocked_for,
    connected,
    in_cells,
    in_world,
    nearest_open,
    overlaps,
)
from wayfield_protocol.limits import CELL, FINE
from wayfield_protocol.scenario import Ground
from wayfield_protocol.shapes import Grid, corner_cell, shape


class Strangers(NamedTuple):
    """The units that a building may not be put on: other teams', in sight and not flying."""

    rows: Rows
    radii: Numbers


def unbuildable(cells: Grid) -> Mask:
    return np.asarray(cells & (NO_BUILD | NO_WALK) != 0)


def _solid(footprint: Grid) -> Mask:
    """The cells that stop walkers or, if none does, those in use."""
    parts = footprint & NO_WALK != 0, footprint != 0, np.ones(footprint.shape, bool)
    return next(part for part in parts if part.any())


def _is_on_a_stranger(ground: Ground, footprint: Grid, at: Point, strangers: Strangers) -> bool:
    west, south = in_world(ground, *corner_cell(footprint, at, ground.origin))
    xs, ys = strangers.rows["x"] / FINE - west, strangers.rows["y"] / FINE - south
    near = np.maximum(abs(xs), abs(ys)) < max(footprint.shape) * CELL + strangers.radii
    rows, columns = np.nonzero(_solid(footprint))
    across, up = (
        np.maximum(abs(places[near, np.newaxis] - (cells + 0.5) * CELL) - CELL / 2, 0)
        for places, cells in ((xs, columns), (ys, rows))
    )
    return bool((np.hypot(across, up) < strangers.radii[near, np.newaxis]).any())


def can_place(ground: Ground, cells: Grid, kind: Kind, at: Point, strangers: Strangers) -> bool:
    if not ground.contains(at):
        return False
    footprint = shape(kind.footprint)
    (rows, columns), (x, y) = footprint.shape, corner_cell(footprint, at, ground.origin)
    return (
        0 <= x <= ground.width - columns
        and 0 <= y <= ground.height - rows
        and not unbuildable(cells[y : y + rows, x : x + columns])[footprint != 0].any()
        and not _is_on_a_stranger(ground, footprint, at, strangers)
    )


def _with_margin(footprint: Grid, margin: int) -> Mask:
    """The box round the solid part, and `margin` more cells. The array is that much larger too."""
    rows, columns = np.nonzero(_solid(footprint))
    box = np.zeros(np.add(footprint.shape, 2 * margin), bool)
    box[
        rows.min() : rows.max() + 1 + 2 * margin, columns.min() : columns.max() + 1 + 2 * margin
    ] = 1
    return box


def sites(
    ground: Ground,
    cells: Grid,
    kind: Kind,
    near: Point,
    within: float,
    margin: float,
    avoid: Iterable[tuple[Point, float]] = (),
) -> np.typing.NDArray[np.float64]:
    """The middles of the sites that are joined to `near` by open ground, nearest first."""
    footprint, rim = shape(kind.footprint), math.ceil(margin / CELL)
    x, y = in_cells(ground, near)
    reach = math.ceil(within / CELL) + max(footprint.shape) + rim
    west, south = max(int(x) - reach, 0), max(int(y) - reach, 0)
    window = cells[south : int(y) + reach + 1, west : int(x) + reach + 1]
    xs = ground.origin[0] + (west + np.arange(window.shape[1])) * CELL
    ys = ground.origin[1] + (south + np.arange(window.shape[0])) * CELL

    bad = unbuildable(window)
    for (at_x, at_y), radius in avoid:
        bad |= np.add.outer((ys + CELL / 2 - at_y) ** 2, (xs + CELL / 2 - at_x) ** 2) <= radius**2
    is_open = ~blocked_for(window, "ground")
    joined = connected(is_open, nearest_open(is_open, x - west - 0.5, y - south - 0.5, reach))
    taken = overlaps(bad, footprint != 0)
    taken |= overlaps(np.pad(~joined, rim, constant_values=True), _with_margin(footprint, rim))

    rows, columns = np.nonzero(~taken)
    middles = np.column_stack((xs[columns], ys[rows])) + np.array(footprint.shape[::-1]) * CELL / 2
    gaps = np.hypot(*(middles - near).T)
    return np.asarray(middles[np.argsort(gaps, kind="stable")[: np.count_nonzero(gaps <= within)]])


def find_site(
    ground: Ground, kind: Kind, middles: np.typing.NDArray[np.float64], strangers: Strangers
) -> Point | None:
    """The first of these sites that has no stranger on it."""
    footprint, points = shape(kind.footprint), ((float(x), float(y)) for x, y in middles)
    free = (at for at in points if not _is_on_a_stranger(ground, footprint, at, strangers))
    return next(free, None)
