"""The built-in opponent. It gives orders to the idle, from what its team knows and no more."""

from wayfield_protocol.codes import OrderType
from wayfield_sim.batch.actions import NO_AGENT, draft, forget_sources, give, is_legal
from wayfield_sim.batch.state import Batch
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import squared
from wayfield_sim.rng import roll
from wayfield_sim.world.fog import knows
from wayfield_sim.world.idsets import following
from wayfield_sim.world.records import NEUTRAL, Entity
from wayfield_sim.world.store import World, traits_of
from wayfield_sim.world.vision import watches

_STREAM = -(1 << 32)  # and down, one for each id; the match's own dice use none of these
_WORK, _X, _Y, _DRAWS = range(4)


@kernel
def _draw(world: World, unit: Entity, purpose: int, sides: int) -> int:
    return roll(world.settings.seed, _STREAM - unit.id, world.clock.tick * _DRAWS + purpose, sides)


@kernel
def _finds_work(batch: Batch, world: World, unit: Entity) -> bool:
    """The first work that is legal, from a random place in the list."""
    first, count = batch.plan.first_work, batch.plan.march - batch.plan.first_work
    if not count:
        return False
    forget_sources(batch)
    start = _draw(world, unit, _WORK, count)
    for tried in range(count):
        if is_legal(batch, world, NO_AGENT, unit, first + (start + tried) % count):
            give(batch, batch.trial)
            return True
    return False


@kernel
def _objective(batch: Batch, world: World, unit: Entity) -> tuple[int, int]:
    """The nearest known enemy; else an enemy's start that is out of sight; else anywhere."""
    best = least = 0
    for number in range(1, world.clock.rows):
        other = world.entities[number]
        hostile = other.owner != NEUTRAL and other.team != unit.team
        if hostile and knows(world, unit.team, other):
            distance = squared(other.x - unit.x, other.y - unit.y)
            if not best or distance < least:
                best, least = number, distance
    if best:
        return world.entities[best].x, world.entities[best].y
    for player in range(len(batch.seats)):
        seat = batch.seats[player]
        rival = world.team_of[player] != unit.team and not world.players[player].out
        if rival and not watches(world.vision, unit.team, seat.home_x, seat.home_y, 0):
            return seat.home_x, seat.home_y
    settings = world.settings
    return _draw(world, unit, _X, settings.width), _draw(world, unit, _Y, settings.height)


@kernel
def command_computer(batch: Batch, world: World, player: int) -> None:
    """Fighters with no work attack-move, all to the objective of the first of them."""
    x = y = -1
    number = following(world.living, 0, world.clock.rows)
    while number:
        unit = world.entities[number]
        idle = unit.owner == player and unit.order == OrderType.NONE
        if idle and not _finds_work(batch, world, unit):
            traits = traits_of(world, unit)
            if traits.mobile and traits.damage:
                if x < 0:
                    x, y = _objective(batch, world, unit)
                give(batch, draft(batch, batch.plan.march, unit, x, y))
        number = following(world.living, number, world.clock.rows)
