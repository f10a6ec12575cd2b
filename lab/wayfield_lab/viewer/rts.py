"""The viewer's layers for a real-time match."""

from wayfield_lab.viewer.answers import Answer, add_why
from wayfield_lab.viewer.ground import Lattice, hulls_round, own_footprints
from wayfield_lab.viewer.plans import FollowedField, Plans
from wayfield_lab.viewer.sight import Sight
from wayfield_lab.viewer.window import Window
from wayfield_protocol.limits import FINE
from wayfield_protocol.scenario import Scenario
from wayfield_server.inspection import Query

_FLOW_CELLS_MAX = 1024 * 1024  # a field takes the whole map, whatever part is shown


def add_layers(found: Answer, sight: Sight, scenario: Scenario, query: Query, plans: Plans) -> None:
    _add_ground(found, sight, scenario, query)
    _add_traffic(found, sight, query)
    if plans.field:
        _add_flow(found, sight, scenario, query, plans.field)
    add_why(found, sight, query)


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
