"""Walking up to a point, a footprint or a moving unit. The caller says how near is near enough."""

from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import length
from wayfield_sim.movement.occupancy import is_taken
from wayfield_sim.movement.placing import free_side
from wayfield_sim.movement.priority import contest
from wayfield_sim.movement.settling import SETTLE_TICKS
from wayfield_sim.movement.travel import Progress, head_for, travel, work_loose
from wayfield_sim.routing.service import join_group
from wayfield_sim.terrain.fit import fits
from wayfield_sim.terrain.footprints import nearest_point
from wayfield_sim.terrain.queries import approach, closest_reachable
from wayfield_sim.world.fixed import Policy
from wayfield_sim.world.fog import gone_unseen
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of

_DRIFT_MIN = 16 * FINE
_DRIFT_SHARE = 4  # a chase is routed again when its quarry has moved this part of the distance
_SIDE_SEARCH_DISTANCE = 384 * FINE


@kernel
def gap_from(world: World, unit: Entity, x: int, y: int, other: Entity) -> int:
    """From the unit's edge, were it at this point, to another's or to a fixture's blocked cells."""
    ours, theirs = traits_of(world, unit), traits_of(world, other)
    if theirs.mobile:
        return length(other.x - x, other.y - y) - ours.radius - theirs.radius
    site = world.fixtures[other.id]
    edge_x, edge_y = nearest_point(world.terrain, site.shape, site.cell_x, site.cell_y, x, y)
    return length(edge_x - x, edge_y - y) - ours.radius


@kernel
def gap_to(world: World, unit: Entity, other: Entity) -> int:
    return gap_from(world, unit, unit.x, unit.y, other)


@kernel
def insist(world: World, unit: Entity) -> None:
    """Ask for room at a crowded destination, for an order that cannot settle short of it."""
    if world.settings.policy != Policy.DIRECT_WAIT:
        contest(world, unit)


@kernel
def touches(world: World, unit: Entity, fixture: Entity) -> bool:
    """Near enough to enter, deliver or work: within one step of the footprint."""
    return gap_to(world, unit, fixture) <= traits_of(world, unit).step


@kernel
def near_side(world: World, unit: Entity, fixture: int) -> tuple[bool, int, int]:
    """Where the unit would meet a footprint, if it can reach it at all."""
    site = world.fixtures[fixture]
    if unit.no_pathing or unit.lodged:
        return True, world.entities[fixture].x, world.entities[fixture].y
    body = traits_of(world, unit).body
    return approach(world.terrain, body, site.shape, site.cell_x, site.cell_y, unit.x, unit.y)


@kernel
def head_near(world: World, unit: Entity, x: int, y: int) -> bool:
    """Head for a point, or the closest that the unit can reach."""
    found = True
    if not unit.no_pathing:
        body = traits_of(world, unit).body
        found, x, y = closest_reachable(world.terrain, body, unit.x, unit.y, x, y)
    if found:
        head_for(world, unit, x, y)
    return found


@kernel
def _dest_holds(world: World, unit: Entity) -> bool:
    """Whether it has a destination that nothing has been built over since."""
    body = traits_of(world, unit).body
    return unit.has_dest and (
        unit.no_pathing or fits(world.terrain, body, unit.dest_x, unit.dest_y)
    )


@kernel
def _come_loose(world: World, unit: Entity, x: int, y: int) -> Progress:
    return Progress.UNDER_WAY if work_loose(world, unit, x, y) else Progress.UNREACHABLE


@kernel
def continue_leg(world: World, unit: Entity, reach: int) -> Progress:
    """Travel on. If the terrain has closed on the destination, the next tick chooses another."""
    if unit.clear_steps or _dest_holds(world, unit):
        progress = travel(world, unit, reach)
        if progress != Progress.UNREACHABLE:
            return progress
    unit.has_dest = False
    return Progress.UNDER_WAY


@kernel
def go_to(world: World, unit: Entity, x: int, y: int) -> Progress:
    """Walk to a point, or as near as the terrain allows."""
    if unit.lodged:
        return _come_loose(world, unit, x, y)
    if not unit.has_dest:
        unit.site = unit.leeway = 0
        if not head_near(world, unit, x, y):
            return Progress.UNREACHABLE
        if unit.group > 1:
            join_group(world.routes, unit.id, unit.click_x, unit.click_y, unit.group)
    return continue_leg(world, unit, unit.pace)


@kernel
def go_to_fixture(world: World, unit: Entity, fixture: Entity) -> Progress:
    """Walk to a footprint's near side, or to a free part of it when others stand there.

    CROWDED means that no part is free.
    """
    if unit.lodged:
        return _come_loose(world, unit, fixture.x, fixture.y)
    if not _dest_holds(world, unit):
        found, x, y = near_side(world, unit, fixture.id)
        if not found:
            return Progress.UNREACHABLE
        head_for(world, unit, x, y)
    unit.site, unit.leeway = fixture.id, traits_of(world, unit).step
    close = length(unit.dest_x - unit.x, unit.dest_y - unit.y) < _SIDE_SEARCH_DISTANCE
    due = unit.stuck % SETTLE_TICKS == SETTLE_TICKS // 2
    if close and due and is_taken(world, unit, unit.dest_x, unit.dest_y):
        found, x, y = free_side(world, unit, fixture.id)
        if not found:
            unit.stuck += 1
            return Progress.CROWDED
        head_for(world, unit, x, y)
    progress = continue_leg(world, unit, traits_of(world, unit).step)
    if progress != Progress.CROWDED:
        return progress
    insist(world, unit)
    return Progress.UNDER_WAY


@kernel
def go_in_vain(world: World, unit: Entity, fixture: Entity) -> bool:
    """Walk on to a fixture that has gone unseen. False once the unit can tell that it has."""
    if not gone_unseen(world, unit.team, fixture):
        return False
    return go_to_fixture(world, unit, fixture) == Progress.UNDER_WAY


@kernel
def pursue(world: World, unit: Entity, x: int, y: int, reach: int) -> Progress:
    """Walk after something that moves. UNREACHABLE once there is no getting nearer to it."""
    if unit.lodged:
        return _come_loose(world, unit, x, y)
    drift = length(x - unit.quarry_x, y - unit.quarry_y)
    allowed = max(_DRIFT_MIN, length(x - unit.x, y - unit.y) // _DRIFT_SHARE)
    at_end = unit.x == unit.dest_x and unit.y == unit.dest_y
    if drift > allowed or at_end or not unit.has_dest:
        unit.quarry_x, unit.quarry_y, unit.site = x, y, 0
        if not head_near(world, unit, x, y) or (unit.x == unit.dest_x and unit.y == unit.dest_y):
            return Progress.UNREACHABLE
    progress = continue_leg(world, unit, reach)
    return Progress.UNDER_WAY if progress == Progress.ARRIVED else progress
