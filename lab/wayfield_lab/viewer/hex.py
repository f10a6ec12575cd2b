"""The viewer's layers for a hex battle, from the board as the asker knows it."""

from typing import Any

from wayfield_lab.viewer.answers import NOT_OURS, Answer, Why
from wayfield_lab.viewer.sight import Sight
from wayfield_lab.why.hex import explain_stack
from wayfield_protocol.entities import Rows
from wayfield_protocol.hex_board import NOWHERE, centre, covered, hex_at, playable
from wayfield_protocol.hex_scenario import HexScenario
from wayfield_protocol.limits import FINE
from wayfield_server.inspection import Query
from wayfield_sim.hexes.routes import HexRouter, Mover


def add_layers(found: Answer, sight: Sight, battle: HexScenario, query: Query) -> None:
    unit = query.units[0] if query.units else 0
    if not 1 <= unit <= len(battle.stacks):
        return
    if sight.owners is not None and battle.stacks[unit - 1].owner not in sight.owners:
        found.why = Why(unit, [NOT_OURS]) if "why" in query.layers else None
        return
    if "range" in query.layers:
        for stack in sight.ours([unit]):
            found.range = range_of(battle, sight.rows, stack)
    if query.layers & {"why", "route"}:
        explanation = explain_stack(battle, sight.history(unit), unit, sight.tick)
        if "why" in query.layers:
            found.why = Why(unit, [line[0].upper() + line[1:] for line in explanation.lines()])
        if "route" in query.layers and explanation.move:
            places = explanation.move.start, *(step.hex for step in explanation.move.steps)
            found.move = [centre(place) for place in places]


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
