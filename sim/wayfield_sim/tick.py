"""One tick: orders, then each waking entity's turn in id order, then routing and bookkeeping."""

from wayfield_protocol.codes import OrderType, Wait
from wayfield_sim.behaviours.combat import (
    SCAN_TICKS,
    auto_acquire,
)
from wayfield_sim.behaviours.moving import give_up
from wayfield_sim.behaviours.targets import enemies_about
from wayfield_sim.behaviours.tasks import activity_of
from wayfield_sim.behaviours.victory import check_victory
from wayfield_sim.commands.applying import apply_commands
from wayfield_sim.commands.catalogue import fixture_turn, unit_turn
from wayfield_sim.compiler.bits import trailing_zeros
from wayfield_sim.compiler.jit import entry, kernel
from wayfield_sim.compiler.store import Table
from wayfield_sim.movement.service import begin_turn, end_tick, end_turn, set_activity
from wayfield_sim.routing.service import run_jobs
from wayfield_sim.world.capacity import NO_ROOM, has_room
from wayfield_sim.world.commands import Command, Selection
from wayfield_sim.world.commit import commit
from wayfield_sim.world.idsets import following
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, edit, traits_of

_EVENTS_PER_CALL = 4096
_EVERY_SCAN = sum(1 << bit for bit in range(0, 64, SCAN_TICKS))  # every eighth id of a word


@kernel
def _take_turn(world: World, entity: Entity) -> None:
    entity.wait, entity.blocker = Wait.NONE, 0
    if not traits_of(world, entity).mobile:
        fixture_turn(entity.order, world, entity)
        return
    own_turn = not begin_turn(world, entity)
    if own_turn:
        unit_turn(entity.order, world, entity)
        set_activity(world, entity, activity_of(entity))
    if end_turn(world, entity, own_turn):
        give_up(world, entity)


@kernel
def _scan_for_enemies(world: World) -> None:
    """Let this tick's share of the idle fighters look for enemies."""
    due = _EVERY_SCAN << (world.clock.tick % SCAN_TICKS)
    for word in range((world.clock.rows >> 6) + 1):
        ids = world.idle_fighters[word] & due
        while ids:
            index = (word << 6) + trailing_zeros(ids)
            ids &= ids - 1
            if enemies_about(world, index, world.settings.acquire_range_max):
                entity = world.entities[index]
                idle = entity.alive and entity.order == OrderType.NONE
                if idle and not world.fixtures[index].work_left:
                    auto_acquire(world, entity)


@entry
def advance(world: World, commands: Table[Command], selected: Selection, ticks: int) -> int:
    """Run up to `ticks` ticks, the first with these orders. Returns how many events there are.

    It stops early when the events are worth draining, or the tables must grow; if that is before
    the first tick, it returns NO_ROOM.
    """
    world.counters.events = 0
    for done in range(ticks):
        if not has_room(world, commands, 0 if done else len(commands)):
            return world.counters.events if done else NO_ROOM
        world.clock.tick += 1
        if not done:
            apply_commands(world, commands, selected)
        _scan_for_enemies(world)
        index = following(world.awake, 0, world.clock.rows)
        while index:
            if world.entities[index].alive:
                _take_turn(world, edit(world, index))
            index = following(world.awake, index, world.clock.rows)
        end_tick(world)
        run_jobs(world.routes, world.terrain)
        check_victory(world)
        commit(world)
        if world.counters.events >= _EVENTS_PER_CALL:
            break
    return world.counters.events
