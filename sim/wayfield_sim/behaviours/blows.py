"""The blows of a tick, which land together once every unit has moved, and what they set off."""

from wayfield_protocol.codes import EventType, OrderType, Phase, Reason
from wayfield_protocol.limits import FINE
from wayfield_sim.behaviours.death import destroy
from wayfield_sim.behaviours.guarding import rouse
from wayfield_sim.behaviours.neighbours import is_block_within, listing_of
from wayfield_sim.behaviours.reach import gap_to
from wayfield_sim.behaviours.room import ask_for_room
from wayfield_sim.behaviours.targets import WOUND_TICKS, foe_of
from wayfield_sim.behaviours.tasks import finish
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import squared
from wayfield_sim.movement.service import is_walking, ticks_stalled
from wayfield_sim.rng import roll
from wayfield_sim.world.fog import sees
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import BLOCK_SHIFT, span
from wayfield_sim.world.store import NOWHERE, World, edit, report, traits_of

HELP_RANGE = 400 * FINE  # from the victim's edge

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
        engaged = _picks_its_foes(unit) and ticks_stalled(world, unit) >= _HELD_UP_TICKS
    if engaged:
        world.fights.engaged[world.fights.totals.engaged] = unit.id
        world.fights.totals.engaged += 1


@kernel
def _strike(world: World, unit: Entity, foe: Entity) -> None:
    traits, team = traits_of(world, unit), world.teams[unit.team]
    extra = roll(world.settings.seed, unit.team, team.rolls, traits.damage_spread + 1)
    team.rolls += 1
    unit.reload_tick = world.clock.tick + traits.cooldown
    damage = min(traits.damage + extra, foe.hp)
    edit(world, foe.id).hp -= damage
    event = report(world, EventType.DAMAGED, foe, Reason.NONE)
    event.target, event.amount, event.x = unit.id, damage, NOWHERE


@kernel
def _picks_its_foes(unit: Entity) -> bool:
    marches = unit.order == OrderType.ATTACK_MOVE or unit.order == OrderType.PATROL
    return marches or unit.order == OrderType.HOLD or unit.auto_acquired


@kernel
def _alarm(world: World, unit: Entity, attacker: Entity) -> None:
    """Have the unit remember an attacker, and choose its target again."""
    edit(world, unit.id).attacker = attacker.id
    if _picks_its_foes(unit) and unit.subtarget != attacker.id:
        unit.work_ticks = 0
    rouse(world, unit, attacker)


@kernel
def _is_calm(world: World, unit: Entity) -> bool:
    return not unit.alarm_tick or world.clock.tick - unit.alarm_tick > WOUND_TICKS


@kernel
def _hear_call(world: World, unit: Entity, attacker: Entity) -> None:
    """A fighter heeds a call if it is idle or picks its own foes, and has no unit to fight."""
    free = unit.order == OrderType.NONE or _picks_its_foes(unit)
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
def _feel_blow(world: World, victim: Entity, attacker: Entity, damage: int) -> None:
    """The victim of an enemy answers it, and calls for help once in `WOUND_TICKS`."""
    if attacker.team == victim.team or traits_of(world, victim).resource:
        return
    if _is_calm(world, victim):
        victim.alarm_tick, victim.wounds = world.clock.tick, 0
        if sees(world, victim.team, attacker):
            _call_for_help(world, victim, attacker)
    victim.wounds = min(victim.wounds + damage, victim.hp)
    _alarm(world, victim, attacker)


@kernel
def _try_blow(world: World, unit: Entity) -> None:
    """A blow at a foe that has had its death blow already is kept for another."""
    foe = foe_of(world, unit)
    hp = foe.hp + 0
    ready = foe.id != 0 and hp > 0 and unit.reload_tick <= world.clock.tick
    in_range = ready and gap_to(world, unit, foe) <= traits_of(world, unit).range
    if in_range and sees(world, unit.team, foe):
        unit.phase = Phase.FIGHTING
        _strike(world, unit, foe)
        _feel_blow(world, foe, unit, hp - foe.hp)


@kernel
def _bury(world: World, events: int) -> None:
    """Remove those whom the blows from this event on have killed. The last blow is the killer's."""
    for place in range(world.counters.events - 1, events - 1, -1):
        blow = world.events[place]
        if blow.type != EventType.DAMAGED or world.entities[blow.entity].hp:
            continue
        victim, attacker = world.entities[blow.entity], world.entities[blow.target]
        if victim.alive:
            destroy(world, victim, Reason.KILLED).target = attacker.id
        ordered = attacker.order == OrderType.ATTACK and not attacker.auto_acquired
        if ordered and attacker.hp and attacker.target == victim.id:
            finish(world, attacker, Reason.KILLED)


@kernel
def land_blows(world: World) -> None:
    """Nobody dies until all have struck. The dice say whether low or high ids strike first."""
    engaged, count = world.fights.engaged, world.fights.totals.engaged
    if not count:
        return
    world.fights.totals.engaged, events = 0, world.counters.events
    backwards = roll(world.settings.seed, _ORDER_STREAM, world.clock.tick, 2)
    for place in range(count):
        unit = world.entities[engaged[count - 1 - place if backwards else place]]
        if _has_foe(unit):
            _try_blow(world, unit)
    for place in range(count):
        ask_for_room(world, world.entities[engaged[place]])
    _bury(world, events)
