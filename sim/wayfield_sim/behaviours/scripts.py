"""The orders that only a scenario, the Python API or a match's admin may give."""

from wayfield_protocol.codes import EventType, OrderType, Phase, Reason
from wayfield_protocol.orders import (
    Remove,
    SetElevator,
    SetPathing,
    SetPosition,
    SetPropWindow,
    SetXY,
    Spawn,
)
from wayfield_sim.behaviours.death import destroy
from wayfield_sim.behaviours.displacement import clear_ground, put_down
from wayfield_sim.behaviours.orders import OrderRules
from wayfield_sim.behaviours.tasks import enter_phase
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import degrees
from wayfield_sim.movement.placing import unstuck
from wayfield_sim.movement.service import cancel, check_footing, check_overlap, update_solidity
from wayfield_sim.world.commands import Command, Selection
from wayfield_sim.world.lifecycle import create, enter, has_free_id
from wayfield_sim.world.records import ELEVATOR_LEVELS, Entity
from wayfield_sim.world.store import World, edit, report, traits_of

RAW_PLACING_TICKS = 10  # a unit that `set_xy` put on another stays exactly there this long


@kernel
def _check_spawn(world: World, command: Command, units: Selection) -> Reason:
    return Reason.NONE if has_free_id(world) else Reason.ENTITY_LIMIT


@kernel
def _spawn(world: World, command: Command, units: Selection) -> None:
    traits, x, y = world.traits[command.kind], command.x, command.y
    if traits.mobile:
        _, x, y = unstuck(world, 0, traits, x, y)
    entity = create(world, command.kind, command.owner, x, y)
    enter(world, entity)
    report(world, EventType.SPAWNED, entity, Reason.NONE)
    if traits.mobile:
        check_overlap(world, entity, 0)
        check_footing(world, entity)
    else:
        clear_ground(world, entity)


@kernel
def _remove(world: World, command: Command, units: Selection) -> None:
    destroy(world, world.entities[command.target], Reason.REMOVED)


@kernel
def _teleport(world: World, unit: Entity, order: OrderType, x: int, y: int) -> None:
    if unit.hidden:
        enter_phase(world, unit, Phase.NONE)
    put_down(world, unit, x, y, EventType.TELEPORTED).order = order


@kernel
def _set_position(world: World, command: Command, units: Selection) -> None:
    for member in range(len(units)):
        unit = edit(world, units[member])
        _, x, y = unstuck(world, unit.id, traits_of(world, unit), command.x, command.y)
        _teleport(world, unit, command.order, x, y)


@kernel
def _set_xy(world: World, command: Command, units: Selection) -> None:
    for member in range(len(units)):
        unit = edit(world, units[member])
        _teleport(world, unit, command.order, command.x, command.y)
        check_overlap(world, unit, RAW_PLACING_TICKS)


def _window(value: float) -> int | None:
    return degrees(value) if 0 <= value <= 360 else None


@kernel
def _set_prop_window(world: World, command: Command, units: Selection) -> None:
    for member in range(len(units)):
        edit(world, units[member]).window = command.value


def _on_or_off(value: int) -> int | None:
    return int(value) if value in (0, 1) else None


@kernel
def _set_pathing(world: World, command: Command, units: Selection) -> None:
    for member in range(len(units)):
        unit = edit(world, units[member])
        unit.no_pathing = command.value == 0
        cancel(world, unit)
        check_footing(world, unit)
        update_solidity(world, unit)


def _level(value: int) -> int | None:
    return value - 1 if 1 <= value <= ELEVATOR_LEVELS else None


@kernel
def _check_elevator(world: World, fixture: Entity, command: Command) -> Reason:
    return Reason.NONE if traits_of(world, fixture).lift > 0 else Reason.NOT_CAPABLE


@kernel
def _set_elevator(world: World, command: Command, units: Selection) -> None:
    for member in range(len(units)):
        world.fixtures[edit(world, units[member]).id].level = command.value
    world.counters.decks_changed = True


ORDERS = (
    OrderRules(Spawn, check=_check_spawn, apply=_spawn),
    OrderRules(Remove, apply=_remove),
    OrderRules(SetPosition, apply=_set_position),
    OrderRules(SetXY, apply=_set_xy),
    OrderRules(SetPropWindow, encode_value=_window, apply=_set_prop_window),
    OrderRules(SetPathing, encode_value=_on_or_off, apply=_set_pathing),
    OrderRules(SetElevator, encode_value=_level, check_unit=_check_elevator, apply=_set_elevator),
)
