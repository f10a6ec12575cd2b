"""The orders that only a scenario, the Python API or a match's admin may give."""

from wayfield_protocol.codes import EventType, OrderType, Phase, Reason
from wayfield_sim.behaviours.displacement import clear_ground, put_down
from wayfield_sim.behaviours.tasks import enter_phase
from wayfield_sim.commands.records import Command
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement.placing import unstuck
from wayfield_sim.movement.service import cancel, check_footing, check_overlap, update_solidity
from wayfield_sim.world.lifecycle import create, enter
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, report, traits_of

RAW_PLACING_TICKS = 10  # a unit that `set_xy` put on another stays exactly there this long


@kernel
def spawn(world: World, command: Command) -> None:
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
def _reposition(world: World, unit: Entity, command: Command) -> None:
    x, y = command.x, command.y
    if command.order == OrderType.SET_POSITION:
        _, x, y = unstuck(world, unit.id, traits_of(world, unit), x, y)
    if unit.hidden:
        enter_phase(world, unit, Phase.NONE)
    put_down(world, unit, x, y, EventType.TELEPORTED).order = command.order
    if command.order == OrderType.SET_XY:
        check_overlap(world, unit, RAW_PLACING_TICKS)


@kernel
def adjust(world: World, unit: Entity, command: Command) -> None:
    """Apply one of the `set_` orders to one entity."""
    if command.order == OrderType.SET_PROP_WINDOW:
        unit.window = command.value
    elif command.order == OrderType.SET_ELEVATOR:
        world.fixtures[unit.id].level = command.value
        world.counters.decks_changed = True
    elif command.order == OrderType.SET_PATHING:
        unit.no_pathing = command.value == 0
        cancel(world, unit)
        check_footing(world, unit)
        update_solidity(world, unit)
    else:
        _reposition(world, unit, command)
