"""Small seeded maps with something of everything on them, for soak tests."""

import random

import numpy as np
from numpy.typing import NDArray

from wayfield_maps import bases, grids
from wayfield_maps.bases import body_size, claim
from wayfield_protocol import shapes
from wayfield_protocol.codes import NO_BUILD, NO_FLY, NO_SWIM, NO_WALK
from wayfield_protocol.fields import Point, checked
from wayfield_protocol.kinds import bundled_kinds
from wayfield_protocol.limits import CELL
from wayfield_protocol.scenario import Ground, Placement, Player, Rules, Scenario

Mask = NDArray[np.bool_]

WIDTHS = (112, 160)
HEIGHTS = (64, 112)
RIVER_CELLS = 8  # two fewer at each end than a bridge is long
ROAD_CELLS = 8
BASE_CELLS = 13  # the radius of the clearing at a start
TREE_CELLS = 4

_TAKEN = 0x10  # no channel uses this bit
_STOPS = {"ground": NO_WALK, "amphibious": NO_WALK, "sea": NO_SWIM, "air": NO_FLY}


def generate_scenario(seed: int) -> Scenario:
    """Two bases on either side of a bridged river, always joined by a road.

    Rock, forests, lakes, mud, Way Gates and elevators vary with the seed, and so does the origin.
    Each player has units of all four classes, each on a spot where it fits.
    """
    plot = _MapBuilder(random.Random(seed))
    plot.shape_land()
    plot.place_fixtures()
    plot.plant_forests()
    plot.place_bases()
    plot.place_units()
    stock = Player(gold=plot.dice.choice((500, 1500)), lumber=plot.dice.choice((150, 500)))
    scenario = Scenario(
        plot.ground, f"generated {seed}", Rules(victory=True), (stock, stock), tuple(plot.entities)
    )
    return checked(scenario, Scenario, f"generated map {seed}")


class _MapBuilder:
    """A map in the making. Places are (column, row) cell corners until they become entities."""

    def __init__(self, dice: random.Random) -> None:
        self.dice = dice
        self.kinds = bundled_kinds()
        self.width, self.height = dice.randint(*WIDTHS), dice.randint(*HEIGHTS)
        self.origin = dice.choice(((0, 0), (-2048, -1024), (dice.randint(-9999, 9999), 777)))
        self.ys, self.xs = np.mgrid[: self.height, : self.width] + 0.5
        self.crossing = self.width // 2 + dice.randint(-6, 6), dice.randint(16, self.height - 16)
        self.starts = [(x, dice.randint(16, self.height - 16)) for x in (22, self.width - 22)]
        # Each mine lies north or south of its hall, on the side with more room.
        self.mines = [(x, y + (20 if y < self.height / 2 else -20)) for x, y in self.starts]
        self.kept_clear = self._clearings()
        self.entities: list[Placement] = []

    def shape_land(self) -> None:
        dice = self.dice
        grid = np.full((self.height, self.width), grids.GROUND, np.uint8)
        for _ in range(dice.randint(2, 9)):
            letter = dice.choice((grids.ROCK, grids.ROCK, grids.WALL))
            grid[self._patch(1, 5) & ~self.kept_clear] = letter
        for _ in range(dice.randint(0, 3)):
            at, radius = self._anywhere(), dice.randint(4, 10)
            grid[self._stroke(at, at, radius + 2) & ~self.kept_clear] = grids.SHALLOWS
            grid[self._stroke(at, at, radius) & ~self.kept_clear] = grids.DEEPS
        river = np.abs(self.xs - self.crossing[0]) < RIVER_CELLS / 2
        grid[river] = grids.DEEPS
        if dice.random() < 0.6:
            ford = dice.choice((6, self.height - 6))
            grid[river & (np.abs(self.ys - ford) < dice.randint(1, 4))] = grids.SHALLOWS
        costs = np.ones_like(grid)
        for _ in range(dice.choice((0, 0, 0, 3))):
            costs[self._patch(3, 9)] = dice.choice((2, 5, 40, 254))
        weights = costs.tobytes() if costs.max() > 1 else b""
        self.ground = Ground(self.width, self.height, grid.tobytes(), self.origin, weights)
        self.taken = grid

    def place_fixtures(self) -> None:
        """The bridge, the mines, a pair of Way Gates and the elevators."""
        self._add(Placement("bridge", self._world(self.crossing)))
        for mine in self.mines:
            amount = self.dice.choice((150, 1000, 12_500))
            self._add(Placement("gold_mine", self._world(mine), amount=amount))
        self.taken[self.kept_clear] |= _TAKEN
        gates = [at for side in (0, 1) if (at := self._room("way_gate", side))]
        for at, far in zip(gates, reversed(gates), strict=True):
            self._add(Placement("way_gate", at, exit=far))
        for side in range(self.dice.randint(1, 2)):
            if at := self._room("elevator", side):
                self._add(Placement("elevator", at))

    def plant_forests(self) -> None:
        dice = self.dice
        woods = self.xs < 8  # behind each base, so that there is always lumber
        woods |= self.xs > self.width - 8
        for _ in range(dice.randint(2, 7)):
            woods |= self._patch(3, 9)
        half = TREE_CELLS // 2
        for y in range(half, self.height - half + 1, TREE_CELLS):
            for x in range(half, self.width - half + 1, TREE_CELLS):
                under = self.taken[y - half : y + half, x - half : x + half]
                if woods[y, x] and (under == grids.GROUND).all() and dice.random() < 0.93:
                    small = ("##", "##") if dice.random() < 0.08 else ()
                    amount = dice.choice((None, None, 10, 3))
                    at = self._world((x, y))
                    self._add(Placement("tree", at, amount=amount, footprint=small))
        self.taken &= ~np.uint8(_TAKEN)

    def place_bases(self) -> None:
        so_far = Scenario(self.ground, entities=tuple(self.entities))
        for entity in bases.place_bases(so_far, [self._world(at) for at in self.starts]):
            self._add(entity)

    def place_units(self) -> None:
        dice = self.dice
        walkers = ("footman", "archer", "knight", "siege_engine", "peasant")
        for owner, start in enumerate(self.starts):
            # The ships begin at opposite ends of the river.
            berth = self.crossing[0], (0, self.height)[owner]
            extras = dice.choices(walkers, k=dice.randint(1, 6))
            for name in ("frigate", "myrmidon", "gryphon", "wisp", *extras):
                kind = self.kinds[name]
                near = self._world(berth if kind.movement == "sea" else start)
                stops = _STOPS[kind.movement or ""] | _TAKEN
                if at := claim(self.taken, self.ground, near, body_size(kind.radius), stops):
                    self._add(Placement(name, at, owner, float(dice.randrange(360))))

    def _clearings(self) -> Mask:
        """The bases, and a road from each to its end of the bridge."""
        clear = np.zeros((self.height, self.width), bool)
        x, y = self.crossing
        for start, mine, landing in zip(self.starts, self.mines, (x - 12, x + 12), strict=True):
            clear |= self._stroke(start, start, BASE_CELLS) | self._stroke(start, mine, 9)
            clear |= self._stroke(start, (landing, y), ROAD_CELLS / 2)
            clear |= self._stroke((landing, y), self.crossing, ROAD_CELLS / 2)
        return clear

    def _add(self, entity: Placement) -> None:
        kind = self.kinds[entity.kind]
        if kind.movement:
            cells = np.full(body_size(kind.radius), _TAKEN, np.uint8)
        else:
            cells = shapes.shape(entity.footprint or kind.footprint)
        shapes.stamp(self.taken, cells, entity.at, self.origin)
        self.entities.append(entity)

    def _room(self, name: str, side: int) -> Point | None:
        """Open ground for a footprint, somewhere between a base and the river."""
        column = (self.starts[side][0] + self.crossing[0]) // 2
        near = self._world((column, self.dice.randrange(self.height)))
        rows, columns = shapes.shape(self.kinds[name].footprint).shape
        trial = self.taken.copy()  # a claim would block the cells, and these kinds do not
        return claim(trial, self.ground, near, (rows, columns), NO_BUILD | _TAKEN)

    def _world(self, place: tuple[int, int]) -> Point:
        return float(self.origin[0] + place[0] * CELL), float(self.origin[1] + place[1] * CELL)

    def _anywhere(self) -> tuple[int, int]:
        return self.dice.randrange(self.width), self.dice.randrange(self.height)

    def _patch(self, radius_min: int, radius_max: int) -> Mask:
        x, y = self._anywhere()
        end = x + self.dice.randint(-20, 20), y + self.dice.randint(-20, 20)
        return self._stroke((x, y), end, self.dice.randint(radius_min, radius_max))

    def _stroke(self, start: tuple[int, int], end: tuple[int, int], radius: float) -> Mask:
        """The cells within `radius` of a segment."""
        xs, ys = self.xs - start[0], self.ys - start[1]
        dx, dy = end[0] - start[0], end[1] - start[1]
        along = np.clip((xs * dx + ys * dy) / max(dx * dx + dy * dy, 1), 0, 1)
        return np.asarray((xs - along * dx) ** 2 + (ys - along * dy) ** 2 <= radius * radius)
