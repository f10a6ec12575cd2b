"""What time does to an entity: regeneration, cooldowns, buffs wearing off, summons expiring."""

from wayfield_protocol.codes import Reason
from wayfield_protocol.limits import TICKS_PER_SECOND
from wayfield_sim.behaviours.death import destroy
from wayfield_sim.behaviours.harm import missing_hp, take_hp
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.digest import replaced
from wayfield_sim.geometry import clamp
from wayfield_sim.movement.service import note_speed
from wayfield_sim.world.combat_tables import WHOLE
from wayfield_sim.world.idsets import following, include
from wayfield_sim.world.records import Entity
from wayfield_sim.world.stats import derive_profile
from wayfield_sim.world.store import World, edit, is_edited, traits_of


@kernel
def update_stats(world: World, entity: Entity) -> None:
    """After a change of its research, buffs or owner. Hit points rise with their maximum."""
    assert is_edited(world, entity), "update_stats: the entity is edited"
    if not world.combat.sizes.has_vitals:
        return
    derive_profile(world, entity)
    vitals, traits = world.vitals[entity.id], traits_of(world, entity)
    if traits.hp < vitals.hp_max:
        entity.hp = min(entity.hp, traits.hp)
    elif entity.hp:
        entity.hp = min(entity.hp + traits.hp - vitals.hp_max, max(entity.hp, traits.hp))
    vitals.hp_max, vitals.energy = traits.hp, min(vitals.energy, traits.energy)
    note_speed(world, entity)


@kernel
def _write_timer(world: World, entity: Entity, timer: int, tick: int) -> None:
    place, before = entity.id * world.timers.shape[1] + timer, world.timers[entity.id, timer]
    world.digests.timers = replaced(world.digests.timers, place, before, tick)
    world.timers[entity.id, timer] = tick


@kernel
def _set_timer(world: World, entity: Entity, timer: int, last_tick: int) -> None:
    """It runs out at the end of this tick."""
    vitals = world.vitals[edit(world, entity.id).id]
    _write_timer(world, entity, timer, last_tick)
    vitals.due_tick = min(vitals.due_tick, last_tick) if vitals.due_tick else last_tick
    include(world.upkept, entity.id)


@kernel
def start_cooldown(world: World, caster: Entity, slot: int, ticks: int) -> None:
    _set_timer(world, caster, slot, world.clock.tick + max(ticks - 1, 0))
    world.vitals[caster.id].cooling |= 1 << slot


@kernel
def give_buff(world: World, entity: Entity, buff: int, ticks: int) -> None:
    """A buff that it has already starts again, and does not count twice."""
    _set_timer(world, entity, world.combat.sizes.first_buff_timer + buff, world.clock.tick + ticks)
    if not world.vitals[entity.id].buffs >> buff & 1:
        world.vitals[entity.id].buffs |= 1 << buff
        update_stats(world, entity)


@kernel
def _end_timers(world: World, entity: Entity) -> None:
    vitals, first_buff = world.vitals[entity.id], world.combat.sizes.first_buff_timer
    buffs, vitals.due_tick = vitals.buffs + 0, 0
    for timer in range(world.timers.shape[1]):
        tick = world.timers[entity.id, timer]
        if tick > world.clock.tick:
            vitals.due_tick = min(vitals.due_tick, tick) if vitals.due_tick else tick
        elif tick:
            _write_timer(world, entity, timer, 0)
            if timer < first_buff:
                vitals.cooling &= ~(1 << timer)
            else:
                vitals.buffs &= ~(1 << (timer - first_buff))
    if vitals.buffs != buffs:
        update_stats(world, entity)


@kernel
def _share_of_second(world: World, rate: int) -> int:
    """A rate's whole points for this second. Its fraction is spread evenly over the seconds."""
    second = world.clock.tick // TICKS_PER_SECOND
    return second * rate // WHOLE - (second - 1) * rate // WHOLE


@kernel
def _regenerate(world: World, entity: Entity) -> None:
    vitals, traits = world.vitals[entity.id], traits_of(world, entity)
    gain = min(_share_of_second(world, traits.regen), missing_hp(world, entity))
    if gain > 0:
        edit(world, entity.id).hp += gain
    elif gain < 0:
        take_hp(world, entity, min(-gain, entity.hp), 0)
    energy = clamp(vitals.energy + _share_of_second(world, traits.energy_regen), 0, traits.energy)
    if energy != vitals.energy:
        world.vitals[edit(world, entity.id).id].energy = energy


@kernel
def _keep_up_one(world: World, entity: Entity) -> None:
    vitals, tick = world.vitals[entity.id], world.clock.tick
    if 0 < vitals.expiry_tick <= tick:
        destroy(world, entity, Reason.EXPIRED)
        return
    if tick % TICKS_PER_SECOND == 0:
        _regenerate(world, entity)
    if 0 < vitals.due_tick <= tick:
        _end_timers(world, edit(world, entity.id))


@kernel
def keep_up(world: World) -> None:
    """Call after the tick's blows, and before the dead are buried."""
    index = following(world.upkept, 0, world.clock.rows)
    while index:
        if world.entities[index].alive and world.entities[index].hp:
            _keep_up_one(world, world.entities[index])
        index = following(world.upkept, index, world.clock.rows)
