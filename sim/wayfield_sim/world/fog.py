"""What a team knows: the units in its sight, and fixtures as it last saw them."""

from wayfield_sim.compiler.bits import fold_words
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.digest import replaced
from wayfield_sim.world.idsets import exclude, following
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of
from wayfield_sim.world.vision import watches


@kernel
def sees_place(world: World, team: int, entity: int) -> bool:
    """Whether the place where an entity is, or died, is in the team's sight."""
    disc = world.space.discs[entity]
    if not world.settings.fog or disc.team == team or team == world.settings.teams:
        return True
    return watches(world.vision, team, disc.x, disc.y, disc.radius)


@kernel
def sees(world: World, team: int, entity: Entity) -> bool:
    return (
        entity.alive
        and sees_place(world, team, entity.id)
        and (entity.team == team or not entity.hidden)
    )


@kernel
def knows(world: World, team: int, entity: Entity) -> bool:
    """Whether the team believes that the entity is there."""
    if not world.settings.fog or team == world.settings.teams or traits_of(world, entity).mobile:
        return sees(world, team, entity)
    return sees(world, team, entity) or world.memories[entity.id, team].known


@kernel
def gone_unseen(world: World, team: int, fixture: Entity) -> bool:
    """Whether the team still counts on a fixture that is no longer there."""
    return not (fixture.alive or sees_place(world, team, fixture.id)) and knows(
        world, team, fixture
    )


@kernel
def remember(world: World, team: int, fixture: Entity) -> None:
    memory = world.memories[fixture.id, team]
    before = fold_words(memory)
    memory.known = fixture.alive
    memory.hp = fixture.hp if fixture.alive else 0
    memory.amount = fixture.amount if fixture.alive else 0
    memory.unfinished = fixture.alive and world.fixtures[fixture.id].work_left > 0
    place = fixture.id * world.memories.shape[1] + team
    world.digests.memories = replaced(world.digests.memories, place, before, fold_words(memory))


@kernel
def _is_current(world: World, team: int, fixture: Entity) -> bool:
    memory = world.memories[fixture.id, team]
    if not (memory.known and fixture.alive):
        return memory.known == fixture.alive
    unfinished = world.fixtures[fixture.id].work_left > 0
    same_stock = memory.hp == fixture.hp and memory.amount == fixture.amount
    return same_stock and memory.unfinished == unfinished


@kernel
def refresh_memories(world: World) -> None:
    """Let each team notice the changed fixtures that it can see."""
    entity = following(world.stale_memories, 0, world.clock.rows)
    while entity:
        fixture = world.entities[entity]
        outdated = False
        for team in range(world.settings.teams):
            if _is_current(world, team, fixture):
                continue
            if sees_place(world, team, entity):
                remember(world, team, fixture)
            else:
                outdated = True
        if not outdated:
            exclude(world.stale_memories, entity)
        entity = following(world.stale_memories, entity, world.clock.rows)
