"""The blows of a tick, which land together once every unit has moved."""

from wayfield_protocol.codes import Phase
from wayfield_sim.behaviours.alarms import picks_its_foes
from wayfield_sim.behaviours.effects import land_casts
from wayfield_sim.behaviours.harm import bury, damage_taken, end_attack_on_the_dead, hurt
from wayfield_sim.behaviours.projectiles import fire, fly_projectiles
from wayfield_sim.behaviours.reach import is_in_range
from wayfield_sim.behaviours.room import ask_for_room
from wayfield_sim.behaviours.targets import foe_of
from wayfield_sim.behaviours.upkeep import keep_up
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement.service import is_walking, ticks_stalled
from wayfield_sim.rng import roll
from wayfield_sim.world.fog import sees
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of

_ORDER_STREAM = -2
_HELD_UP_TICKS = 8


@kernel
def _has_foe(unit: Entity) -> bool:
    return unit.phase == Phase.CHASING or unit.phase == Phase.FIGHTING


@kernel
def note_engaged(world: World, unit: Entity) -> None:
    """After its turn, list a unit that may strike in this tick, or need room to."""
    if _has_foe(unit):
        engaged = unit.reload_tick <= world.clock.tick or is_walking(world, unit)
    else:
        engaged = picks_its_foes(unit) and ticks_stalled(world, unit) >= _HELD_UP_TICKS
    if engaged:
        world.fights.engaged[world.fights.totals.engaged] = unit.id
        world.fights.totals.engaged += 1


@kernel
def _strike(world: World, unit: Entity, foe: Entity) -> None:
    traits, team = traits_of(world, unit), world.teams[unit.team]
    extra = roll(world.settings.seed, unit.team, team.rolls, traits.damage_spread + 1)
    team.rolls += 1
    unit.phase, unit.reload_tick = Phase.FIGHTING, world.clock.tick + traits.cooldown
    damage = traits.damage + extra
    if traits.projectile_step or traits.splash:
        fire(world, unit, foe, damage)
    else:
        damage = damage_taken(world, foe, damage, traits.damage_type, traits_of(world, foe).armour)
        hurt(world, foe, unit, damage, False)


@kernel
def _can_strike(world: World, unit: Entity, foe: Entity) -> bool:
    """A blow at a foe that has had its death blow already is kept for another."""
    if not (_has_foe(unit) and foe.hp and unit.reload_tick <= world.clock.tick):
        return False
    return is_in_range(world, unit, foe) and sees(world, unit.team, foe)


@kernel
def _strike_all(world: World, backwards: bool) -> int:
    """Returns how many struck, and lists them in `fights.strikers`."""
    engaged, count, struck = world.fights.engaged, world.fights.totals.engaged, 0
    world.fights.totals.engaged = 0
    for place in range(count):
        unit = world.entities[engaged[count - 1 - place if backwards else place]]
        if _can_strike(world, unit, foe_of(world, unit)):
            _strike(world, unit, foe_of(world, unit))
            world.fights.strikers[struck] = unit.id
            struck += 1
    for place in range(count):
        ask_for_room(world, world.entities[engaged[place]])
    return struck


@kernel
def land_blows(world: World) -> None:
    """Casts, then shots, then blows. The dice say whether low or high ids come first."""
    backwards = roll(world.settings.seed, _ORDER_STREAM, world.clock.tick, 2) != 0
    land_casts(world, backwards)
    fly_projectiles(world)
    struck = _strike_all(world, backwards)
    if world.combat.sizes.has_vitals:
        keep_up(world)
    if world.fights.totals.deaths:
        bury(world)
        for place in range(struck):
            end_attack_on_the_dead(world, world.entities[world.fights.strikers[place]])
