"""Shots that take time to arrive, and splash. A shot's flight time is fixed when it is fired."""

from wayfield_protocol.codes import MoveClass
from wayfield_sim.behaviours.areas import catch
from wayfield_sim.behaviours.harm import damage_taken, hurt
from wayfield_sim.behaviours.reach import distance_from, nearest_part
from wayfield_sim.compiler.bits import fold_words, wrapping_add
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.digest import share
from wayfield_sim.geometry import length
from wayfield_sim.world.records import SERIALS, Entity, Projectile
from wayfield_sim.world.store import World, traits_of


@kernel
def _is_there(target: Entity) -> bool:
    return target.alive and not target.hidden


@kernel
def _hit(world: World, shot: Projectile, victim: Entity, area: bool) -> None:
    damage_type, armour = world.traits[shot.kind].damage_type, traits_of(world, victim).armour
    damage = damage_taken(world, victim, shot.damage, damage_type, armour)
    hurt(world, victim, world.entities[shot.shooter], damage, area)


@kernel
def _is_splashed(world: World, shot: Projectile, other: Entity) -> bool:
    weapon, theirs = world.traits[shot.kind], traits_of(world, other)
    out_of_reach = theirs.mobile and theirs.move_class == MoveClass.AIR and not weapon.hits_air
    spared = other.team == world.team_of[shot.owner] and not weapon.friendly_fire
    return not (out_of_reach or spared or other.id == shot.shooter or other.id == shot.target)


@kernel
def _land(world: World, shot: Projectile) -> None:
    target = world.entities[shot.target]
    if _is_there(target) and distance_from(world, shot.goal_x, shot.goal_y, target) <= shot.splash:
        _hit(world, shot, target, False)
    for place in range(catch(world, shot.goal_x, shot.goal_y, shot.splash) if shot.splash else 0):
        other = world.entities[world.fights.caught[place]]
        if _is_splashed(world, shot, other):
            _hit(world, shot, other, True)


@kernel
def _keep(world: World, shot: Projectile) -> None:
    """Put a shot at the end of the table."""
    place = world.clock.projectiles
    world.projectiles[place] = shot
    digests = world.digests
    digests.projectiles = wrapping_add(digests.projectiles, share(fold_words(shot), place))
    world.clock.projectiles += 1


@kernel
def fire(world: World, unit: Entity, foe: Entity, damage: int) -> None:
    """It lands at once if the weapon has no projectile, or no more can be in flight."""
    shot, traits = world.fights.shot, traits_of(world, unit)
    shot.shooter, shot.kind, shot.owner, shot.target = unit.id, unit.kind, unit.owner, foe.id
    shot.damage, shot.splash, shot.x, shot.y = damage, traits.splash, unit.x, unit.y
    x, y = nearest_part(world, foe, unit.x, unit.y)
    shot.goal_x, shot.goal_y = min(x, world.settings.width - 1), min(y, world.settings.height - 1)
    if not traits.projectile_step or world.clock.projectiles >= len(world.projectiles) - 1:
        _land(world, shot)
        return
    shot.ticks = max(-(-length(x - unit.x, y - unit.y) // traits.projectile_step), 1)
    world.clock.shots = world.clock.shots % (SERIALS - 1) + 1
    shot.serial = world.clock.shots
    _keep(world, shot)


@kernel
def _fly(world: World, shot: Projectile) -> None:
    target = world.entities[shot.target]
    if world.traits[shot.kind].homing and _is_there(target) and traits_of(world, target).mobile:
        shot.goal_x, shot.goal_y = target.x, target.y
    if shot.ticks <= 1:
        _land(world, shot)
        return
    shot.x += (shot.goal_x - shot.x) // shot.ticks
    shot.y += (shot.goal_y - shot.y) // shot.ticks
    shot.ticks -= 1
    _keep(world, shot)


@kernel
def fly_projectiles(world: World) -> None:
    """Move each shot on, and land those that arrive. The rest stay in the order they were fired."""
    count = world.clock.projectiles + 0
    world.clock.projectiles = world.digests.projectiles = 0
    for place in range(count):
        _fly(world, world.projectiles[place])
    for place in range(world.clock.projectiles, count):
        world.projectiles[place] = world.fights.no_shot
