"""What a team's entities see: discs of 128-unit tiles, as the simulation counts them."""

import math
from collections.abc import Collection

import numpy as np

from wayfield_protocol.abilities import Effect
from wayfield_protocol.entities import Rows
from wayfield_protocol.known_map.grids import Mask
from wayfield_protocol.limits import CELL, FINE, REACH_MAX, TILE
from wayfield_protocol.research import ResearchItem
from wayfield_protocol.rulesets import AnyScenario

_SIDE = CELL * TILE
_WHOLE = 1000  # factors are kept in thousandths


def _tiles(sight: float) -> int:
    return int(math.copysign(math.ceil(abs(sight) / _SIDE), sight))


def _radius(sight: int, changes: list[ResearchItem | Effect]) -> int:
    """In tiles: every `add`, and then every `scale`."""
    radius, scale = _tiles(sight) + sum(_tiles(each.add.sight or 0) for each in changes), _WHOLE
    for each in changes:
        scale = scale * round(each.scale.given.get("sight", 1) * _WHOLE) // _WHOLE
    most = _tiles(REACH_MAX)
    return min((min(max(radius, 0), most) * scale + _WHOLE // 2) // _WHOLE, most)


def _discs(
    scenario: AnyScenario, watchers: Rows, player: int, researched: Collection[str]
) -> set[tuple[int, int, int]]:
    """Each one's column, row and radius. A player is not told of an ally's research."""
    kinds, (west, south) = list(scenario.kinds.items()), scenario.ground.origin
    done = [each for name, each in getattr(scenario, "research", {}).items() if name in researched]
    abilities = getattr(scenario, "abilities", {}).values()
    buffs = [effect for ability in abilities for effect in ability.effects if effect.is_buff]
    discs = set()
    for x, y, number, owner, bits in watchers[["x", "y", "kind", "owner", "buffs"]].tolist():
        name, kind = kinds[number]
        changes = [each for each in done if owner == player and name in each.kinds]
        changes += (effect for bit, effect in enumerate(buffs) if bits >> bit & 1)
        column, row = (x // FINE - west) // _SIDE, (y // FINE - south) // _SIDE
        discs.add((column, row, _radius(kind.sight, changes)))
    return discs


def in_sight(
    scenario: AnyScenario, watchers: Rows, player: int, researched: Collection[str]
) -> Mask:
    """The cells that these entities see."""
    ground = scenario.ground
    seen = np.zeros((-(-ground.height // TILE), -(-ground.width // TILE)), bool)
    for x, y, radius in _discs(scenario, watchers, player, researched):
        ys = np.arange(max(y - radius, 0), min(y + radius + 1, seen.shape[0]))
        xs = np.arange(max(x - radius, 0), min(x + radius + 1, seen.shape[1]))
        if radius:
            disc = np.add.outer((ys - y) ** 2, (xs - x) ** 2) <= radius * radius + radius
            seen[ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1] |= disc
    return seen.repeat(TILE, axis=0).repeat(TILE, axis=1)[: ground.height, : ground.width]
