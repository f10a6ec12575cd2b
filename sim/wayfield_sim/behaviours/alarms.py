"""What a blow sets off: its victim answers the attacker, and calls its neighbours to help."""

from wayfield_protocol.codes import OrderType
from wayfield_protocol.limits import FINE
from wayfield_sim.behaviours.guarding import rouse
from wayfield_sim.behaviours.neighbours import is_block_within, listing_of
from wayfield_sim.behaviours.targets import WOUND_TICKS
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import squared
from wayfield_sim.world.fog import sees
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import BLOCK_SHIFT, span
from wayfield_sim.world.store import World, edit, traits_of

HELP_RANGE = 400 * FINE  # from the victim's edge


@kernel
def picks_its_foes(unit: Entity) -> bool:
    marches = unit.order == OrderType.ATTACK_MOVE or unit.order == OrderType.PATROL
    return marches or unit.order == OrderType.HOLD or unit.auto_acquired


@kernel
def _alarm(world: World, unit: Entity, attacker: Entity) -> None:
    """Have the unit remember an attacker, and choose its target again."""
    edit(world, unit.id).attacker = attacker.id
    if picks_its_foes(unit) and unit.subtarget != attacker.id:
        unit.work_ticks = 0
    rouse(world, unit, attacker)


@kernel
def _is_calm(world: World, unit: Entity) -> bool:
    return not unit.alarm_tick or world.clock.tick - unit.alarm_tick > WOUND_TICKS


@kernel
def _hear_call(world: World, unit: Entity, attacker: Entity) -> None:
    """A fighter heeds a call if it is idle or picks its own foes, and has no unit to fight."""
    free = unit.order == OrderType.NONE or picks_its_foes(unit)
    if unit.alive and free and traits_of(world, unit).acquire and _is_calm(world, unit):
        busy = unit.subtarget != 0 and traits_of(world, world.entities[unit.subtarget]).mobile
        if not busy:
            _alarm(world, unit, attacker)
            unit.alarm_tick, unit.wounds = world.clock.tick, 0


@kernel
def _call_for_help(world: World, victim: Entity, attacker: Entity) -> None:
    space = world.space
    reach = HELP_RANGE + space.discs[victim.id].radius
    south, north = span(victim.y, reach, BLOCK_SHIFT, space.block_teams.shape[0])
    west, east = span(victim.x, reach, BLOCK_SHIFT, space.block_teams.shape[1])
    for row in range(south, north):
        for column in range(west, east):
            friendly = space.block_teams[row, column] >> victim.team & 1
            if not (friendly and is_block_within(victim, row, column, reach)):
                continue
            listing = listing_of(world, row, column)
            for place in range(listing.first, listing.end):
                disc = space.discs[world.fights.listed[place]]
                near = squared(disc.x - victim.x, disc.y - victim.y) <= reach * reach
                if near & (disc.team == victim.team):
                    _hear_call(world, world.entities[world.fights.listed[place]], attacker)


@kernel
def feel_blow(world: World, victim: Entity, attacker: Entity, damage: int) -> None:
    """The victim of an enemy answers it, and calls for help once in `WOUND_TICKS`."""
    hostile = attacker.alive and attacker.team != victim.team
    if not hostile or traits_of(world, victim).resource:
        return
    if _is_calm(world, victim):
        victim.alarm_tick, victim.wounds = world.clock.tick, 0
        if sees(world, victim.team, attacker):
            _call_for_help(world, victim, attacker)
    victim.wounds = min(victim.wounds + damage, victim.hp)
    _alarm(world, victim, attacker)
