"""The tree's half of a harvest. This is the one behaviour that changes its own target."""

from wayfield_protocol.codes import EventType, Phase, Reason
from wayfield_protocol.limits import FINE
from wayfield_sim.behaviours.death import destroy
from wayfield_sim.behaviours.nearest import NO_BEST, add_candidate, detour_length, take_candidate
from wayfield_sim.behaviours.reach import go_to_remembered, go_to_touch
from wayfield_sim.behaviours.stock import credit
from wayfield_sim.behaviours.tasks import enter_phase, fail, finish
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import length, squared, step_along
from wayfield_sim.movement.placing import free_side, near_side
from wayfield_sim.movement.service import Status, check_footing, face, is_jostled, update_solidity
from wayfield_sim.terrain.queries import approach, closest_legal, closest_reachable, connected
from wayfield_sim.world.lifecycle import middle_of, move_to
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import BLOCK_SHIFT, span
from wayfield_sim.world.store import World, edit, report, traits_of

SEARCH_RADIUS = 900 * FINE
_CLICK_WEIGHT = 2  # a step away from a tree that was clicked counts as this many steps of walking


@kernel
def _in_reach(world: World, unit: Entity, tree: Entity, x: int, y: int) -> bool:
    """Measured to the middle of the footprint, which the grid may have moved off the tree's."""
    reach, site = traits_of(world, unit).tree_reach, world.fixtures[tree.id]
    middle_x, middle_y = middle_of(world, site.shape, site.cell_x, site.cell_y)
    return squared(middle_x - x, middle_y - y) <= reach * reach


@kernel
def _place_to_work(
    world: World, unit: Entity, tree: Entity, start: tuple[int, int], needs_room: bool
) -> tuple[bool, int, int]:
    """Whether the unit could work the tree, coming from a point, and where it would stand."""
    (x, y), site = start, world.fixtures[tree.id]
    if _in_reach(world, unit, tree, x, y):
        return True, x, y
    if needs_room:
        found, x, y = free_side(world, unit, tree.id)
    elif unit.lodged or unit.no_pathing:
        found, x, y = near_side(world, unit, tree.id)
    else:
        body = traits_of(world, unit).body
        found, x, y = approach(world.terrain, body, site.shape, site.cell_x, site.cell_y, x, y)
    return found and _in_reach(world, unit, tree, x, y), x, y


@kernel
def _list_trees(world: World, unit: Entity, start: tuple[int, int], clicked: int) -> int:
    """Make candidates of the trees round the start, or round a clicked one, and count them."""
    space, count, (x, y) = world.space, 0, start
    wanted = traits_of(world, world.entities[unit.target]).resource
    if clicked:
        body, tree = traits_of(world, unit).body, world.entities[clicked]
        _, x, y = closest_reachable(world.terrain, body, x, y, tree.x, tree.y)
    south, north = span(y, SEARCH_RADIUS, BLOCK_SHIFT, space.fixtures.shape[0])
    west, east = span(x, SEARCH_RADIUS, BLOCK_SHIFT, space.fixtures.shape[1])
    for row in range(south, north):
        for column in range(west, east):
            other = space.fixtures[row, column] + 0
            while other:
                disc, tree = space.discs[other], world.entities[other]
                off = length(disc.x - x, disc.y - y)
                traits = traits_of(world, tree)
                is_alike = traits.is_tree and traits.resource == wanted
                if is_alike and off < SEARCH_RADIUS and other != unit.target:
                    distance = length(disc.x - start[0], disc.y - start[1])
                    add_candidate(
                        world, count, other, distance + (_CLICK_WEIGHT * off if clicked else 0)
                    )
                    count += 1
                other = disc.next
    return count


@kernel
def _nearest_tree(
    world: World, unit: Entity, start: tuple[int, int], clicked: int, needs_room: bool
) -> int:
    """The workable tree that is nearest on foot to a point, but for the present one.

    In place of a tree that was `clicked`, being near to that counts as well.
    """
    best, least = 0, NO_BEST
    for left in range(_list_trees(world, unit, start, clicked), 0, -1):
        tree, distance = take_candidate(world, left)
        if distance >= least:
            break
        found, x, y = _place_to_work(world, unit, world.entities[tree], start, needs_room)
        if found:
            distance += detour_length(world, unit, start[0], start[1], x, y)
            if distance < least:
                best, least = tree, distance
    return best


@kernel
def _switch_to(world: World, unit: Entity, tree: int, reason: Reason) -> None:
    report(world, EventType.RETARGETED, unit, reason).target = unit.target
    enter_phase(world, unit, Phase.TO_TREE)
    unit.target = tree


@kernel
def _replace_tree(world: World, unit: Entity, tree: Entity, reason: Reason) -> None:
    """Take a tree near the old one; failing that, the nearest to the worker."""
    x, y = tree.x + 0, tree.y + 0
    if tree.alive and not unit.lodged:
        other = _nearest_tree(world, unit, (unit.x, unit.y), tree.id, False)
    else:
        if not unit.lodged:
            body = traits_of(world, unit).body
            _, x, y = closest_reachable(world.terrain, body, unit.x, unit.y, x, y)
        other = _nearest_tree(world, unit, (x, y), 0, False)
    other = other or _nearest_tree(world, unit, (unit.x, unit.y), 0, False)
    if other:
        _switch_to(world, unit, other, reason)
    elif unit.amount:
        enter_phase(world, unit, Phase.RETURNING)
    else:
        fail(world, unit, Reason.NO_TREE)


@kernel
def _why_out_of_reach(world: World, unit: Entity, tree: Entity) -> Reason:
    """A route to a buried tree ends short of it; one to a tree on other ground does not exist."""
    body = traits_of(world, unit).body
    found, x, y = closest_legal(world.terrain, body, tree.x, tree.y)
    if found and connected(world.terrain, body, unit.x, unit.y, x, y):
        return Reason.ROUTE_GOAL_OUT_OF_RANGE
    return Reason.ROUTE_UNREACHABLE


@kernel
def _walk_to_tree(world: World, unit: Entity, tree: Entity) -> None:
    status = go_to_touch(world, unit, tree)
    if status == Status.UNREACHABLE:
        _replace_tree(world, unit, tree, _why_out_of_reach(world, unit, tree))
    elif status == Status.ARRIVED and not _in_reach(world, unit, tree, unit.x, unit.y):
        _replace_tree(world, unit, tree, Reason.ROUTE_GOAL_OUT_OF_RANGE)
    elif status == Status.CROWDED or (
        is_jostled(world, unit) and length(tree.x - unit.x, tree.y - unit.y) < SEARCH_RADIUS // 2
    ):
        other = _nearest_tree(world, unit, (unit.x, unit.y), 0, True)
        if other:
            _switch_to(world, unit, other, Reason.MOVEMENT_BLOCKED)


@kernel
def _chop(world: World, unit: Entity, tree: Entity) -> None:
    traits = traits_of(world, unit)
    face(world, unit, tree.x, tree.y)
    unit.work_ticks += 1
    if unit.work_ticks < traits.chop_ticks:
        return
    resource = traits_of(world, tree).resource
    load = world.loads[unit.kind, resource]
    cut = max(0, min(traits.chop, load - unit.amount, tree.amount))
    unit.work_ticks = 0
    unit.amount += cut
    unit.carrying = resource if unit.amount else 0
    edit(world, tree.id).amount -= cut
    if not tree.amount:
        destroy(world, tree, Reason.DEPLETED)
    if unit.amount >= load:
        enter_phase(world, unit, Phase.RETURNING)


@kernel
def _harvest_from_inside(world: World, unit: Entity, tree: Entity) -> None:
    """A wisp drifts into its tree and yields its resource from there, leaving the tree whole."""
    traits, east, north = traits_of(world, unit), tree.x - unit.x, tree.y - unit.y
    if (east or north) and unit.window and unit.passing:
        dx, dy = step_along(east, north, length(east, north), traits.step)
        face(world, unit, tree.x, tree.y)
        move_to(world, unit, unit.x + dx, unit.y + dy)
        check_footing(world, unit)
    unit.passing = True
    update_solidity(world, unit)
    unit.work_ticks += 1
    if unit.work_ticks >= traits.chop_ticks:
        unit.work_ticks = 0
        resource = traits_of(world, tree).resource
        credit(world, unit, resource, world.loads[unit.kind, resource], tree.id)
        if unit.queued:
            finish(world, unit, Reason.NONE)


@kernel
def work_tree(world: World, unit: Entity, tree: Entity) -> None:
    if not tree.alive:
        if unit.phase != Phase.TO_TREE:
            enter_phase(world, unit, Phase.TO_TREE)
        if not go_to_remembered(world, unit, tree):
            _replace_tree(world, unit, tree, Reason.TARGET_GONE)
        return
    phase = Phase.CHOPPING if _in_reach(world, unit, tree, unit.x, unit.y) else Phase.TO_TREE
    if unit.phase != phase:
        enter_phase(world, unit, phase)
    if phase == Phase.TO_TREE:
        _walk_to_tree(world, unit, tree)
    elif traits_of(world, unit).lives_in_tree:
        _harvest_from_inside(world, unit, tree)
    else:
        _chop(world, unit, tree)
