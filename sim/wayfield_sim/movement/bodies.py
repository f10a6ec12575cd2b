"""What a unit collides with, and putting it somewhere by other means than a step."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement import models
from wayfield_sim.movement.legs import is_walking, note_footing
from wayfield_sim.routing.service import replan
from wayfield_sim.world.lifecycle import is_solid, move_to
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import set_domains
from wayfield_sim.world.store import World, traits_of, walk_of


@kernel
def check_overlap(world: World, unit: Entity, delay: int) -> None:
    """After this many ticks, have the unit get clear of any other that it stands in."""
    models.check_overlap(world, unit, max(world.clock.tick, 1) + delay)


@kernel
def update_solidity(world: World, unit: Entity) -> None:
    """Call after changing `hidden`, `passing` or `no_pathing`."""
    disc = world.space.discs[unit.id]
    if not (is_solid(unit) and disc.domains):
        domains = traits_of(world, unit).domains if is_solid(unit) else 0
        if unit.alive and domains != disc.domains:
            set_domains(world.space, unit.id, domains)
        disc.domains = domains
        check_overlap(world, unit, 0)


@kernel
def set_passing(world: World, unit: Entity, passing: bool) -> None:
    """Whether it ignores other units. A wisp does for as long as it is in its tree."""
    unit.passing = passing or (unit.lodged and traits_of(world, unit).lives_in_tree)
    update_solidity(world, unit)


@kernel
def check_footing(world: World, unit: Entity) -> None:
    """Note whether the unit fits where it is, after anything but a legal step has moved it."""
    note_footing(world, unit)
    if traits_of(world, unit).lives_in_tree:
        set_passing(world, unit, False)


@kernel
def jump_to(world: World, unit: Entity, x: int, y: int) -> None:
    """Put a unit at a point. It keeps its goal, and finds its way again from there."""
    move_to(world, unit, x, y)
    models.note_jump(world, unit)
    check_footing(world, unit)
    check_overlap(world, unit, 0)
    if is_walking(world, unit):
        replan(world.routes, unit.id)
        walk_of(world, unit).has_dest = False
