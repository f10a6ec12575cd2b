"""Stats as research and buffs have changed them. Each is (base + every `add`) x every `scale`.

An entity's `profile` is its row of `World.traits`: its kind's, its owner's copy of that if the game
has research, or a row of its own while it has a buff. So reading a stat costs the same in any game.
"""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import clamp
from wayfield_sim.world.combat_tables import NO_SLOT, WHOLE, Stat
from wayfield_sim.world.fixed import Traits
from wayfield_sim.world.records import Entity, ResearchState
from wayfield_sim.world.store import World, traits_of

_SCALE_MAX = WHOLE * WHOLE


@kernel
def shared_profile(world: World, kind: int, owner: int) -> int:
    """The row that an owner's entities of a kind have while they have no buff."""
    return kind + (owner + 1) * world.combat.sizes.player_rows


@kernel
def slot_of(world: World, entity: Entity, ability: int) -> int:
    """The ability's place among those of the entity's kind, or NO_SLOT."""
    for slot in range(traits_of(world, entity).abilities):
        if world.combat.slots[entity.kind, slot] == ability:
            return slot
    return NO_SLOT


@kernel
def _clear_totals(world: World) -> None:
    totals = world.combat.totals
    for stat in range(len(totals)):
        totals[stat].add, totals[stat].scale = 0, WHOLE


@kernel
def _count_in(world: World, row: int) -> None:
    for stat in range(len(world.combat.totals)):
        total, modifier = world.combat.totals[stat], world.combat.modifiers[row, stat]
        total.add += modifier.add
        total.scale = min(total.scale * modifier.scale // WHOLE, _SCALE_MAX)


@kernel
def _changed(world: World, base: int, stat: int) -> int:
    total, bounds = world.combat.totals[stat], world.combat.bounds[stat]
    value = clamp(base + total.add, bounds.low, bounds.high)
    return clamp((value * total.scale + WHOLE // 2) // WHOLE, bounds.low, bounds.high)


@kernel
def _apply_totals(world: World, traits: Traits) -> None:
    """Nothing gives a weapon to a kind that has none, or moves a building."""
    traits.hp = _changed(world, traits.hp, Stat.HP.value)
    traits.sight = _changed(world, traits.sight, Stat.SIGHT.value)
    traits.armour = _changed(world, traits.armour, Stat.ARMOUR.value)
    traits.regen = _changed(world, traits.regen, Stat.REGEN.value)
    traits.energy = _changed(world, traits.energy, Stat.ENERGY.value)
    traits.energy_regen = _changed(world, traits.energy_regen, Stat.ENERGY_REGEN.value)
    if traits.mobile:
        traits.step = _changed(world, traits.step, Stat.SPEED.value)
    if not traits.damage:
        return
    traits.damage = _changed(world, traits.damage, Stat.DAMAGE.value)
    traits.damage_spread = _changed(world, traits.damage_spread, Stat.DAMAGE_SPREAD.value)
    traits.range = _changed(world, traits.range, Stat.RANGE.value)
    traits.min_range = min(_changed(world, traits.min_range, Stat.MIN_RANGE.value), traits.range)
    traits.splash = _changed(world, traits.splash, Stat.SPLASH.value)
    traits.cooldown = _changed(world, traits.cooldown, Stat.COOLDOWN.value)
    traits.acquire = _changed(world, traits.acquire, Stat.ACQUIRE.value)
    settings = world.settings
    settings.acquire_range_max = max(settings.acquire_range_max, traits.acquire, traits.range)


@kernel
def _count_research(world: World, owner: int, kind: int) -> None:
    _clear_totals(world)
    for research in range(world.combat.sizes.research if owner >= 0 else 0):
        done = world.research[owner, research] == ResearchState.DONE
        if done and world.combat.improves[research, kind]:
            _count_in(world, research)


@kernel
def derive_kind(world: World, owner: int, kind: int) -> None:
    """Make a player's copy of a kind again, from the research that they have done."""
    _count_research(world, owner, kind)
    row = shared_profile(world, kind, owner)
    world.traits[row] = world.traits[kind]
    _apply_totals(world, world.traits[row])


@kernel
def derive_profile(world: World, entity: Entity) -> None:
    """Point an entity at its stats, first making them if it has a buff."""
    sizes, buffs = world.combat.sizes, world.vitals[entity.id].buffs
    entity.profile = shared_profile(world, entity.kind, entity.owner)
    if not (buffs and sizes.buffs):
        return
    _count_research(world, entity.owner, entity.kind)
    for buff in range(sizes.buffs):
        if buffs >> buff & 1:
            _count_in(world, sizes.research + buff)
    entity.profile = sizes.first_own_row + entity.id
    world.traits[entity.profile] = world.traits[entity.kind]
    _apply_totals(world, world.traits[entity.profile])


@kernel
def start_vitals(world: World, entity: Entity) -> None:
    if world.combat.sizes.has_vitals:
        vitals, traits = world.vitals[entity.id], traits_of(world, entity)
        vitals.energy, vitals.hp_max = traits.energy, traits.hp


@kernel
def autocasts(world: World, entity: Entity) -> int:
    """A bit for each of its abilities that it casts unbidden."""
    return traits_of(world, entity).autocasts & ~world.vitals[entity.id].autocast_off


@kernel
def needs_upkeep(world: World, entity: Entity) -> bool:
    """Whether it has anything to regenerate, time or autocast."""
    vitals, traits = world.vitals[entity.id], traits_of(world, entity)
    heals = traits.regen < 0 or (traits.regen > 0 and entity.hp < traits.hp)
    charges = traits.energy_regen < 0 or (traits.energy_regen > 0 and vitals.energy < traits.energy)
    timed = vitals.due_tick > 0 or vitals.expiry_tick > 0
    return entity.alive and (heals or charges or timed or autocasts(world, entity) != 0)
