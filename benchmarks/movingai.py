"""The Moving AI grids and their problems, in the files' own coordinates: y counts rows down."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import wayfield
from wayfield_protocol.codes import NO_WALK


class Problem(NamedTuple):
    start: tuple[int, int]
    goal: tuple[int, int]
    length: float


def grid(path: Path) -> NDArray[np.bool_]:
    return wayfield.load_scenario(path).ground.grid()[::-1] & NO_WALK == 0


def problems(path: Path) -> list[Problem]:
    """Every row of the map's `.scen` file, the shortest first."""
    (listing,) = path.parent.glob(f"{path.name}*.scen")
    rows = np.loadtxt(listing, skiprows=1, usecols=range(4, 9)).tolist()
    found = [Problem((int(x), int(y)), (int(u), int(v)), length) for x, y, u, v, length in rows]
    return sorted(found, key=lambda problem: problem.length)


def length(corners: NDArray[np.int64]) -> float:
    return float(np.hypot(*np.diff(corners, axis=0).T).sum())


def cuts_a_corner(passable: NDArray[np.bool_], corners: NDArray[np.int64]) -> bool:
    """Whether a route makes any move that is not open, straight or at 45 degrees."""
    legs = np.diff(corners, axis=0)
    steps = np.repeat(np.sign(legs), abs(legs).max(axis=1), axis=0)
    x, y = np.cumsum([corners[0], *steps], axis=0).T
    is_open = passable[y, x].all() and (passable[y[1:], x[:-1]] & passable[y[:-1], x[1:]]).all()
    return not is_open or bool((np.sign(legs) * abs(legs).max(axis=1)[:, None] != legs).any())
