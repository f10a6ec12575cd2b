"""One tick: orders, each waking entity's turn, blows, then routing and bookkeeping."""

from wayfield_protocol.codes import OrderType, Wait
from wayfield_sim.behaviours.alarms import picks_its_foes
from wayfield_sim.behaviours.autocasting import autocast
from wayfield_sim.behaviours.blows import land_blows, note_engaged
from wayfield_sim.behaviours.guarding import wake_guards
from wayfield_sim.behaviours.moving import give_up
from wayfield_sim.behaviours.researching import apply_research
from wayfield_sim.behaviours.room import stands_aside
from wayfield_sim.behaviours.tasks import activity_of
from wayfield_sim.behaviours.victory import check_victory
from wayfield_sim.commands.applying import apply_commands
from wayfield_sim.commands.catalogue import fixture_turn, unit_turn
from wayfield_sim.compiler.bits import prefetch
from wayfield_sim.compiler.jit import entry, kernel
from wayfield_sim.compiler.store import Table
from wayfield_sim.movement.service import (
    Activity,
    begin_turn,
    end_tick,
    end_turn,
    fetch_for_turns,
    moves_in_turn,
    set_activity,
    update_paces,
)
from wayfield_sim.rng import roll
from wayfield_sim.routing.service import run_jobs
from wayfield_sim.world.capacity import NO_ROOM, has_room
from wayfield_sim.world.commands import Command, Selection
from wayfield_sim.world.commit import commit, digest_awake
from wayfield_sim.world.idsets import following
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, edit, fetch_ahead, traits_of
from wayfield_sim.world.vision import forget_changes

_EVENTS_PER_CALL = 4096
_TEAM_STREAM = -4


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
        if stands_aside(world, entity):
            set_activity(world, entity, Activity.WAITING)
    if end_turn(world, entity, own_turn):
        give_up(world, entity)


@kernel
def _act(world: World, index: int) -> None:
    if world.entities[index].alive:
        _take_turn(world, edit(world, index))
        note_engaged(world, world.entities[index])


@kernel
def _take_turns(world: World) -> None:
    """By id. But where each unit sees the moves made before its turn, a place in that order is
    worth something in a fight. So there the fighters go last, by teams in an order from the dice.
    """
    teams, waiting, count = world.settings.teams + 1, world.fights.waiting, 0
    by_teams = moves_in_turn(world)
    index = following(world.awake, 0, world.clock.rows)
    while index:
        entity = world.entities[index]
        prefetch(world.routes.units[fetch_ahead(world, index)])
        fetch_for_turns(world, index)
        if by_teams and (entity.order == OrderType.ATTACK or picks_its_foes(entity)):
            waiting[count] = index
            count += 1
        else:
            _act(world, index)
        index = following(world.awake, index, world.clock.rows)
    if not count:
        return
    dice = roll(world.settings.seed, _TEAM_STREAM, world.clock.tick, 2 * teams)
    for turn in range(teams):
        team = (dice // 2 + (turn if dice & 1 else teams - turn)) % teams
        for place in range(count):
            if world.space.discs[waiting[place]].team == team:
                _act(world, waiting[place])


@entry
def advance(world: World, commands: Table[Command], selected: Selection, ticks: int) -> int:
    """Run up to `ticks` ticks, the first with these orders. Returns how many events there are.

    It stops early when the events are worth draining, or the tables must grow; if that is before
    the first tick, it returns NO_ROOM.
    """
    world.counters.events = 0
    for done in range(ticks):
        if not has_room(world, commands, 0 if done else len(commands)):
            if not done:
                return NO_ROOM
            break
        world.clock.tick += 1
        forget_changes(world.vision)
        if not done:
            apply_commands(world, commands, selected)
        wake_guards(world)
        if world.combat.sizes.has_vitals:
            autocast(world)
        _take_turns(world)
        end_tick(world)
        if world.counters.researchers:
            apply_research(world)
        land_blows(world)
        run_jobs(world.routes, world.terrain)
        check_victory(world)
        update_paces(world)
        commit(world, ticks > 1)
        if world.counters.events >= _EVENTS_PER_CALL:
            break
    if ticks > 1:
        digest_awake(world)
    return world.counters.events
