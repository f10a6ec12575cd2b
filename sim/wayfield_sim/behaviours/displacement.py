"""Moving units off ground that has just closed under them, and out of pockets it has sealed."""

from wayfield_protocol.codes import EventType, OrderType, Reason
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import FINE_CELL, length
from wayfield_sim.movement.placing import POCKET_CELLS, open_side, room_near
from wayfield_sim.movement.service import check_footing, jump_to
from wayfield_sim.terrain.fit import fits
from wayfield_sim.terrain.queries import closest_legal, room
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import gather, sort_near
from wayfield_sim.world.store import EventRecord, World, edit, report, traits_of


@kernel
def put_down(world: World, unit: Entity, x: int, y: int, how: EventType) -> EventRecord:
    """Jump a unit to a point, and report it. It keeps its order."""
    jump_to(world, unit, x, y)
    if unit.order == OrderType.FOLLOW:  # it starts afresh, as from a new order
        unit.home_x, unit.home_y = x, y
    return report(world, how, unit, Reason.NONE)


@kernel
def units_over(world: World, shape: int, x: int, y: int) -> int:
    """List in `nearby_units`, by id, every unit that could touch a footprint centred here."""
    size = world.terrain.shapes[shape]
    reach = length(size.width + 1, size.height + 1) * FINE_CELL // 2 + FINE_CELL
    found = gather(world.space, 0, x, y, 0, -1, reach)
    sort_near(world.space)
    for place in range(found):
        world.nearby_units[place] = world.space.near[place].id
    return found


@kernel
def _displace(world: World, unit: Entity, fixture: Entity) -> None:
    traits = traits_of(world, unit)
    found, x, y = open_side(world, traits, fixture.id, 0, unit.x, unit.y)
    if not found:
        _, x, y = closest_legal(world.terrain, traits.body, unit.x, unit.y)
    x, y = room_near(world, unit.id, traits, x, y)
    put_down(world, edit(world, unit.id), x, y, EventType.DISPLACED).target = fixture.id


@kernel
def clear_ground(world: World, fixture: Entity) -> None:
    """After a fixture has come or gone: displace the units that no longer fit, free the rest."""
    for place in range(units_over(world, world.fixtures[fixture.id].shape, fixture.x, fixture.y)):
        unit = world.entities[world.nearby_units[place]]
        if unit.lodged:
            check_footing(world, edit(world, unit.id))
        elif not (
            unit.no_pathing or fits(world.terrain, traits_of(world, unit).body, unit.x, unit.y)
        ):
            _displace(world, unit, fixture)


@kernel
def room_of(world: World, unit: Entity) -> int:
    """How many cells the unit can reach, up to the size of a pocket."""
    return min(room(world.terrain, traits_of(world, unit).body, unit.x, unit.y), POCKET_CELLS)


@kernel
def keep_out_of_pocket(world: World, unit: Entity, fixture: Entity, room_before: int) -> None:
    """Put a builder that has walled itself in on the open side, or report it enclosed."""
    traits, cramped = traits_of(world, unit), room_of(world, unit)
    if unit.no_pathing or 2 * cramped >= room_before:
        return
    found, x, y = open_side(world, traits, fixture.id, 0, unit.x, unit.y)
    if found and room(world.terrain, traits.body, x, y) > cramped:
        _displace(world, unit, fixture)
    else:
        report(world, EventType.ENCLOSED, unit, Reason.NONE).target = fixture.id
