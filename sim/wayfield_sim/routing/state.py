"""What routing remembers from tick to tick, and so what is hashed and saved."""

from enum import IntEnum, auto
from typing import Annotated

import numpy as np

from wayfield_protocol.codes import RouterKind
from wayfield_protocol.limits import ENTITIES_MAX
from wayfield_protocol.scenario import Rules
from wayfield_sim.compiler.bits import fold_words
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import (
    Derived,
    PerEntity,
    Record,
    Running,
    Stack,
    Store,
    Table,
    Table2,
    Used,
    Vector,
    Within,
)
from wayfield_sim.digest import replaced
from wayfield_sim.routing.planner import Planner, make_planner
from wayfield_sim.terrain.layout import Terrain

ROWS = ENTITIES_MAX + 1
WAYPOINTS_MAX = 32
WAYPOINTS_PER_PLAN = 24  # the most waypoints that one plan gives; the rest are room for detours
SEARCH_SHARE = 16  # a team's jump points a tick, for each unit of `path_work_budget`
LARGE_MAP_CELLS = 1024 * 1024
_WEIGHTED_NODE_WORK = 4  # a field over weighted ground spreads this many times slower
SCAN_BUDGET = 1 << 20  # a team's reads a tick, outside its searches and fields

X = Annotated[int, Within(0, "x")]
Y = Annotated[int, Within(0, "y")]
Node = Annotated[int, Within(0, "nodes")]
BodyIndex = Annotated[int, Within(0, "bodies")]
Count = Annotated[int, Within(0, 1 << 47)]
Place = Annotated[int, Within(0, 1 << 24)]


class RouteStatus(IntEnum):
    READY = 0
    PENDING = auto()
    UNREACHABLE = auto()


class Waypoint(Record):
    x: X
    y: Y


class Route(Record):
    """One unit's way to its goal."""

    goal_x: X
    goal_y: Y
    left: Annotated[int, Within(0, WAYPOINTS_MAX + 1)]  # waypoints, the present one included
    next_x: X  # the present waypoint
    next_y: Y
    checked: Count  # `closings` when the path was last known to be clear
    body: BodyIndex
    router: RouterKind
    planned_by: RouterKind  # what `router` goes back to after a detour
    detours: Annotated[int, Within(0, WAYPOINTS_MAX + 1)]  # leading waypoints that were inserted
    leg_x: X  # where the present leg was planned to start
    leg_y: Y
    rejoining: bool  # the present waypoint only leads back to the path

    group_size: Count
    anchor_x: X
    anchor_y: Y
    with_group: bool  # its next path is to follow the group's, which runs from origin to anchor
    origin_x: X
    origin_y: Y
    group_body: BodyIndex  # the widest in the group

    team: Annotated[int, Within(0, "teams")]
    place: Place  # in the team's queue, from 1
    from_x: X  # where it waits
    from_y: Y
    target: Node  # the goal of the field that it waits for
    wants_field: bool
    redirected: bool  # it has already given up one half-built field in this wait
    waited: bool  # the path was waited for, so it is worth keeping while the goal drifts
    no_detour: bool  # in this wait, a search for a nearby detour has failed
    hopeless: bool  # no router could price the way, although there is one


class Field(Record):
    """A shared field. Its prices follow from its goal, its progress and its snapshot."""

    generation: Count  # 0 for an empty slot; a team never uses one twice
    body: BodyIndex
    goal: Node
    progress: Count  # flood entries taken
    last_used: Count
    stale: bool  # the terrain is no longer as in its snapshot


class Team(Record):
    scan_spent: Count
    search_spent: Count  # this tick
    field_spent: Count
    nearby_spent: Count
    depth: Place  # the last place in the queue
    job_x: X  # where the first in the queue is going
    job_y: Y
    job_generation: Count  # the field last worked on
    generations: Count
    uses: Count


class Summary(Record):
    """How many units have a route's row, and the latest edit of the terrain."""

    rows: Annotated[int, Within(0, ROWS + 1)]
    closings: Count  # edits that may have blocked something
    closed_x0: int  # the cells of the last one
    closed_y0: int
    closed_x1: int
    closed_y1: int


class Settings(Record):
    forced: RouterKind
    field_budget: int
    search_budget: int
    search_cap: int  # for one search, which then gives way to a field
    fields_each: int


class Digests(Record):
    units: int
    waypoints: int
    fields: int
    snapshots: int


class Routes(Store):
    ledger: Summary
    teams: Table[Team]
    units: Annotated[PerEntity[Table[Route]], Used("ledger.rows"), Running("digests.units")]
    # Each unit's waypoints after the present one, the last first.
    waypoints: Annotated[
        PerEntity[Table2[Waypoint]], Used("ledger.rows"), Running("digests.waypoints")
    ]
    fields: Annotated[Table[Field], Running("digests.fields")]
    # Each field's legal nodes, as they were when it began.
    snapshots: Annotated[Stack[np.int64], Within(-1 << 63, 1 << 63), Running("digests.snapshots")]

    settings: Derived[Settings]
    digests: Derived[Digests]
    planner: Derived[Planner]
    # What each unit queues for, so that equals find each other.
    wanted: Derived[PerEntity[Vector[np.int64]]]
    line: Derived[PerEntity[Vector[np.int64]]]  # a heap, while entities are sorted


def make_routes(terrain: Terrain, teams: int, rules: Rules) -> Routes:
    extent = terrain.extent
    large = extent.width * extent.height > LARGE_MAP_CELLS
    fields_each = 2 if large else 4
    routes = Routes(
        teams=teams,
        waypoints=(0, WAYPOINTS_MAX),
        fields=teams * fields_each,
        snapshots=(teams * fields_each, *terrain.legal.shape[1:]),
        planner=make_planner(terrain, teams * fields_each),
    )
    settings, budget = routes.settings, rules.path_work_budget
    settings.forced = (
        RouterKind.NONE if rules.routing == "auto" else RouterKind[rules.routing.upper()]
    )
    # A field can stop and go on in the next tick, so on a large map fields take the larger share.
    field_share = SEARCH_SHARE // _WEIGHTED_NODE_WORK if extent.weighted else SEARCH_SHARE
    shares = (field_share, 1) if large else (1, SEARCH_SHARE)
    settings.field_budget, settings.search_budget = (budget * share for share in shares)
    settings.search_cap, settings.fields_each = budget, fields_each
    return routes


def route_limits(routes: Routes, terrain: Terrain) -> dict[str, int]:
    """The limits that routing's own `Within` marks name."""
    return {"nodes": terrain.moves.shape[1]}


@kernel
def routed_body(route: Route) -> int:
    """The body that its next path is searched for."""
    return route.group_body if route.with_group else route.body


@kernel
def edit(routes: Routes, unit: int) -> int:
    """Call before writing to a unit's route, and give the result to `commit` afterwards."""
    routes.ledger.rows = max(routes.ledger.rows, unit + 1)
    return fold_words(routes.units[unit])


@kernel
def commit(routes: Routes, unit: int, before: int) -> None:
    after = fold_words(routes.units[unit])
    routes.digests.units = replaced(routes.digests.units, unit, before, after)
