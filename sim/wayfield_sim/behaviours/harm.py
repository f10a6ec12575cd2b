"""Losing and gaining hit points. Nobody dies until `bury`, when all of the tick's harm is done."""

from wayfield_protocol.codes import EventType, OrderType, Reason
from wayfield_sim.behaviours.alarms import feel_blow
from wayfield_sim.behaviours.death import destroy
from wayfield_sim.behaviours.tasks import finish
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.world.combat_tables import WHOLE
from wayfield_sim.world.fights import AREA_EVENTS_MAX
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import NOWHERE, World, edit, report, traits_of


@kernel
def damage_taken(world: World, victim: Entity, damage: int, damage_type: int, armour: int) -> int:
    """After the damage table, and then this much armour. Only a factor of 0 stops all of it."""
    factor = world.combat.factors[damage_type, traits_of(world, victim).armour_type]
    return max((damage * factor + WHOLE // 2) // WHOLE - armour, 1) if factor else 0


@kernel
def _tell(world: World, what: EventType, entity: Entity, by: int, amount: int, area: bool) -> None:
    """After a few in one tick, an entity's events from areas are added up in the last of them."""
    if area:
        tally = world.fights.tallies[2 * entity.id + (what == EventType.HEALED)]
        if tally.tick != world.clock.tick:
            tally.tick, tally.events = world.clock.tick, 0
        if tally.events == AREA_EVENTS_MAX:
            world.events[tally.last].amount += amount
            return
        tally.events, tally.last = tally.events + 1, world.counters.events
    event = report(world, what, entity, Reason.NONE)
    event.target, event.amount, event.x = by, amount, NOWHERE


@kernel
def take_hp(world: World, victim: Entity, amount: int, killer: int) -> None:
    """Needs 0 < amount <= its hit points."""
    edit(world, victim.id).hp -= amount
    if not victim.hp:
        death = world.fights.deaths[world.fights.totals.deaths]
        death.victim, death.killer = victim.id, killer
        world.fights.totals.deaths += 1


@kernel
def hurt(world: World, victim: Entity, attacker: Entity, damage: int, area: bool) -> None:
    """The attacker may be dead by now."""
    lost = min(damage, victim.hp)
    if lost:
        take_hp(world, victim, lost, attacker.id)
        _tell(world, EventType.DAMAGED, victim, attacker.id, lost, area)
        feel_blow(world, victim, attacker, lost)


@kernel
def missing_hp(world: World, entity: Entity) -> int:
    """What healing could give it. That is nothing while it is being built, or about to die."""
    curable = entity.hp > 0 and not world.fixtures[entity.id].work_left
    return max(traits_of(world, entity).hp - entity.hp, 0) * curable


@kernel
def heal(world: World, patient: Entity, healer: Entity, amount: int, area: bool) -> None:
    gained = min(amount, missing_hp(world, patient))
    if gained:
        edit(world, patient.id).hp += gained
        _tell(world, EventType.HEALED, patient, healer.id, gained, area)


@kernel
def end_attack_on_the_dead(world: World, unit: Entity) -> None:
    """For a unit that has just struck: its `attack` order is done if the target has died."""
    ordered = unit.order == OrderType.ATTACK and not (unit.auto_acquired or unit.lost_sight)
    if ordered and unit.alive and not world.entities[unit.target].hp:
        finish(world, edit(world, unit.id), Reason.KILLED)


@kernel
def bury(world: World) -> None:
    deaths, count = world.fights.deaths, world.fights.totals.deaths
    world.fights.totals.deaths = 0
    for place in range(count):
        victim = world.entities[deaths[place].victim]
        destroy(world, victim, Reason.KILLED).target = deaths[place].killer
    for place in range(count):
        end_attack_on_the_dead(world, world.entities[deaths[place].killer])
