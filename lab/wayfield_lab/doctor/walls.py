"""The terrain with the footprints of the living on it, kept up to date as they come and go."""

import math
from collections.abc import Iterable
from itertools import compress, takewhile

import numpy as np

from wayfield_lab.doctor.state import Box, DoctorState
from wayfield_lab.on_foot import blocked_area
from wayfield_protocol.codes import DECK, NO_FLY, NO_SWIM, NO_WALK
from wayfield_protocol.entities import FACING_STEPS
from wayfield_protocol.limits import FINE
from wayfield_protocol.scenario import Scenario
from wayfield_protocol.shapes import Grid, corner_cell, covered, shape, stamp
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
        self._boxes: dict[int, Box] = {}
        self._by_kind: list[set[int]] = [set() for _ in self._kinds]
        self._added: list[tuple[int, int]] = []  # each tick and entity, earliest first
        self._removed: list[tuple[int, int, Grid]] = []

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
        self._boxes.pop(entity, None)
        self._by_kind[fixture.kind].add(entity)
        self._added.append((self._state.match.tick, entity))

    def remove(self, entity: int) -> None:
        if entity in self._laid:
            self._removed.append((self._state.match.tick, entity, self._laid[entity][0]))
            self._count(*self._laid.pop(entity), -1)
            self._boxes.pop(entity, None)
            self._by_kind[self._state.entities[entity].kind].discard(entity)

    def of_kinds(self, wanted: Iterable[bool]) -> list[int]:
        """The living fixtures, given whether each kind is wanted."""
        return [entity for ids in compress(self._by_kind, wanted) for entity in ids]

    def cells_since(self, tick: int) -> Grid:
        """The present cells, with the footprints of all that has gone since a tick."""
        cells: Grid = as_array(self._state.cells).copy()
        for _, entity, laid in takewhile(lambda each: each[0] >= tick, reversed(self._removed)):
            fixture = self._state.entities[entity]
            stamp(cells, laid, (fixture.x / FINE, fixture.y / FINE), (0, 0))
        return cells

    def has_grown_since(self, tick: int, x: int, y: int, reach: int) -> bool:
        """Whether a fixture has been added after a tick, within reach of a point."""
        recent = takewhile(lambda each: each[0] > tick, reversed(self._added))
        fixtures = (self._state.entities[entity] for _, entity in recent)
        return any(math.hypot(each.x - x, each.y - y) <= reach for each in fixtures)

    def box(self, entity: int) -> Box:
        """The bounds of what a fixture blocks, or else of all its cells. A unit is a point."""
        if entity in self._laid and self._laid[entity][0].size:
            if entity not in self._boxes:
                west, south, east, north = blocked_area(*self._laid[entity])
                self._boxes[entity] = west * FINE, south * FINE, east * FINE, north * FINE
            return self._boxes[entity]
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
