"""A cast: paid for at once, with effects that land together with the tick's blows."""

from wayfield_protocol.codes import EventType, MoveClass, Reason
from wayfield_sim.behaviours.areas import catch, is_scenery
from wayfield_sim.behaviours.harm import damage_taken, heal, hurt
from wayfield_sim.behaviours.prices import pay, shortfall
from wayfield_sim.behaviours.upkeep import give_buff, start_cooldown
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement.placing import unstuck
from wayfield_sim.movement.service import check_footing
from wayfield_sim.world.combat_tables import AbilityTraits, Aim, EffectTraits, EffectType
from wayfield_sim.world.fights import PendingCast
from wayfield_sim.world.lifecycle import create, enter, has_free_id
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, edit, report, traits_of


@kernel
def ability_in(world: World, caster: Entity, slot: int) -> AbilityTraits:
    return world.combat.abilities[world.combat.slots[caster.kind, slot]]


@kernel
def readiness(world: World, caster: Entity, slot: int) -> Reason:
    """Why it cannot cast this ability now, or NONE."""
    ability, vitals = ability_in(world, caster, slot), world.vitals[caster.id]
    if vitals.cooling >> slot & 1:
        return Reason.COOLING_DOWN
    if vitals.energy < ability.energy:
        return Reason.NOT_ENOUGH_ENERGY
    return shortfall(world, caster.owner, ability.price, 1)


@kernel
def can_affect(world: World, ability: AbilityTraits, other: Entity) -> bool:
    """Whether it is a sort of thing that the ability works on."""
    theirs = traits_of(world, other)
    if theirs.mobile:
        return ability.hits_air or theirs.move_class != MoveClass.AIR
    return ability.hits_buildings and not is_scenery(world, other)


@kernel
def is_on_its_side(effect: EffectTraits, caster: Entity, other: Entity) -> bool:
    """Whether the effect is meant for the other's team, within an area."""
    return effect.friends if other.team == caster.team else effect.enemies


@kernel
def cast(world: World, caster: Entity, slot: int, target: int, x: int, y: int) -> None:
    """Needs `readiness`. It is cast on the target, if there is one, and otherwise at the point."""
    ability, fights = ability_in(world, caster, slot), world.fights
    if ability.aim == Aim.SELF:
        target = caster.id
    if target:
        x, y = world.entities[target].x, world.entities[target].y
    start_cooldown(world, caster, slot, ability.cooldown)
    world.vitals[caster.id].energy -= ability.energy
    pay(world, caster.owner, ability.price, 1)
    pending = fights.casts[fights.totals.casts]
    fights.totals.casts += 1
    pending.caster, pending.slot, pending.target, pending.x, pending.y = (
        caster.id,
        slot,
        target,
        x,
        y,
    )
    event = report(world, EventType.CAST, caster, Reason.NONE)
    event.name, event.ticks = world.combat.slots[caster.kind, slot], ability.cooldown
    event.target, event.x, event.y = target, x, y


@kernel
def _summon(world: World, caster: Entity, effect: EffectTraits, x: int, y: int) -> None:
    """Those for whom there is no room, or no id, do not come."""
    for _ in range(effect.amount):
        found, free_x, free_y = unstuck(world, 0, world.traits[effect.summons], x, y)
        if not (found and has_free_id(world)):
            return
        unit = create(world, effect.summons, caster.owner, free_x, free_y)
        unit.facing = caster.facing
        world.vitals[unit.id].expiry_tick = world.clock.tick + effect.ticks if effect.ticks else 0
        enter(world, unit)
        check_footing(world, unit)
        report(world, EventType.SPAWNED, unit, Reason.NONE).target = caster.id


@kernel
def _affect(world: World, caster: Entity, effect: EffectTraits, other: Entity, area: bool) -> None:
    if effect.type == EffectType.DAMAGE:
        damage = damage_taken(world, other, effect.amount, effect.damage_type, 0)
        hurt(world, other, caster, damage, area)
    elif effect.type == EffectType.HEAL:
        heal(world, other, caster, effect.amount, area)
    elif other.hp:
        give_buff(world, edit(world, other.id), effect.buff, effect.ticks)


@kernel
def _land(world: World, pending: PendingCast) -> None:
    caster, target = world.entities[pending.caster], world.entities[pending.target]
    ability = ability_in(world, caster, pending.slot)
    x, y = (target.x + 0, target.y + 0) if target.id else (pending.x + 0, pending.y + 0)
    caught = catch(world, x, y, ability.area) if ability.area else 0
    for number in range(ability.first_effect, ability.end_effect):
        effect = world.combat.effects[number]
        if effect.type == EffectType.SUMMON:
            _summon(world, caster, effect, x, y)
            continue
        if target.alive and not ability.area:
            _affect(world, caster, effect, target, False)
        for place in range(caught):
            other = world.entities[world.fights.caught[place]]
            if is_on_its_side(effect, caster, other) and can_affect(world, ability, other):
                _affect(world, caster, effect, other, True)


@kernel
def land_casts(world: World, backwards: bool) -> None:
    count = world.fights.totals.casts
    world.fights.totals.casts = 0
    for place in range(count):
        _land(world, world.fights.casts[count - 1 - place if backwards else place])
