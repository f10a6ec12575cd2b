"""One query's answer: the layers that it asked for, as far as its sight allows."""

import msgspec

from wayfield_lab.viewer.ground import Lattice, hulls_round, own_footprints
from wayfield_lab.viewer.hexes import range_of
from wayfield_lab.viewer.plans import FollowedField, Plans
from wayfield_lab.viewer.sight import Sight
from wayfield_lab.viewer.window import NodeGrid, Window
from wayfield_lab.why.hex import tell_stack
from wayfield_lab.why.history import Moment
from wayfield_lab.why.rts import explain
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import Point
from wayfield_protocol.hex_board import centre
from wayfield_protocol.hex_scenario import HexScenario
from wayfield_protocol.kinds import Footprint
from wayfield_protocol.limits import FINE
from wayfield_protocol.scenario import Scenario
from wayfield_server.inspection import Query

_FLOW_CELLS_MAX = 1024 * 1024  # a field takes the whole map, whatever part is shown
_NOT_OURS = "Only your own team's units are explained."


class Why(msgspec.Struct, frozen=True):
    unit: int
    sentences: list[str]
    history: list[Moment] = []


class Answer(msgspec.Struct, omit_defaults=True):
    """Points are in world units."""

    tick: int
    note: str = ""  # why a layer is missing
    why: Why | None = None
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
    if isinstance(sight.scenario, HexScenario):
        _add_battle(found, sight, sight.scenario, query)
        return found
    _add_ground(found, sight, sight.scenario, query)
    _add_traffic(found, sight, query)
    if plans.field:
        _add_flow(found, sight, sight.scenario, query, plans.field)
    if "why" in query.layers and query.units:
        found.why = _why(sight, query.units[0])
    return found


def _add_ground(found: Answer, sight: Sight, scenario: Scenario, query: Query) -> None:
    if query.layers & {"pathing", "sectors"}:
        lattice = Lattice(
            scenario, sight.rows, query.kind, Window.over(scenario.ground, query.area)
        )
        found.pathing = lattice.legal() if "pathing" in query.layers else None
        found.portals = lattice.portals() if "sectors" in query.layers else []
    if "hulls" in query.layers:
        for unit in sight.ours(query.units[:1]):
            found.hulls = hulls_round(scenario, sight.rows, unit)
    if "shapes" in query.layers:
        found.shapes = own_footprints(scenario, sight.rows)


def _add_flow(
    found: Answer, sight: Sight, scenario: Scenario, query: Query, field: FollowedField
) -> None:
    ground = scenario.ground
    if ground.width * ground.height > _FLOW_CELLS_MAX:
        found.note = "This map is too large for flow arrows."
        return
    lattice = Lattice(scenario, sight.rows, field.kind, Window(0, 0, ground.width, ground.height))
    if flow := lattice.flow(field.goal, Window.over(ground, query.area)):
        found.flow, found.flow_goal = flow


def _add_traffic(found: Answer, sight: Sight, query: Query) -> None:
    ours = sight.rows[sight.is_ours()]
    if "blockers" in query.layers:
        found.blockers = ours[ours["blocker"] > 0][["id", "blocker"]].tolist()
    if "queue" in query.layers:
        found.queue = ours[ours["queue_place"] > 0][["id", "queue_place"]].tolist()
    if "route" in query.layers:
        found.goals = {
            int(unit["id"]): (int(unit["goal_x"]) / FINE, int(unit["goal_y"]) / FINE)
            for unit in sight.ours(query.units)
            if unit["goal_x"] or unit["goal_y"]
        }


def _why(sight: Sight, unit: int) -> Why:
    # A hidden unit, a dead one and an unused id all get the same words.
    if sight.owners is not None and not sight.ours([unit]):
        return Why(unit, [_NOT_OURS])
    try:
        told = explain(sight.scenario, sight.history(unit), unit)
    except InputError as error:
        return Why(unit, [f"{str(error).capitalize()}."])
    return Why(unit, told.sentences, told.history)


def _add_battle(found: Answer, sight: Sight, battle: HexScenario, query: Query) -> None:
    unit = query.units[0] if query.units else 0
    if not 1 <= unit <= len(battle.stacks):
        return
    if sight.owners is not None and battle.stacks[unit - 1].owner not in sight.owners:
        found.why = Why(unit, [_NOT_OURS]) if "why" in query.layers else None
        return
    if "range" in query.layers:
        for stack in sight.ours([unit]):
            found.range = range_of(battle, sight.rows, stack)
    if query.layers & {"why", "route"}:
        story = tell_stack(battle, sight.history(unit), unit, sight.tick)
        if "why" in query.layers:
            found.why = Why(unit, [line[0].upper() + line[1:] for line in story.lines()])
        if "route" in query.layers and story.move:
            places = story.move.start, *(step.hex for step in story.move.steps)
            found.move = [centre(place) for place in places]
