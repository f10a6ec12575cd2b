"""One query's answer: the layers that it asked for, as far as its sight allows."""

import msgspec

from wayfield_lab.rulesets import tools_for
from wayfield_lab.viewer.plans import Plans
from wayfield_lab.viewer.replay_index import Life
from wayfield_lab.viewer.sight import Sight
from wayfield_lab.viewer.window import NodeGrid
from wayfield_lab.why.history import Moment
from wayfield_lab.why.rts import explain
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import Point
from wayfield_protocol.kinds import Footprint
from wayfield_server.inspection import Query

NOT_OURS = "Only your own team's units are explained."


class Why(msgspec.Struct, frozen=True):
    unit: int
    sentences: list[str]
    history: list[Moment] = []


class Answer(msgspec.Struct, omit_defaults=True):
    """Points are in world units."""

    tick: int
    note: str = ""  # why a layer is missing
    why: Why | None = None
    life: Life | None = None  # in a replay, of a first unit that is not there at this tick
    routes: dict[int, list[Point]] = {}  # the waypoints that each unit has left
    goals: dict[int, Point] = {}
    flow: NodeGrid | None = None
    flow_goal: Point | None = None
    pathing: NodeGrid | None = None
    portals: list[list[float]] = []
    hulls: list[list[Point]] = []
    blockers: list[tuple[int, int]] = []  # a unit, and the one in its way
    queue: list[tuple[int, int]] = []  # a unit, and its place
    shapes: dict[int, Footprint] = {}
    range: list[int] = []  # hexes
    move: list[Point] = []  # a stack's present or last, from its start


def answer(sight: Sight, query: Query, plans: Plans) -> Answer:
    """Raises `InputError` for a kind that is not a unit's."""
    found = Answer(sight.tick, routes=plans.routes)
    tools_for(sight.scenario).add_layers(found, sight, query, plans)
    return found


def add_why(found: Answer, sight: Sight, query: Query) -> None:
    if "why" in query.layers and query.units:
        found.why = _why(sight, query.units[0])


def _why(sight: Sight, unit: int) -> Why:
    # A hidden unit, a dead one and an unused id all get the same words.
    if sight.owners is not None and not sight.ours([unit]):
        return Why(unit, [NOT_OURS])
    try:
        told = explain(sight.scenario, sight.history(unit), unit)
    except InputError as error:
        return Why(unit, [f"{str(error).capitalize()}."])
    return Why(unit, told.sentences, told.history)
