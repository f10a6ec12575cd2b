"""The terrain with the footprints of the living on it, kept up to date as they come and go."""

import numpy as np

from wayfield_lab.doctor.ground import SIDE
from wayfield_lab.doctor.state import Box, DoctorState
from wayfield_protocol.codes import DECK, NO_FLY, NO_SWIM, NO_WALK
from wayfield_protocol.entities import FACING_STEPS
from wayfield_protocol.limits import FINE
from wayfield_protocol.scenario import Scenario
from wayfield_protocol.shapes import Grid, corner_cell, covered, shape
from wayfield_sim.compiler.store import as_array, zeros

_CHANNELS = np.array([NO_WALK, NO_FLY, NO_SWIM, DECK], np.uint8)


class Walls:
    """Footprints may overlap, so each cell counts those that set each of its channels."""

    def __init__(self, state: DoctorState, scenario: Scenario) -> None:
        self._state = state
        self._placed = scenario.entities
        self._kinds = list(scenario.kinds.values())
        self._terrain = scenario.ground.grid()
        self._counts = zeros(np.int16, *self._terrain.shape, len(_CHANNELS))
        self._laid: dict[int, tuple[Grid, int, int]] = {}

    def add(self, entity: int, facing: int) -> None:
        fixture = self._state.entities[entity]
        footprint = self._kinds[fixture.kind].footprint
        if 0 < entity <= len(self._placed):
            placed = self._placed[entity - 1]
            cells = shape(placed.footprint or footprint, placed.facing)
        else:
            cells = shape(footprint, facing * 360 / FACING_STEPS)
        corner = corner_cell(cells, (fixture.x / FINE, fixture.y / FINE), (0, 0))
        self._laid[entity] = cells, *corner
        self._count(cells, *corner, 1)

    def remove(self, entity: int) -> None:
        if entity in self._laid:
            self._count(*self._laid.pop(entity), -1)

    def box(self, entity: int) -> Box:
        """The bounds of what a fixture blocks, or else of all its cells. A unit is a point."""
        if entity in self._laid:
            cells, x, y = self._laid[entity]
            blocked = cells & NO_WALK
            rows, columns = np.nonzero(blocked if blocked.any() else np.ones_like(cells))
            if len(rows):
                west, south = x + int(columns.min()), y + int(rows.min())
                east, north = x + int(columns.max()) + 1, y + int(rows.max()) + 1
                return west * SIDE, south * SIDE, east * SIDE, north * SIDE
        tracked = self._state.entities[entity]
        return tracked.x, tracked.y, tracked.x, tracked.y

    def _count(self, cells: Grid, x: int, y: int, change: int) -> None:
        rows, columns = cells.shape
        window = slice(max(y, 0), max(y + rows, 0)), slice(max(x, 0), max(x + columns, 0))
        counts = self._counts[window]
        on_map = cells[max(-y, 0) :, max(-x, 0) :][: counts.shape[0], : counts.shape[1]]
        counts += change * (on_map[..., np.newaxis] & _CHANNELS != 0)
        stamped = (counts > 0) @ _CHANNELS
        as_array(self._state.cells)[window] = covered(self._terrain[window], stamped)
