"""Making room in a fight for the friends who are held up behind it.

A fighter moves up for one that could strike from where it stands, and lets any other pass.
"""

from wayfield_protocol.codes import OrderType, Phase
from wayfield_sim.behaviours.reach import gap_to
from wayfield_sim.behaviours.targets import foe_of
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import gather
from wayfield_sim.world.store import World, edit, traits_of

_MOVE_UP_TICKS = 3
_ASIDE_TICKS = 32
_ASIDE_RADII = 4  # how far round itself a unit asks to be let through
_STANDOFF_RADII = 3  # a unit that moves up leaves this gap to its foe


@kernel
def is_asked_to_move_up(world: World, unit: Entity) -> bool:
    return world.clock.tick <= unit.move_up_tick


@kernel
def moves_up(world: World, unit: Entity, gap: int) -> bool:
    """Whether a unit that is this far from its foe should walk on towards it."""
    asked = is_asked_to_move_up(world, unit)
    traits = traits_of(world, unit)
    nearest = traits.min_range + traits.step if traits.min_range else 0
    return asked and gap > max(_STANDOFF_RADII * traits.radius, nearest)


@kernel
def _fights_freely(unit: Entity) -> bool:
    return unit.phase == Phase.FIGHTING and unit.order != OrderType.HOLD


@kernel
def stands_aside(world: World, unit: Entity) -> bool:
    """Whether one place to fight from is, for now, as good to it as another."""
    return world.clock.tick <= unit.aside_tick and _fights_freely(unit)


@kernel
def is_fighting_friend(unit: Entity, other: Entity) -> bool:
    return _fights_freely(other) and other.alive and other.team == unit.team


@kernel
def _must_pass(world: World, unit: Entity, other: Entity) -> bool:
    """Whether a fighting friend stands farther from its foe than this unit could strike."""
    ours = traits_of(world, unit)
    if traits_of(world, other).range <= ours.range + ours.radius:
        return False
    return gap_to(world, other, foe_of(world, other)) > ours.range


@kernel
def _ask_to_pass(world: World, unit: Entity) -> None:
    traits = traits_of(world, unit)
    reach = _ASIDE_RADII * traits.radius
    for place in range(
        gather(world.space, unit.id, unit.x, unit.y, traits.radius, traits.domains, reach)
    ):
        other = world.entities[world.space.near[place].id]
        if is_fighting_friend(unit, other) and _must_pass(world, unit, other):
            edit(world, other.id).aside_tick = world.clock.tick + _ASIDE_TICKS


@kernel
def ask_for_room(world: World, unit: Entity) -> None:
    """Call once all have moved, for a unit on its way into a fight."""
    other = world.entities[unit.blocker]
    if not is_fighting_friend(unit, other):
        return
    if not _must_pass(world, unit, other):
        edit(world, other.id).move_up_tick = world.clock.tick + _MOVE_UP_TICKS
    elif other.aside_tick < world.clock.tick + _ASIDE_TICKS // 2:
        _ask_to_pass(world, unit)
        edit(world, other.id).aside_tick = world.clock.tick + _ASIDE_TICKS
