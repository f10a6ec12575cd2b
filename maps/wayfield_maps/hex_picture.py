"""Pictures of the hex board."""

from collections.abc import Iterable, Sequence

from PIL import ImageFont

from wayfield_maps.picture import (
    DEEPS,
    GROUND,
    INK,
    MIRE,
    PAPER,
    ROUTE,
    WALL,
    Area,
    Colour,
    Picture,
    mix,
    player_colour,
)
from wayfield_protocol.codes import Phase
from wayfield_protocol.entities import Rows
from wayfield_protocol.fields import Point
from wayfield_protocol.hex_board import HEX_WIDTH, PLAYABLE, ROW_PITCH, centre, hex_at
from wayfield_protocol.hex_scenario import HexScenario
from wayfield_protocol.limits import FINE

FEATURE_COLOURS: dict[str, Colour] = {
    "obstacle": WALL,
    "moat": DEEPS,
    "quicksand": MIRE,
    "fire_wall": (245, 170, 70),
}
IN_RANGE: Colour = (176, 216, 170)

_MARGIN = mix(GROUND, PAPER, 0.6)
_GRID = mix(GROUND, INK, 0.3)
_HALF, _THIRD = HEX_WIDTH / 2, ROW_PITCH / 3
_CORNERS = ((0, 2), (1, 1), (1, -1), (0, -2), (-1, -1), (-1, 1))  # in halves and thirds
_STACK_RADIUS = 25
_TEXT_PIXELS_MIN = 7


class HexPicture(Picture):
    """The numbered board with its features. Hexes of `in_range` that have none are tinted."""

    def __init__(
        self,
        battle: HexScenario,
        scale: int | None = None,
        area: Area | None = None,
        in_range: Iterable[int] = (),
    ) -> None:
        super().__init__(battle.ground, scale, area)
        self._battle = battle
        self.image.paste(_MARGIN, (0, 0, *self.image.size))
        colours = dict.fromkeys(PLAYABLE, GROUND) | dict.fromkeys(in_range, IN_RANGE)
        for feature in battle.features:
            colours |= dict.fromkeys(feature.hexes, FEATURE_COLOURS[feature.kind])
        for place, colour in colours.items():
            x, y = centre(place)
            corners = [self.pixel((x + dx * _HALF, y + dy * _THIRD)) for dx, dy in _CORNERS]
            self.draw.polygon(corners, colour, _GRID)
            shade = mix(colour, PAPER if colour == WALL else INK, 0.6)
            self._text((x, y + _THIRD), str(place), shade, 11)

    def stacks(self) -> None:
        """Draw the stacks as they stand at the start."""
        for stack in self._battle.stacks:
            self._stack(stack.kind, stack.owner, stack.hex, stack.count, active=False)

    def rows(self, rows: Rows, scenario: object = None) -> None:
        """Draw the stacks in a table of `entities.ROW`, ringing the one whose turn it is."""
        names = list(self._battle.kinds)
        stacks = rows[rows["owner"] >= 0][["kind", "owner", "x", "y", "amount", "phase"]]
        for kind, side, x, y, count, phase in stacks.tolist():
            active = phase in (Phase.CHOOSING, Phase.MOVING)
            self._stack(names[kind], side, hex_at((x / FINE, y / FINE)), count, active)

    def route(self, start: int, places: Sequence[int]) -> None:
        """Draw a line from hex to hex, with a ring where it ends."""
        points = [centre(place) for place in (start, *places)]
        self.line(points, ROUTE, max(1, round(self.pixels(4))))
        for at in points:
            self.disc(at, 6, ROUTE)
        self.disc(points[-1], 12, None, ROUTE)

    def _stack(self, kind: str, side: int, place: int, count: int, active: bool) -> None:
        creature = self._battle.creatures[kind]
        (x, y), (tail_x, _) = centre(place), centre(place + creature.tail(side))
        north_west = self.pixel((min(x, tail_x) - _STACK_RADIUS, y + _STACK_RADIUS))
        south_east = self.pixel((max(x, tail_x) + _STACK_RADIUS, y - _STACK_RADIUS))
        self.draw.rounded_rectangle(
            (north_west, south_east),
            round(self.pixels(_STACK_RADIUS)),
            player_colour(side),
            INK if active else PAPER,
            max(1, round(self.pixels(4 if active else 1))),
        )
        self._text((x, y + 4), str(count), PAPER, 18 if count < 10_000 else 13)
        self._text((x, y - 11), kind[:7], PAPER, 10)

    def _text(self, at: Point, text: str, colour: Colour, height: int) -> None:
        if (size := self.pixels(height)) >= _TEXT_PIXELS_MIN:
            self.draw.text(self.pixel(at), text, colour, ImageFont.load_default(size), "mm")
