"""A group's two ranks, melee and the rest, and how one stands while the other gets past it."""

from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import length
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import gather
from wayfield_sim.world.store import World, traits_of

WAIT_TICKS_MAX = 60
_MELEE_RANGE_MAX = 128 * FINE
_LOOK_TICKS = 3
_LOOK_RADII = 12  # it waits for units this many of its own radii away


@kernel
def is_melee(world: World, unit: Entity) -> bool:
    traits = traits_of(world, unit)
    return traits.damage > 0 and traits.range <= _MELEE_RANGE_MAX


@kernel
def sent_together(unit: Entity, other: Entity) -> bool:
    """Whether the unit is one of a group that was sent to the same point as the other."""
    return unit.group > 1 and unit.click_x == other.click_x and unit.click_y == other.click_y


@kernel
def is_rank_past(world: World, unit: Entity, to_x: int, to_y: int) -> bool:
    """Whether none of the other rank nearby is behind the unit, on its way to a point.

    It looks only now and then.
    """
    if (unit.start_tick - world.clock.tick) % _LOOK_TICKS:
        return False
    traits, east, north = traits_of(world, unit), to_x - unit.x, to_y - unit.y
    lead, reach = traits.radius * length(east, north), _LOOK_RADII * traits.radius
    for place in range(gather(world.space, unit.id, unit.x, unit.y, 0, traits.domains, reach)):
        other = world.entities[world.space.near[place].id]
        if (
            other.team == unit.team
            and sent_together(other, unit)
            and is_melee(world, other) != is_melee(world, unit)
            and (other.x - unit.x) * east + (other.y - unit.y) * north < lead
        ):
            return False
    return True
