"""A stack's range, from the board as the asker knows it."""

from typing import Any

from wayfield_protocol.entities import Rows
from wayfield_protocol.hex_board import NOWHERE, covered, hex_at, playable
from wayfield_protocol.hex_scenario import HexScenario
from wayfield_protocol.limits import FINE
from wayfield_sim.hexes.routes import HexRouter, Mover


def range_of(battle: HexScenario, rows: Rows, stack: Any) -> list[int]:
    """The hexes that it could end a move on."""
    names = list(battle.kinds)
    blocked: set[int] = set()
    stoppers: set[int] = set()
    start = NOWHERE
    for entity, kind, owner, x, y in rows[["id", "kind", "owner", "x", "y"]].tolist():
        name, place = names[kind], hex_at((x / FINE, y / FINE))
        if entity == stack["id"]:
            start = place
        elif name in battle.creatures:
            blocked |= covered(place, battle.creatures[name].tail(owner & 1))
        elif name != "fire_wall":
            (blocked if name == "obstacle" else stoppers).add(place)
    creature = battle.creatures.get(names[stack["kind"]])
    if creature is None or not playable(start):
        return []
    tail = creature.tail(int(stack["owner"]) & 1)
    known = set(filter(playable, blocked)), set(filter(playable, stoppers))
    return HexRouter().reach(Mover(start, *known, tail, creature.flies), creature.speed)
