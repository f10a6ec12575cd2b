"""Pictures of a map, north up, to draw routes and matches on.

picture = Picture(scenario.ground, scale=4)
picture.scenario(scenario)
picture.line([(64, 64), (900, 400)], ROUTE)
picture.save("route.png")
"""

import copy
import math
import os
import unicodedata
from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from wayfield_protocol import shapes
from wayfield_protocol.codes import DECK, NO_BUILD, NO_FLY, NO_SWIM, NO_WALK
from wayfield_protocol.entities import FACING_STEPS, HIDDEN, Rows
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import Point
from wayfield_protocol.kinds import Kind
from wayfield_protocol.limits import CELL, FINE, TILE
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.scenario import HEIGHT_STEPS, Ground, Placement, Region, Scenario
from wayfield_protocol.shapes import Grid

Colour = tuple[int, int, int]
Area = tuple[float, float, float, float]  # west, south, east, north, in world units

SIDE_PIXELS = 1280  # what the longer side comes near when no scale is given
SIDE_PIXELS_MAX = 8192
SCALE_MAX = 64

# Terrain is pale and differs in lightness, so that it reads without hue.
GROUND: Colour = (228, 224, 203)
ROUGH: Colour = (213, 206, 182)  # cannot be built on
SHALLOWS: Colour = (186, 215, 224)
DEEPS: Colour = (122, 168, 199)
ROCK: Colour = (146, 139, 130)
WALL: Colour = (72, 72, 78)
MIRE: Colour = (150, 118, 84)  # the highest cost
TREE: Colour = (78, 124, 96)
GOLD: Colour = (240, 200, 60)
ORE = (176, 186, 200)  # a mine of any other resource
PLANKS: Colour = (190, 152, 108)
NEUTRAL: Colour = (176, 170, 190)
INK: Colour = (34, 34, 40)
PAPER: Colour = (255, 255, 255)
ROUTE: Colour = (170, 30, 110)

# After Okabe and Ito's palette for colour-blind readers.
PLAYERS: tuple[Colour, ...] = (
    (0, 92, 178),
    (213, 94, 0),
    (204, 121, 167),
    (0, 158, 115),
    (86, 180, 233),
    (230, 159, 0),
    (90, 50, 140),
    (30, 30, 30),
)


def player_colour(owner: int | None) -> Colour:
    """None and -1 are neutral."""
    return NEUTRAL if owner is None or owner < 0 else PLAYERS[owner % len(PLAYERS)]


def mix(colour: Colour, other: Colour, share: float) -> Colour:
    """The colour that lies `share` of the way to `other`."""
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(colour, other, strict=True))
    return red, green, blue


class Picture:
    """The terrain at `scale` pixels a cell, cropped to the cells that `area` touches.

    Points and radii are world units; line widths and text sizes are pixels. `image` and `draw`
    are Pillow's own, for whatever is missing here.
    """

    def __init__(self, ground: Ground, scale: int | None = None, area: Area | None = None) -> None:
        self.ground = ground
        self._columns, self._rows = _cells_in(ground, area)
        longer = max(self._columns.stop - self._columns.start, self._rows.stop - self._rows.start)
        self.scale = min(max(round(SIDE_PIXELS / longer), 1), CELL) if scale is None else scale
        most = min(SCALE_MAX, SIDE_PIXELS_MAX // longer)
        if not 1 <= self.scale <= most:
            raise InputError(f"the scale of this picture must be 1 to {most} pixels a cell")
        self.image = self._enlarged(_terrain_colours(ground))
        self.draw = ImageDraw.Draw(self.image)

    def copy(self) -> "Picture":
        """A picture of its own that begins as this one: the next frame of an animation."""
        twin = copy.copy(self)
        twin.image = self.image.copy()
        twin.draw = ImageDraw.Draw(twin.image)
        return twin

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a PNG. The file is touched only once the picture is encoded."""
        encoded = BytesIO()
        self.image.save(encoded, "PNG")
        Path(path).write_bytes(encoded.getvalue())

    def pixel(self, at: Point) -> Point:
        """Where a world point is in the image."""
        column = (at[0] - self.ground.origin[0]) / CELL - self._columns.start
        row = self._rows.stop - (at[1] - self.ground.origin[1]) / CELL
        return column * self.scale, row * self.scale

    def pixels(self, length: float) -> float:
        """How long a world distance is in the image."""
        return length * self.scale / CELL

    def overlay(self, rgba: NDArray[np.uint8]) -> None:
        """Blend in a colour for each cell of the whole map, indexed [y, x, channel]."""
        layer = self._enlarged(rgba)
        self.image.paste(layer, mask=layer)

    def line(self, points: Iterable[Point], colour: Colour = ROUTE, width: int = 2) -> None:
        self.draw.line([self.pixel(at) for at in points], colour, width, joint="curve")

    def disc(
        self, at: Point, radius: float, fill: Colour | None, outline: Colour | None = None
    ) -> None:
        """A circle that is never too small to see. Without `fill` it is a ring."""
        x, y = self.pixel(at)
        across = max(round(2 * self.pixels(radius)), 4)
        left, top = round(x - across / 2), round(y - across / 2)
        box = left, top, left + across - 1, top + across - 1
        self.draw.ellipse(box, fill, outline if across >= 6 else None, width=1 if fill else 2)

    def label(self, at: Point, text: str, colour: Colour = INK, size: int = 14) -> None:
        """Text centred on a point, with a halo that keeps it legible on any ground."""
        font = ImageFont.load_default(size)
        self.draw.text(self.pixel(at), text, colour, font, "mm", stroke_width=2, stroke_fill=PAPER)

    def region(self, region: Region, name: str) -> None:
        """An outline with the name at its centre."""
        spans = zip(region.corner, region.to, self.ground.origin, strict=True)
        sides = self.ground.width * CELL, self.ground.height * CELL
        (west, east), (south, north) = (
            np.clip((a, b), start, start + side)
            for (a, b, start), side in zip(spans, sides, strict=True)
        )
        self.line([(west, south), (east, south), (east, north), (west, north), (west, south)])
        # Pillow's own font has no accents.
        plain = (c for c in unicodedata.normalize("NFD", name) if not unicodedata.combining(c))
        self.label(((west + east) / 2, (south + north) / 2), "".join(plain), ROUTE)

    def footprint(self, cells: Grid, at: Point, colour: Colour) -> None:
        """Fill the cells of a `shapes.shape` that block or carry someone, and outline them."""
        solid = (cells & (NO_WALK | NO_FLY | DECK) != 0)[::-1]
        solid = solid.repeat(self.scale, 0).repeat(self.scale, 1)
        around = np.pad(solid, 1)
        inner = solid & around[:-2, 1:-1] & around[2:, 1:-1] & around[1:-1, :-2] & around[1:-1, 2:]
        corner = self._box(cells, at)[:2]
        self.image.paste(mix(colour, INK, 0.55), corner, Image.fromarray(solid))
        self.image.paste(colour, corner, Image.fromarray(inner))

    def entity(self, entity: Placement, kind: Kind) -> None:
        colour = player_colour(entity.owner)
        if kind.movement:
            self._unit(entity, kind, colour)
            return
        cells = shapes.shape(entity.footprint or kind.footprint, entity.facing)
        west, north, east, south = self._box(cells, entity.at)
        if east < 0 or south < 0 or west > self.image.width or north > self.image.height:
            return
        if kind.is_tree:
            self._tree((west, north, east, south), entity.at)
        elif kind.is_mine:
            self.footprint(cells, entity.at, GOLD if kind.resource == "gold" else ORE)
        else:
            self.footprint(cells, entity.at, PLANKS if _is_deck(kind) else colour)
        if kind.gate_reach:
            self.disc(entity.at, CELL * 1.5, None, PLAYERS[6])
        if entity.exit:
            self.line([entity.at, entity.exit], PLAYERS[6], 1)
            self.disc(entity.exit, CELL / 2, PLAYERS[6])

    def entities(self, entities: Iterable[Placement], scenario: AnyScenario) -> None:
        """Draw decks first, and flyers last."""
        kinds = scenario.kinds
        layers = {
            name: (not _is_deck(kind), kind.movement is not None, kind.movement == "air")
            for name, kind in kinds.items()
        }
        for entity in sorted(entities, key=lambda each: layers[each.kind]):
            self.entity(entity, kinds[entity.kind])

    def scenario(self, scenario: Scenario) -> None:
        """Draw everything as it stands at the start."""
        self.entities(scenario.entities, scenario)

    def rows(self, rows: Rows, scenario: AnyScenario) -> None:
        """Draw a table of `entities.ROW`, but for those inside a mine."""
        names = list(scenario.kinds)
        shown = rows[rows["flags"] & HIDDEN == 0][["id", "kind", "x", "y", "owner", "facing"]]
        self.entities(
            (
                Placement(
                    names[kind],
                    (x / FINE, y / FINE),
                    owner,
                    facing * 360 / FACING_STEPS,
                    footprint=scenario.own_footprint(number),
                )
                for number, kind, x, y, owner, facing in shown.tolist()
            ),
            scenario,
        )

    def _unit(self, entity: Placement, kind: Kind, colour: Colour) -> None:
        radius = max(kind.radius, CELL / 2)
        self.disc(entity.at, radius, colour, PAPER if kind.movement == "air" else INK)
        if self.pixels(radius) >= 4:
            angle = math.radians(entity.facing or 0)
            x, y = entity.at
            nose = x + 0.8 * radius * math.cos(angle), y + 0.8 * radius * math.sin(angle)
            self.line([entity.at, nose], PAPER, 1)

    def _tree(self, box: Sequence[int], at: Point) -> None:
        """Each crown has a shade of its own, so that a forest reads as trees."""
        west, north, east, south = box
        colour = mix(TREE, INK, (round(at[0]) * 7 + round(at[1]) * 13) // CELL % 5 * 0.04)
        inside = west, north, east - 1, south - 1
        self.draw.rectangle(inside, mix(TREE, GROUND, 0.3))
        self.draw.ellipse(inside, colour)

    def _box(self, cells: Grid, at: Point) -> tuple[int, int, int, int]:
        """The pixels that a shape covers: left, top, right and bottom."""
        column, row = shapes.corner_cell(cells, at, self.ground.origin)
        left = (column - self._columns.start) * self.scale
        bottom = (self._rows.stop - row) * self.scale
        rows, columns = cells.shape
        return left, bottom - rows * self.scale, left + columns * self.scale, bottom

    def _enlarged(self, colours: NDArray[np.uint8]) -> Image.Image:
        image = Image.fromarray(np.ascontiguousarray(colours[self._rows, self._columns][::-1]))
        size = image.width * self.scale, image.height * self.scale
        return image.resize(size, Image.Resampling.NEAREST)


def _is_deck(kind: Kind) -> bool:
    return any("=" in row for row in kind.footprint)


def _cells_in(ground: Ground, area: Area | None) -> tuple[slice, slice]:
    if area is None:
        return slice(0, ground.width), slice(0, ground.height)
    corners = np.sort((np.reshape(area, (2, 2)) - ground.origin) / CELL, axis=0)
    low, high = np.clip(np.nan_to_num(corners), 0, (ground.width, ground.height))
    columns, rows = (slice(math.floor(a), math.ceil(b)) for a, b in zip(low, high, strict=True))
    if columns.start >= columns.stop or rows.start >= rows.stop:
        raise InputError("the area to draw covers no cell of the map")
    return columns, rows


def _cell_colour(channels: int) -> Colour:
    if not channels & NO_SWIM:
        return DEEPS if channels & NO_WALK else SHALLOWS
    if channels & NO_WALK:
        return WALL if channels & NO_FLY else ROCK
    return ROUGH if channels & NO_BUILD else GROUND


def _terrain_colours(ground: Ground) -> NDArray[np.uint8]:
    grid = ground.grid()
    colours = np.array([_cell_colour(channels) for channels in range(256)], np.float32)[grid]
    if ground.costs:
        costs = np.frombuffer(ground.costs, np.uint8).reshape(*grid.shape, 1).astype(np.float32)
        colours += (MIRE - colours) * np.sqrt(np.log2(costs) / 8) * 0.7
    if ground.heights:
        dry = grid & (NO_SWIM | NO_FLY) == NO_SWIM
        colours[dry] *= _hill_shade(ground)[dry, np.newaxis]
    return np.clip(colours, 0, 255).astype(np.uint8)


def _hill_shade(ground: Ground) -> NDArray[np.float32]:
    """How bright each cell is under a light from the north-west."""
    corners = np.frombuffer(ground.heights, "<i2").reshape(ground.corner_shape) / HEIGHT_STEPS
    north, east = np.gradient(corners, TILE * CELL)
    light = Image.fromarray((1 + 0.13 * np.tanh(1.5 * (east - north))).astype(np.float32))
    box = 0.5, 0.5, 0.5 + ground.width / TILE, 0.5 + ground.height / TILE
    return np.asarray(light.resize((ground.width, ground.height), Image.Resampling.BILINEAR, box))
