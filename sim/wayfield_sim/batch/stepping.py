"""The one compiled call: for each match a reset or a step, and then its agents' observations."""

from wayfield_sim.batch.actions import draft, give, give_choices, write_command
from wayfield_sim.batch.observing import observe_agent
from wayfield_sim.batch.opponent import command_computer
from wayfield_sim.batch.prefetching import prefetch_next
from wayfield_sim.batch.resetting import put_back
from wayfield_sim.batch.state import Batch, Match, Stage
from wayfield_sim.batch.tallies import add_events, clear_tally, judge
from wayfield_sim.compiler.addresses import by_address, store_at
from wayfield_sim.compiler.jit import entry, kernel
from wayfield_sim.rng import roll
from wayfield_sim.tick import advance
from wayfield_sim.world.capacity import NO_ROOM
from wayfield_sim.world.records import NEUTRAL
from wayfield_sim.world.store import World, traits_of

SEEDS = (1 << 63) - 1
FINISHED = -1
_SEED_STREAM, _X_STREAM, _Y_STREAM = range(-(1 << 31), -(1 << 31) + 3)  # none is a match's own

_advance_at = by_address(advance)
_world_at = store_at(World)


@kernel
def _scatter(batch: Batch, world: World) -> None:
    """Send units to random places in their player's starting region, by a script's orders."""
    for number in range(1, world.clock.rows):
        unit = world.entities[number]
        if unit.owner != NEUTRAL and traits_of(world, unit).mobile:
            seat = batch.seats[unit.owner]
            if seat.scatters:
                x = seat.west + roll(world.settings.seed, _X_STREAM, number, seat.width)
                y = seat.south + roll(world.settings.seed, _Y_STREAM, number, seat.height)
                give(batch, draft(batch, batch.plan.place, unit, x, y))


@kernel
def _reset(batch: Batch, index: int, world: World) -> None:
    match, learners = batch.matches[index], batch.plan.learners
    put_back(batch, index)
    match.seed = world.settings.seed = match.next_seed
    match.next_seed = roll(match.seed, _SEED_STREAM, 0, SEEDS)
    match.next_timed, match.until = 0, 1 if batch.plan.scatters else 0
    for agent in range(index * learners, (index + 1) * learners):
        for slot in range(batch.slots.shape[1]):
            batch.slots[agent, slot] = 0
    _scatter(batch, world)


@kernel
def _act(batch: Batch, index: int, world: World) -> None:
    batch.matches[index].until = world.clock.tick + batch.plan.frame_skip
    for player in range(len(batch.seats)):
        seat = batch.seats[player]
        if world.players[player].out:
            continue
        if seat.learner >= 0:
            give_choices(batch, world, index * batch.plan.learners + seat.learner)
        elif seat.is_computer:
            command_computer(batch, world, player)


@kernel
def _gather_orders(batch: Batch, match: Match, world: World) -> tuple[int, int]:
    """Fill `due` with the scenario's orders for this tick, and then the step's, as a match does.

    Returns how many there are, and how many are the scenario's.
    """
    timed = selected = 0
    while batch.timed_ticks[match.next_timed + timed] == world.clock.tick:
        original = batch.timed[match.next_timed + timed]
        batch.due[timed] = original
        batch.due[timed].first = selected
        for place in range(original.first, original.end):
            batch.selected[selected] = batch.timed_selected[place]
            batch.selected[selected] += (world.clock.rows - 1) * (batch.timed_is_new[place] != 0)
            selected += 1
        batch.due[timed].end = selected
        timed += 1
    given = batch.cursor.given * batch.cursor.given_due
    for place in range(given):
        write_command(batch, batch.given[place], timed + place, selected + place)
    return timed + given, timed


@kernel
def _run_ticks(batch: Batch, index: int, world: World) -> bool:
    """False if the world's tables must grow first. It may then be called again."""
    match, learners = batch.matches[index], batch.plan.learners
    while world.clock.tick < match.until:
        count, timed = _gather_orders(batch, match, world)
        ticks = min(match.until, batch.timed_ticks[match.next_timed + timed]) - world.clock.tick
        events = _advance_at(batch.plan.advance, world, batch.due[:count], batch.selected, ticks)
        if events == NO_ROOM:
            return False
        match.next_timed += timed
        batch.cursor.given_due = False
        for learner in range(learners):
            add_events(batch, world, index * learners + learner, batch.learners[learner], events)
    return True


@kernel
def _begin(batch: Batch, index: int, world: World) -> None:
    batch.cursor.given, batch.cursor.given_due = 0, True
    for agent in range(index * batch.plan.learners, (index + 1) * batch.plan.learners):
        clear_tally(batch, agent)
    if batch.matches[index].stage == Stage.RESET:
        _reset(batch, index, world)
    else:
        _act(batch, index, world)


@entry
def run_batch(batch: Batch) -> int:
    """Do to each match what its stage says. Returns FINISHED, or a match whose tables must grow.

    After they have, a second call takes up where this one stopped.
    """
    for index in range(len(batch.matches)):
        match = batch.matches[index]
        if match.stage == Stage.NOTHING:
            continue
        world = _world_at(match.world)
        prefetch_next(batch, index, 0)
        if match.stage != Stage.RUN:
            _begin(batch, index, world)
            match.stage = Stage.RUN
        prefetch_next(batch, index, 1)
        if not _run_ticks(batch, index, world):
            return index
        prefetch_next(batch, index, 2)
        for learner in range(batch.plan.learners):
            agent = index * batch.plan.learners + learner
            judge(batch, world, agent, batch.learners[learner])
            observe_agent(batch, world, agent, batch.learners[learner])
        prefetch_next(batch, index, 3)
        match.stage, match.tick = Stage.NOTHING, world.clock.tick
    return FINISHED
