"""Carrying a load to the nearest depot that takes it."""

from wayfield_protocol.codes import EventType, Phase, Reason, Wait
from wayfield_protocol.limits import FINE
from wayfield_protocol.orders import ReturnResources
from wayfield_sim.behaviours.nearest import NO_BEST, add_candidate, detour_length, take_candidate
from wayfield_sim.behaviours.orders import OrderRules
from wayfield_sim.behaviours.reach import gap_to, go_to_touch, touches
from wayfield_sim.behaviours.stock import credit
from wayfield_sim.behaviours.tasks import enter_phase, finish
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement.placing import near_side
from wayfield_sim.movement.service import Status, cancel, is_barred, set_passing
from wayfield_sim.world.commands import Command
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, edit, report, traits_of

_DEPOT_SEARCH_TICKS = 5
_DEPOT_QUEUE_GAP = 320 * FINE  # workers this near to a depot take turns
_NO_WAIT_GAP = 128 * FINE  # a worker this near is quicker to go on than to wait
_KEPT_OUT_TICKS = 80


@kernel
def _list_depots(world: World, unit: Entity) -> int:
    """Make candidates of the owner's finished depots that take the unit's load, and count them."""
    count = 0
    for place in range(world.counters.depots):
        depot = world.entities[world.depots[place]]
        if (
            depot.alive
            and depot.owner == unit.owner
            and traits_of(world, depot).accepts >> unit.carrying & 1
            and not world.fixtures[depot.id].work_left
        ):
            add_candidate(world, count, depot.id, max(gap_to(world, unit, depot), 0))
            count += 1
    return count


@kernel
def _nearest_depot(world: World, unit: Entity) -> int:
    """The nearest on foot of those that the unit can reach."""
    best, least = 0, NO_BEST
    for left in range(_list_depots(world, unit), 0, -1):
        depot, distance = take_candidate(world, left)
        if distance >= least:
            break
        found, x, y = near_side(world, unit, depot)
        if found and (best or left > 1):  # with no rival, the way need not be measured
            distance += detour_length(world, unit, unit.x, unit.y, x, y)
        if found and distance < least:
            best, least = depot, distance
    return best


@kernel
def _find_depot(world: World, unit: Entity) -> bool:
    """Choose a depot. With none it stands, says so once, and looks again now and then."""
    cancel(world, unit)
    if unit.subtarget:  # its depot has just been lost
        unit.no_depot_ticks = 0
    search_is_due = unit.no_depot_ticks % _DEPOT_SEARCH_TICKS == 0
    unit.subtarget = _nearest_depot(world, unit) if search_is_due else 0
    set_passing(world, unit, unit.subtarget != 0 and not world.settings.worker_collision)
    if unit.subtarget:
        unit.no_depot_ticks = unit.near_depot_ticks = 0
        return True
    if not unit.no_depot_ticks:
        report(world, EventType.NO_DEPOT, unit, world.resources[unit.carrying].name)
    unit.no_depot_ticks += 1
    unit.wait = Wait.DEPOT
    return False


@kernel
def _waits_its_turn(world: World, unit: Entity, depot: Entity) -> bool:
    """At a cramped depot, let the worker that has been kept out longest go first."""
    gap = gap_to(world, unit, depot)
    if gap > _DEPOT_QUEUE_GAP:
        return False
    site = world.fixtures[edit(world, depot.id).id]
    first = world.entities[site.next_in]
    unit.near_depot_ticks += 1
    if (
        first.phase != Phase.RETURNING
        or first.subtarget != depot.id
        or unit.near_depot_ticks > first.near_depot_ticks + 1
    ):
        site.next_in = unit.id
        return False
    if (
        first.near_depot_ticks < _KEPT_OUT_TICKS
        or first.id == unit.id
        or is_barred(world, first)
        or not first.window
    ):
        return False
    if gap < _NO_WAIT_GAP:
        return False
    cancel(world, unit)
    unit.wait, unit.blocker = Wait.DEPOT, first.id
    return True


@kernel
def haul(world: World, unit: Entity) -> bool:
    """One tick of the return leg. True once the load is delivered."""
    if not (world.entities[unit.subtarget].alive or _find_depot(world, unit)):
        return False
    depot = world.entities[unit.subtarget]
    if not touches(world, unit, depot):
        if world.settings.worker_collision and _waits_its_turn(world, unit, depot):
            return False
        # The innermost legal ring can lie just out of reach, so the route's end counts too.
        status = go_to_touch(world, unit, depot)
        if status == Status.UNREACHABLE:
            unit.subtarget = unit.no_depot_ticks = 0
        if status != Status.ARRIVED:
            return False
    credit(world, unit, unit.carrying, unit.amount, depot.id)
    unit.carrying = unit.amount = 0
    return True


@kernel
def return_resources(world: World, unit: Entity) -> None:
    if unit.amount and unit.phase != Phase.RETURNING:
        enter_phase(world, unit, Phase.RETURNING)
    if not unit.amount or haul(world, unit):
        finish(world, unit, Reason.NONE)


@kernel
def _check_return(world: World, unit: Entity, command: Command) -> Reason:
    if not traits_of(world, unit).worker:
        return Reason.NOT_CAPABLE
    return Reason.NONE if unit.amount or command.queue else Reason.NO_CARGO


ORDERS = (OrderRules(ReturnResources, check_unit=_check_return, unit_turn=return_resources),)
