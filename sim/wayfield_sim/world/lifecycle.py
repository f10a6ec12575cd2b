"""Entities coming into the world, moving about it and leaving it, with every index kept in step."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import CELL_SHIFT, HALF_CELL, QUARTER_TURN
from wayfield_sim.routing.service import restamp
from wayfield_sim.terrain.fit import on_map
from wayfield_sim.world.crowd.walk import Activity
from wayfield_sim.world.fixed import Traits
from wayfield_sim.world.heights import ground_height
from wayfield_sim.world.idsets import exclude, include
from wayfield_sim.world.records import Entity, Fixture
from wayfield_sim.world.space import add_disc, move_disc, note_radius, remove_disc
from wayfield_sim.world.stats import shared_profile, start_vitals
from wayfield_sim.world.store import World, edit, is_edited, traits_of
from wayfield_sim.world.vision import look_from

UNROTATED = 3 * QUARTER_TURN  # the facing at which a footprint stands as it is written


@kernel
def has_free_id(world: World) -> bool:
    """Whether an id is left for one more entity. Tables grow ahead of need, up to the limit."""
    return world.clock.rows < len(world.entities)


@kernel
def _is_actor(traits: Traits) -> bool:
    return (
        traits.mobile or traits.has_queue or traits.builder or traits.damage + traits.abilities > 0
    )


@kernel
def corner_of(world: World, shape: int, x: int, y: int) -> tuple[int, int]:
    """The south-west cell of a footprint centred as near (x, y) as the grid allows."""
    size = world.terrain.shapes[shape]
    west, south = x - size.width * HALF_CELL, y - size.height * HALF_CELL
    return (west + HALF_CELL) >> CELL_SHIFT, (south + HALF_CELL) >> CELL_SHIFT


@kernel
def middle_of(world: World, shape: int, cell_x: int, cell_y: int) -> tuple[int, int]:
    """The middle of a footprint with this south-west cell."""
    size = world.terrain.shapes[shape]
    return (2 * cell_x + size.width) * HALF_CELL, (2 * cell_y + size.height) * HALF_CELL


@kernel
def set_shape(world: World, entity: Entity, shape: int) -> None:
    fixture = world.fixtures[entity.id]
    fixture.shape = shape
    fixture.cell_x, fixture.cell_y = corner_of(world, shape, entity.x, entity.y)


@kernel
def create(world: World, kind: int, owner: int, x: int, y: int) -> Entity:
    """A new entity, for the caller to adjust and then `enter`. Needs `has_free_id`."""
    assert has_free_id(world), "create: an id is left"
    assert on_map(world.terrain, x, y), "create: the point is on the map"
    entity = edit(world, world.clock.rows)
    entity.profile = shared_profile(world, kind, owner)
    traits = traits_of(world, entity)
    entity.id = world.clock.rows
    world.clock.rows += 1
    entity.kind, entity.owner, entity.team = kind, owner, world.team_of[owner]
    entity.x, entity.y, entity.alive = x, y, True
    entity.hp, entity.amount, entity.window = traits.hp, traits.amount, traits.window
    start_vitals(world, entity)
    if not traits.mobile:
        entity.facing = UNROTATED
        set_shape(world, entity, traits.shape)
        if world.outlines[traits.shape].deck:
            world.fixtures[entity.id].deck_z = ground_height(world, x, y) + traits.height
    return entity


@kernel
def is_solid(entity: Entity) -> bool:
    """Whether it blocks other units, and is blocked by them."""
    return not (entity.hidden or entity.passing or entity.no_pathing)


@kernel
def index(world: World, entity: Entity) -> None:
    """Add an entity to the derived indexes, all but the terrain. The dead leave only a disc."""
    traits, disc, counters = traits_of(world, entity), world.space.discs[entity.id], world.counters
    outline = world.outlines[world.fixtures[entity.id].shape]
    half = max(outline.east - outline.west, outline.north - outline.south) // 2
    disc.x, disc.y, disc.team = entity.x, entity.y, entity.team
    disc.radius = traits.radius if traits.mobile else half
    disc.domains = traits.domains if is_solid(entity) else 0
    disc.holds = world.walks[entity.id].activity == Activity.HOLDING
    note_radius(world.space, disc.radius, traits.mobile)
    if not entity.alive:
        return
    include(world.living, entity.id)
    counters.actors += _is_actor(traits)
    add_disc(world.space, entity.id, traits.mobile)
    if not traits.mobile and outline.deck:
        world.decks[counters.decks] = entity.id
        counters.decks += 1
        counters.decks_changed = True
    if traits.accepts:
        world.depots[counters.depots] = entity.id
        counters.depots += 1


@kernel
def count_as_finished(world: World, entity: Entity, change: int) -> None:
    """Only what is finished feeds its owner's units, and meets requirements."""
    world.players[entity.owner].food_cap += change * traits_of(world, entity).feeds
    world.unlocked[entity.owner, entity.kind] += change


@kernel
def count_for_owner(world: World, entity: Entity, change: int) -> None:
    """Count an entity in (1) or out (-1) of its owner's totals."""
    traits, state = traits_of(world, entity), world.players[entity.owner]
    state.food_used += change * traits.food
    if not world.fixtures[entity.id].work_left:
        count_as_finished(world, entity, change)
    if traits.mobile:
        state.units += change
        state.had_units = True
    elif not traits.is_mine:  # a mine cannot be attacked, so it staves off no defeat
        state.buildings += change
        state.had_buildings = True
    world.counters.victory_check_due = True


@kernel
def _restamp(world: World, fixture: Fixture, add: bool) -> None:
    restamp(world.routes, world.terrain, fixture.shape, fixture.cell_x, fixture.cell_y, add)


@kernel
def enter(world: World, entity: Entity) -> None:
    index(world, entity)
    count_for_owner(world, entity, 1)
    if not traits_of(world, entity).mobile:
        _restamp(world, world.fixtures[entity.id], True)


@kernel
def leave(world: World, entity: Entity) -> None:
    assert entity.alive and is_edited(world, entity), "leave: the entity is alive and edited"
    mobile = traits_of(world, entity).mobile
    entity.alive = False
    exclude(world.living, entity.id)
    world.counters.actors -= _is_actor(traits_of(world, entity))
    remove_disc(world.space, entity.id, mobile)
    count_for_owner(world, entity, -1)
    if not mobile:
        fixture = world.fixtures[entity.id]
        _restamp(world, fixture, False)
        world.counters.decks_changed |= world.outlines[fixture.shape].deck


@kernel
def change_owner(world: World, entity: Entity, owner: int) -> None:
    """It must have no order. Its new team sees by it from the end of the tick."""
    assert entity.alive and is_edited(world, entity), "change_owner: it is alive and edited"
    mobile = traits_of(world, entity).mobile
    count_for_owner(world, entity, -1)
    remove_disc(world.space, entity.id, mobile)
    look_from(world.vision, entity.id, entity.team, entity.x, entity.y, 0)
    entity.owner, entity.team = owner, world.team_of[owner]
    world.space.discs[entity.id].team = entity.team
    add_disc(world.space, entity.id, mobile)
    count_for_owner(world, entity, 1)
    world.counters.queue_edits += 1  # its rally point is now another team's to see


@kernel
def move_to(world: World, unit: Entity, x: int, y: int) -> None:
    assert unit.alive and is_edited(world, unit), "move_to: the unit is alive and edited"
    assert on_map(world.terrain, x, y), "move_to: the point is on the map"
    unit.x, unit.y, unit.moved_tick = x, y, world.clock.tick
    move_disc(world.space, unit.id, x, y)
