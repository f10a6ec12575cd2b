"""Casting unbidden, at whatever is in range and would gain or suffer by it. No order is left."""

from wayfield_protocol.codes import OrderType, Phase
from wayfield_sim.behaviours.alarms import picks_its_foes
from wayfield_sim.behaviours.casting import is_right_target, reach_of
from wayfield_sim.behaviours.effects import ability_in, can_affect, cast, is_on_its_side, readiness
from wayfield_sim.behaviours.harm import damage_taken, missing_hp
from wayfield_sim.behaviours.neighbours import is_block_within, listing_of
from wayfield_sim.behaviours.reach import gap_to
from wayfield_sim.behaviours.targets import NOBODY, is_better, recent_attacker
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.rng import roll
from wayfield_sim.world.combat_tables import WHOLE, AbilityTraits, Aim, EffectTraits, EffectType
from wayfield_sim.world.fog import sees
from wayfield_sim.world.idsets import following
from wayfield_sim.world.records import NEUTRAL, CombatStance, Entity
from wayfield_sim.world.space import BLOCK_SHIFT, span
from wayfield_sim.world.stats import autocasts
from wayfield_sim.world.store import World, traits_of

_LOOK_TICKS = 4
_LOOK_STREAM = -3


@kernel
def _is_in_a_fight(world: World, unit: Entity) -> bool:
    has_foe = unit.phase == Phase.CHASING or unit.phase == Phase.FIGHTING
    return has_foe or recent_attacker(world, unit) != 0


@kernel
def _is_fair_game(world: World, caster: Entity, enemy: Entity) -> bool:
    """Between a neutral and anyone else, only an attacker is."""
    peaceful = caster.owner == NEUTRAL or enemy.owner == NEUTRAL
    provoked = not peaceful or recent_attacker(world, caster) == enemy.id
    return provoked and caster.stance != CombatStance.PASSIVE and sees(world, caster.team, enemy)


@kernel
def _need(world: World, caster: Entity, effect: EffectTraits, other: Entity, gap: int) -> int:
    """A score for one effect on one entity: the worst hurt first, or else the nearest."""
    friend = other.team == caster.team
    if effect.type == EffectType.HEAL:
        hurt = friend and missing_hp(world, other) > 0
        return WHOLE * other.hp // traits_of(world, other).hp - WHOLE if hurt else NOBODY
    if effect.type == EffectType.DAMAGE:
        useful = not friend and damage_taken(world, other, 1, effect.damage_type, 0) > 0
    else:
        buffed = (
            effect.type == EffectType.BUFF and world.vitals[other.id].buffs >> effect.buff & 1 != 0
        )
        useful = not buffed and (not friend or _is_in_a_fight(world, other))
    return max(gap, 0) if useful else NOBODY


@kernel
def _reaches(
    caster: Entity, ability: AbilityTraits, effect: EffectTraits, other: Entity, gap: int
) -> bool:
    """Whether casting for the other's sake would bring this effect to bear."""
    if effect.type == EffectType.SUMMON:
        return True
    if not ability.area:
        return ability.aim != Aim.SELF or other.id == caster.id
    covered = ability.aim != Aim.SELF or gap <= ability.area
    return covered and is_on_its_side(effect, caster, other)


@kernel
def _weigh(world: World, caster: Entity, ability: AbilityTraits, other: Entity, reach: int) -> None:
    best, gap = world.fights.best, gap_to(world, caster, other)
    if gap > reach or other.hidden or not is_right_target(world, caster, ability, other):
        return
    if other.id != caster.id and not can_affect(world, ability, other):
        return
    if other.team != caster.team and not _is_fair_game(world, caster, other):
        return
    for number in range(ability.first_effect, ability.end_effect):
        effect = world.combat.effects[number]
        if _reaches(caster, ability, effect, other, gap):
            score = _need(world, caster, effect, other, gap)
            if score < NOBODY and is_better(world, caster, other.id, score, best):
                best.foe, best.score = other.id, score


@kernel
def _teams_of_interest(caster: Entity, ability: AbilityTraits) -> int:
    if ability.aim == Aim.FRIEND:
        return 1 << caster.team
    return ~(1 << caster.team) if ability.aim == Aim.ENEMY else -1


@kernel
def _choose(world: World, caster: Entity, ability: AbilityTraits) -> int:
    space, best = world.space, world.fights.best
    best.foe, best.score = 0, NOBODY
    reach = max(reach_of(world, caster, ability), ability.area * (ability.aim == Aim.SELF))
    largest = max(
        space.extents.unit_radius, 2 * space.extents.fixture_radius * ability.hits_buildings
    )
    far, teams = (
        reach + space.discs[caster.id].radius + largest,
        _teams_of_interest(caster, ability),
    )
    south, north = span(caster.y, far, BLOCK_SHIFT, space.block_teams.shape[0])
    west, east = span(caster.x, far, BLOCK_SHIFT, space.block_teams.shape[1])
    for row in range(south, north):
        for column in range(west, east):
            if space.block_teams[row, column] & teams and is_block_within(caster, row, column, far):
                listing = listing_of(world, row, column)
                for place in range(listing.first, listing.end):
                    _weigh(
                        world, caster, ability, world.entities[world.fights.listed[place]], reach
                    )
    return best.foe


@kernel
def _is_free(world: World, caster: Entity) -> bool:
    """A unit does not stop to cast while it is on a `move`, or at work."""
    if world.players[caster.owner].out or world.fixtures[caster.id].work_left:
        return False
    order, fixed = caster.order, not traits_of(world, caster).mobile
    unhurried = order == OrderType.NONE or order == OrderType.ATTACK or order == OrderType.FOLLOW
    return fixed or unhurried or picks_its_foes(caster)


@kernel
def _look(world: World, caster: Entity, slots: int) -> None:
    """It casts the first of its abilities that is of use."""
    for slot in range(traits_of(world, caster).abilities):
        if slots >> slot & 1 and not readiness(world, caster, slot):
            target = _choose(world, caster, ability_in(world, caster, slot))
            if target:
                cast(world, caster, slot, target, 0, 0)
                return


@kernel
def autocast(world: World) -> None:
    """Let this tick's share of the casters look for a use. The dice give each its tick."""
    index = following(world.upkept, 0, world.clock.rows)
    while index:
        caster = world.entities[index]
        slots = autocasts(world, caster) & ~world.vitals[index].cooling
        if slots and caster.alive and _is_free(world, caster):
            turn = roll(world.settings.seed, _LOOK_STREAM, index, _LOOK_TICKS)
            if turn == world.clock.tick % _LOOK_TICKS:
                _look(world, caster, slots)
        index = following(world.upkept, index, world.clock.rows)
