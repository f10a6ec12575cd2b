"""The state of a leg, and the events that tell of it."""

from enum import IntEnum, auto

from wayfield_protocol.codes import EventType, Reason, Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import FINE_CELL, length, squared
from wayfield_sim.routing.service import queue_status
from wayfield_sim.terrain.fit import fits
from wayfield_sim.terrain.footprints import nearest_point
from wayfield_sim.world.crowd.walk import WalkState
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, report, traits_of, walk_of

_ANCHOR_STEPS = 6
_ANCHOR_RADIUS_MAX = 3 * FINE_CELL


class Status(IntEnum):
    """The answer to a request."""

    UNDER_WAY = 0
    ARRIVED = auto()
    CROWDED = auto()  # it is as near as the units standing there allow
    UNREACHABLE = auto()


@kernel
def is_walking(world: World, unit: Entity) -> bool:
    """Whether it has a leg under way, however that is going."""
    return walk_of(world, unit).state != WalkState.STANDING


@kernel
def is_barred(world: World, unit: Entity) -> bool:
    """Whether units that need not move close every way."""
    return walk_of(world, unit).state == WalkState.BARRED


@kernel
def set_barred(world: World, unit: Entity, barred: bool) -> None:
    walk = walk_of(world, unit)
    if barred and walk.state == WalkState.WALKING:
        walk.state = WalkState.BARRED
    elif not barred and walk.state == WalkState.BARRED:
        walk.state = WalkState.WALKING


@kernel
def note_footing(world: World, unit: Entity) -> None:
    """Set `lodged`. A unit that is out of its wall has done with the way out that it chose."""
    body = traits_of(world, unit).body
    lodged = not (unit.no_pathing or fits(world.terrain, body, unit.x, unit.y))
    walk_of(world, unit).has_dest &= lodged or not unit.lodged
    unit.lodged = lodged


@kernel
def short_by(world: World, unit: Entity, x: int, y: int) -> int:
    """How far this point is from any that would do for the unit's present walk."""
    walk = walk_of(world, unit)
    if walk.site:
        site = world.fixtures[walk.site]
        edge_x, edge_y = nearest_point(world.terrain, site.shape, site.cell_x, site.cell_y, x, y)
        return length(edge_x - x, edge_y - y) - traits_of(world, unit).radius - walk.range
    if walk.range:
        return length(walk.quarry_x - x, walk.quarry_y - y) - walk.range
    return length(walk.dest_x - x, walk.dest_y - y)


@kernel
def report_blocked(world: World, unit: Entity, barrier: int) -> None:
    """Name a unit that bars the way. It is said once, until the walker has got on."""
    walk = walk_of(world, unit)
    if not walk.told_blocked:
        walk.told_blocked = True
        report(world, EventType.BLOCKED, unit, Reason.NONE).target = barrier


@kernel
def drop_anchor(world: World, unit: Entity) -> None:
    walk = walk_of(world, unit)
    walk.anchor_x, walk.anchor_y, walk.anchor_tick = unit.x, unit.y, world.clock.tick
    walk.told_blocked = False
    set_barred(world, unit, False)


@kernel
def drag_anchor(world: World, unit: Entity) -> None:
    """Move the anchor up if the walker has left it behind, or has no route to try."""
    walk = walk_of(world, unit)
    radius = min(_ANCHOR_STEPS * unit.pace, _ANCHOR_RADIUS_MAX)
    away = squared(unit.x - walk.anchor_x, unit.y - walk.anchor_y) > radius * radius
    if away or unit.wait == Wait.ROUTE:
        drop_anchor(world, unit)


@kernel
def _report_wait(world: World, unit: Entity, what: EventType) -> None:
    walk, event = walk_of(world, unit), report(world, what, unit, Reason.NONE)
    event.x, event.y = walk.dest_x, walk.dest_y
    event.ticks = world.clock.tick - walk.route_wait_tick
    _, event.depth, job_x, job_y = queue_status(world.routes, unit.team, unit.id)
    if event.depth:
        event.job_x, event.job_y = job_x, job_y


@kernel
def await_route(world: World, unit: Entity) -> None:
    walk = walk_of(world, unit)
    unit.wait = Wait.ROUTE
    if walk.state != WalkState.AWAITING_ROUTE:
        walk.state, walk.route_wait_tick = WalkState.AWAITING_ROUTE, world.clock.tick
        _report_wait(world, unit, EventType.ROUTE_WAIT_BEGIN)


@kernel
def end_route_wait(world: World, unit: Entity) -> None:
    walk = walk_of(world, unit)
    if walk.state == WalkState.AWAITING_ROUTE:
        _report_wait(world, unit, EventType.ROUTE_WAIT_END)
        walk.state, walk.route_wait_tick = WalkState.WALKING, 0
