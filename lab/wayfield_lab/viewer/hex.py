"""The viewer's layers for a hex battle, from the board as the asker knows it."""

from itertools import takewhile
from typing import Any

from wayfield_lab.viewer.answers import NOT_OURS, Answer, Why
from wayfield_lab.viewer.sight import Sight
from wayfield_lab.why.hex import explain_stack
from wayfield_protocol.codes import Phase
from wayfield_protocol.entities import Rows
from wayfield_protocol.hex_board import NOWHERE, centre, covered, hex_at, playable
from wayfield_protocol.hex_scenario import HexScenario
from wayfield_protocol.limits import FINE
from wayfield_server.inspection import Query
from wayfield_sim.hexes.routes import HexRouter, Mover

_FEATURES = {
    "obstacle": "cannot be entered",
    "moat": "ends the move of a stack that walks into it",
    "quicksand": "ends the move of a stack that walks into it",
    "fire_wall": "burns a stack at each step into it",
}


def add_layers(found: Answer, sight: Sight, battle: HexScenario, query: Query) -> None:
    unit = query.units[0] if query.units else 0
    if not 1 <= unit <= len(battle.stacks):
        if query.units and "why" in query.layers:
            found.why = Why(unit, [_describe_feature(battle, sight.rows, unit)])
        return
    if sight.owners is not None and battle.stacks[unit - 1].owner not in sight.owners:
        found.why = Why(unit, [NOT_OURS]) if "why" in query.layers else None
        return
    if "range" in query.layers:
        for stack in sight.ours([unit]):
            found.range = range_of(battle, sight.rows, stack, _steps_taken(sight, stack))
    if query.layers & {"why", "route"}:
        explanation = explain_stack(battle, sight.history(unit), unit, sight.tick)
        if "why" in query.layers:
            found.why = Why(unit, [line[0].upper() + line[1:] for line in explanation.lines()])
        if "route" in query.layers and explanation.move:
            places = explanation.move.start, *(step.hex for step in explanation.move.steps)
            found.move = [centre(place) for place in places]


def _describe_feature(battle: HexScenario, rows: Rows, entity: int) -> str:
    for kind, x, y in rows[rows["id"] == entity][["kind", "x", "y"]].tolist():
        name, place = list(battle.kinds)[kind], hex_at((x / FINE, y / FINE))
        return f"The {name.replace('_', ' ')} on hex {place} {_FEATURES[name]}."
    return f"No stack or known feature of this battle has the id {entity}."


def _steps_taken(sight: Sight, stack: Any) -> int:
    """Of the move that it is making."""
    if stack["phase"] != Phase.MOVING:
        return 0
    steps = 0
    for frame in takewhile(lambda each: each.tick <= sight.tick, sight.history(int(stack["id"]))):
        for event in frame.events:
            if event.entity == stack["id"] and event.type in ("turn_began", "stepped"):
                steps = steps + 1 if event.type == "stepped" else 0
    return steps


def range_of(battle: HexScenario, rows: Rows, stack: Any, steps_taken: int = 0) -> list[int]:
    """The hexes that it could end a move on, with what is left of its speed."""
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
    return HexRouter().reach(
        Mover(start, *known, tail, creature.flies), creature.speed - steps_taken
    )
