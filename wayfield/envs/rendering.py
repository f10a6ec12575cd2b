"""`rgb_array` frames: the map, its entities with their health and their blows, and the fog."""

import numpy as np
from numpy.typing import NDArray

from wayfield_maps.picture import INK, PAPER, Colour, Picture, mix, player_colour
from wayfield_protocol.codes import Phase
from wayfield_protocol.entities import HIDDEN, Rows
from wayfield_protocol.fields import Point
from wayfield_protocol.limits import CELL, FINE
from wayfield_protocol.scenario import Scenario
from wayfield_sim.batch.matches import TILE_CELLS

_SIDE_PIXELS = 640
_FOG = (*INK, 90)
_HEALTH: Colour = (0, 158, 115)
_BAR_PIXELS = 3


class Renderer:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario, ground = scenario, scenario.ground
        self._kinds = list(scenario.kinds.values())
        scale = min(max(_SIDE_PIXELS // max(ground.width, ground.height), 1), CELL)
        self._blank = Picture(ground, scale)

    def draw(self, rows: Rows, visible: NDArray[np.bool_] | None) -> NDArray[np.uint8]:
        """North is up. `visible` says which tiles are in sight, if any are not."""
        picture, ground = self._blank.copy(), self._scenario.ground
        shown = rows[(rows["flags"] & HIDDEN == 0) & (rows["owner"] >= 0)]
        self._draw_blows(picture, shown)
        picture.rows(rows, self._scenario)
        for kind, x, y, hp, extra in shown[["kind", "x", "y", "hp", "extra_hp"]].tolist():
            health = hp / max(self._kinds[kind].hp + extra, hp, 1)
            self._draw_health(picture, self._kinds[kind].radius, (x / FINE, y / FINE), health)
        if visible is not None:
            cells = visible.repeat(TILE_CELLS, 0).repeat(TILE_CELLS, 1)
            hidden = ~cells[: ground.height, : ground.width, np.newaxis]
            picture.overlay(np.where(hidden, _FOG, 0).astype(np.uint8))
        return np.array(picture.image)

    def _draw_blows(self, picture: Picture, rows: Rows) -> None:
        places = {each: (x / FINE, y / FINE) for each, x, y in rows[["id", "x", "y"]].tolist()}
        fighting = rows[rows["phase"] == Phase.FIGHTING]
        for unit, owner, target in fighting[["id", "owner", "target"]].tolist():
            if target in places:
                colour = mix(player_colour(owner), PAPER, 0.3)
                picture.line([places[unit], places[target]], colour, 1)

    def _draw_health(self, picture: Picture, radius: int, at: Point, health: float) -> None:
        half = picture.pixels(max(radius, CELL))
        if half < _BAR_PIXELS:
            return
        x, y = picture.pixel(at)
        top, bottom = y - half - 2 * _BAR_PIXELS, y - half - _BAR_PIXELS
        filled = 2 * half * health
        picture.draw.rectangle((x - half, top, x + half, bottom), INK)
        picture.draw.rectangle((x - half, top, x - half + filled, bottom), _HEALTH)
