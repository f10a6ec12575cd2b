"""The facts that `wayfield map info` prints of a real-time scenario."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

import msgspec
import numpy as np

from wayfield_maps.layout import Layout
from wayfield_protocol.codes import NO_BUILD, NO_FLY, NO_SWIM, NO_WALK
from wayfield_protocol.fields import Point
from wayfield_protocol.limits import CELL
from wayfield_protocol.resources import RELEASED
from wayfield_protocol.scenario import HEIGHT_STEPS, Placement, Region, Scenario

_OPEN_UNLESS = {"walkable": NO_WALK, "buildable": NO_BUILD, "water": NO_SWIM, "flyable": NO_FLY}
_COUNTED = re.compile(r"(?<=\d) ")  # the space between a count and its name
_LABEL_WIDTH = 10
_TEXT_WIDTH = 88


class Mine(msgspec.Struct):
    at: Point
    gold: int


class Summary(msgspec.Struct, tag_field="ruleset", tag="rts"):
    name: str
    width: int
    height: int
    origin: tuple[int, int]
    cells: dict[str, int]  # before any footprint
    heights: tuple[float, float]  # the lowest and the highest ground
    starts: tuple[Point, ...]
    players: int
    mines: list[Mine]
    gold: int
    trees: int
    lumber: int
    entities: dict[str, int]
    regions: Mapping[str, Region]
    scenery: Mapping[str, int]
    unknown_ids: Mapping[str, Mapping[str, int]]
    notes: tuple[str, ...]
    others: dict[str, int]  # how much the map holds of each of the game's own resources

    def lines(self) -> Iterator[str]:
        return _aligned(self._facts())

    def _facts(self) -> Iterator[tuple[str, str]]:
        west, south = self.origin
        corners = (
            _point(self.origin),
            _point((west + self.width * CELL, south + self.height * CELL)),
        )
        area = self.width * self.height
        yield "name", self.name
        yield "size", f"{self.width} x {self.height} cells, from {corners[0]} to {corners[1]}"
        yield "terrain", ", ".join(f"{n / area:.0%} {what}" for what, n in self.cells.items())
        if any(self.heights):
            yield "heights", f"{self.heights[0]:g} to {self.heights[1]:g}"
        yield "starts", "  ".join(map(_point, self.starts)) or "none"
        yield "players", str(self.players)
        yield "mines", f"{len(self.mines):,} with {self.gold:,} gold"
        yield "trees", f"{self.trees:,} with {self.lumber:,} lumber"
        if self.others:
            yield "resources", _counts(self.others)
        yield "entities", _counts(self.entities) or "none"
        for name, region in self.regions.items():
            yield "region", f"{name}, from {_point(region.corner)} to {_point(region.to)}"
        if self.scenery:
            total = sum(self.scenery.values())
            counts = _counts(self.scenery)
            yield "scenery", f"{total:,} objects, which block only as the terrain does: {counts}"
        for note in self.notes:
            yield "warning", _COUNTED.sub("\xa0", note)


def _aligned(facts: Iterable[tuple[str, str]]) -> Iterator[str]:
    for label, text in facts:
        # A no-break space keeps each item of a list on one line.
        for line in textwrap.wrap(text, _TEXT_WIDTH, break_on_hyphens=False):
            yield f"{label:{_LABEL_WIDTH}}{line}".replace("\xa0", " ")
            label = ""


def _point(at: Point) -> str:
    return f"({at[0]:.7g},\xa0{at[1]:.7g})"


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,}\xa0{name}" for name, count in counts.items())


def summarise(scenario: Scenario, layout: Layout) -> Summary:
    ground, kinds = scenario.ground, scenario.kinds

    def stock(entity: Placement) -> int:
        return kinds[entity.kind].amount if entity.amount is None else entity.amount

    def holding(resource: str) -> list[Placement]:
        return [each for each in scenario.entities if kinds[each.kind].resource == resource]

    heights = np.frombuffer(ground.heights or bytes(2), "<i2") / HEIGHT_STEPS
    return Summary(
        name=scenario.name,
        width=ground.width,
        height=ground.height,
        origin=ground.origin,
        cells={what: int(np.sum(ground.grid() & bit == 0)) for what, bit in _OPEN_UNLESS.items()},
        heights=(float(heights.min()), float(heights.max())),
        starts=layout.starts,
        players=len(scenario.players),
        mines=[Mine(mine.at, stock(mine)) for mine in holding("gold")],
        gold=sum(map(stock, holding("gold"))),
        trees=len(holding("lumber")),
        lumber=sum(map(stock, holding("lumber"))),
        entities=dict(Counter(each.kind for each in scenario.entities)),
        regions=scenario.regions,
        scenery=layout.scenery,
        unknown_ids=layout.unknown_ids,
        notes=layout.notes,
        others={
            name: sum(map(stock, holding(name)))
            for name in scenario.resources
            if name not in RELEASED
        },
    )
