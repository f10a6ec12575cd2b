"""Build and repair."""

from wayfield_protocol.codes import EventType, MoveClass, Phase, Reason
from wayfield_protocol.orders import Build, Repair
from wayfield_sim.behaviours.displacement import (
    clear_ground,
    keep_out_of_pocket,
    room_of,
    units_over,
)
from wayfield_sim.behaviours.orders import OrderRules, fill_tasks, start_tasks
from wayfield_sim.behaviours.prices import can_make, check_price, pay, shortfall
from wayfield_sim.behaviours.reach import go_to_touch, touches
from wayfield_sim.behaviours.tasks import enter_phase, fail, finish
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import length
from wayfield_sim.movement.service import Goal, Status, change_goal, face, go_to_point
from wayfield_sim.terrain.footprints import can_place, clashes, ground_takes, nearest_point
from wayfield_sim.world.commands import Command, Selection
from wayfield_sim.world.fog import knows, sees
from wayfield_sim.world.lifecycle import (
    corner_of,
    count_as_finished,
    create,
    enter,
    has_free_id,
    middle_of,
)
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import BLOCK_SHIFT
from wayfield_sim.world.store import World, edit, report, traits_of

_FOUNDATION_SHARE = 10  # a new building starts with this part of its hit points


@kernel
def _gap_to_site(world: World, unit: Entity, kind: int, x: int, y: int) -> int:
    shape = world.traits[kind].shape
    cell_x, cell_y = corner_of(world, shape, x, y)
    edge_x, edge_y = nearest_point(world.terrain, shape, cell_x, cell_y, unit.x, unit.y)
    return length(edge_x - unit.x, edge_y - unit.y) - traits_of(world, unit).radius


@kernel
def _seems_buildable(world: World, team: int, shape: int, cell_x: int, cell_y: int) -> bool:
    """`can_place` on the map as the team knows it."""
    if not world.settings.fog:
        return can_place(world.terrain, shape, cell_x, cell_y)
    for number in range(1, world.clock.rows):
        other, site = world.entities[number], world.fixtures[number]
        if (
            not traits_of(world, other).mobile
            and clashes(
                world.terrain, shape, site.shape, site.cell_x - cell_x, site.cell_y - cell_y
            )
            and knows(world, team, other)
        ):
            return False
    return ground_takes(world.terrain, shape, cell_x, cell_y)


@kernel
def site_seems_clear(world: World, team: int, kind: int, x: int, y: int) -> bool:
    """Whether the team knows of nothing on the site, but for friends, who will move."""
    shape = world.traits[kind].shape
    cell_x, cell_y = corner_of(world, shape, x, y)
    if not _seems_buildable(world, team, shape, cell_x, cell_y):
        return False
    for place in range(units_over(world, shape, x, y)):
        other = world.entities[world.nearby_units[place]]
        stranger = other.team != team and traits_of(world, other).move_class != MoveClass.AIR
        if stranger and sees(world, team, other) and _gap_to_site(world, other, kind, x, y) < 0:
            return False
    return True


@kernel
def _already_founded(world: World, unit: Entity) -> int:
    """The building that another of the owner's workers has begun on this site, or 0."""
    other = world.space.fixtures[unit.goal_y >> BLOCK_SHIFT, unit.goal_x >> BLOCK_SHIFT] + 0
    while other:
        found = world.entities[other]
        same_place = found.x == unit.goal_x and found.y == unit.goal_y
        if same_place and found.kind == unit.product and found.owner == unit.owner:
            return other
        other = world.space.discs[other].next
    return 0


@kernel
def _found(world: World, unit: Entity) -> Reason:
    """Pay for the building and put down its footprint, or say why that cannot be done."""
    traits = world.traits[unit.product]
    cell_x, cell_y = corner_of(world, traits.shape, unit.goal_x, unit.goal_y)
    if not (
        can_place(world.terrain, traits.shape, cell_x, cell_y)
        and site_seems_clear(world, unit.team, unit.product, unit.goal_x, unit.goal_y)
    ):
        return Reason.SITE_BLOCKED
    fault = shortfall(world, unit.owner, unit.product, 1)
    if fault:
        return fault
    if not has_free_id(world):
        return Reason.ENTITY_LIMIT
    pay(world, unit.owner, unit.product, 1)
    room_before = room_of(world, unit)
    building = create(world, unit.product, unit.owner, unit.goal_x, unit.goal_y)
    building.hp = max(1, traits.hp // _FOUNDATION_SHARE)
    world.fixtures[building.id].work_left = traits.build_ticks
    enter(world, building)
    report(world, EventType.BUILD_STARTED, unit, Reason.NONE).target = building.id
    clear_ground(world, building)
    keep_out_of_pocket(world, unit, building, room_before)
    unit.target = building.id
    return Reason.NONE


@kernel
def _work(world: World, unit: Entity, building: Entity) -> None:
    """Hit points come at the rate that builds the whole in its `build_ticks`, for each worker."""
    traits, site = traits_of(world, building), world.fixtures[edit(world, building.id).id]
    total = traits.hp - traits.hp // _FOUNDATION_SHARE
    done = traits.build_ticks - site.work_left if site.work_left else unit.work_ticks
    gain = (done + 1) * total // traits.build_ticks - done * total // traits.build_ticks
    building.hp = min(traits.hp, building.hp + gain)
    unit.work_ticks += 1
    face(world, unit, building.x, building.y)
    if site.work_left:
        site.work_left -= 1
        if not site.work_left:
            count_as_finished(world, building, 1)
            report(world, EventType.BUILD_DONE, building, Reason.NONE)


@kernel
def _go_and_work(world: World, unit: Entity, building: Entity, until_whole: bool) -> None:
    whole = building.hp >= traits_of(world, building).hp or not until_whole
    if not building.alive:
        fail(world, unit, Reason.TARGET_GONE)
    elif whole and not world.fixtures[building.id].work_left:
        finish(world, unit, Reason.NONE)
    elif touches(world, unit, building) or (
        unit.phase == Phase.WORKING and unit.moved_tick <= unit.arrival_tick
    ):
        if unit.phase != Phase.WORKING:
            enter_phase(world, unit, Phase.WORKING)
        _work(world, unit, building)
    else:
        unit.phase = Phase.TO_SITE
        status = go_to_touch(world, unit, building)
        if status == Status.UNREACHABLE:
            fail(world, unit, Reason.ROUTE_UNREACHABLE)
        elif status == Status.ARRIVED:  # the route's end counts, as it does for a depot
            enter_phase(world, unit, Phase.WORKING)
            unit.arrival_tick = world.clock.tick


@kernel
def repair(world: World, unit: Entity) -> None:
    _go_and_work(world, unit, world.entities[unit.target], True)


@kernel
def build(world: World, unit: Entity) -> None:
    founded = 0 if unit.target else _already_founded(world, unit)
    if founded:
        unit.target = founded
        change_goal(world, unit)
    if unit.target:
        _go_and_work(world, unit, world.entities[unit.target], False)
        return
    unit.phase = Phase.TO_SITE
    gap = _gap_to_site(world, unit, unit.product, unit.goal_x, unit.goal_y)
    if gap <= traits_of(world, unit).step and not unit.lodged:
        enter_phase(world, unit, Phase.TO_SITE)
        fault = _found(world, unit)
        if fault:
            fail(world, unit, fault)
        return
    status = go_to_point(world, unit, Goal.FIXTURE, unit.goal_x, unit.goal_y)
    if status == Status.CROWDED:
        fail(world, unit, Reason.MOVEMENT_BLOCKED)
    elif status != Status.UNDER_WAY and unit.moved_tick != world.clock.tick:
        clear = site_seems_clear(world, unit.team, unit.product, unit.goal_x, unit.goal_y)
        fail(world, unit, Reason.ROUTE_UNREACHABLE if clear else Reason.SITE_BLOCKED)


@kernel
def _check_repair(world: World, unit: Entity, command: Command) -> Reason:
    traits, target = traits_of(world, unit), world.entities[command.target]
    if not (traits.mobile and traits.builder):
        return Reason.NOT_CAPABLE
    is_friendly_building = not traits_of(world, target).mobile and target.team == unit.team
    return Reason.NONE if is_friendly_building else Reason.WRONG_TARGET


@kernel
def _check_builder(world: World, unit: Entity, command: Command) -> Reason:
    return Reason.NONE if can_make(world, unit, command.kind, mobile=False) else Reason.NOT_CAPABLE


@kernel
def _check_build(world: World, command: Command, units: Selection) -> Reason:
    fault = check_price(world, command, units, 1)
    if fault:
        return fault
    team = world.entities[units[0]].team
    clear = site_seems_clear(world, team, command.kind, command.x, command.y)
    return Reason.NONE if clear else Reason.SITE_BLOCKED


@kernel
def _give_build(world: World, command: Command, units: Selection) -> None:
    """Each builder's goal is the middle of the site, once that is snapped to the grid."""
    shape = world.traits[command.kind].shape
    cell_x, cell_y = corner_of(world, shape, command.x, command.y)
    fill_tasks(world, command, units)
    for member in range(len(units)):
        task = world.tasks[member]
        task.goal_x, task.goal_y = middle_of(world, shape, cell_x, cell_y)
    start_tasks(world, command, units)


ORDERS = (
    OrderRules(Repair, check_unit=_check_repair, unit_turn=repair),
    OrderRules(
        Build, check_unit=_check_builder, check=_check_build, apply=_give_build, unit_turn=build
    ),
)
