"""The script orders that change an entity's hit points or its owner."""

from wayfield_protocol.codes import EventType, OrderType, Phase, Reason
from wayfield_protocol.orders import SetHp, SetOwner
from wayfield_sim.behaviours.death import destroy
from wayfield_sim.behaviours.engaging import take_foe
from wayfield_sim.behaviours.orders import OrderRules, if_anything
from wayfield_sim.behaviours.tasks import drop_orders, fail
from wayfield_sim.behaviours.upkeep import update_stats
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement.service import check_overlap
from wayfield_sim.world.commands import Command, Selection
from wayfield_sim.world.idsets import following
from wayfield_sim.world.lifecycle import change_owner
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, edit, report, traits_of


@kernel
def _set_hp(world: World, command: Command, units: Selection) -> None:
    for member in range(len(units)):
        entity = edit(world, units[member])
        entity.hp = command.value
        if not command.value:
            destroy(world, entity, Reason.KILLED)


@kernel
def _is_among(units: Selection, entity: int) -> bool:
    """A selection is sorted."""
    low, high = 0, len(units)
    while low < high:
        middle = (low + high) // 2
        if units[middle] < entity:
            low = middle + 1
        else:
            high = middle
    return low < len(units) and units[low] == entity


@kernel
def _notice_new_owner(world: World, unit: Entity, handed: Selection) -> None:
    """Nobody goes on fighting what is now a friend, or working for what is not."""
    if _is_among(handed, unit.target):
        friendly = world.entities[unit.target].team == unit.team
        attacks = unit.order == OrderType.ATTACK and not unit.auto_acquired
        works = unit.order == OrderType.REPAIR or unit.order == OrderType.BUILD
        if (attacks and friendly) or (works and not friendly):
            fail(world, edit(world, unit.id), Reason.WRONG_TARGET)
    if _is_among(handed, unit.subtarget):
        if unit.phase == Phase.RETURNING:
            edit(world, unit.id).subtarget = 0
        elif unit.phase == Phase.CHASING or unit.phase == Phase.FIGHTING:
            take_foe(world, edit(world, unit.id), 0)
            unit.work_ticks = 0


@kernel
def _set_owner(world: World, command: Command, units: Selection) -> None:
    handed = 0
    for member in range(len(units)):
        entity = edit(world, units[member])
        if entity.owner != command.owner:
            drop_orders(world, entity)
            change_owner(world, entity, command.owner)
            update_stats(world, entity)
            entity.attacker = 0
            report(world, EventType.OWNER_CHANGED, entity, Reason.NONE)
            if traits_of(world, entity).mobile:
                check_overlap(world, entity, 0)  # only friends may stand in each other
            units[handed] = entity.id
            handed += 1
    index = following(world.awake, 0, world.clock.rows) if handed else 0
    while index:
        if world.entities[index].alive:
            _notice_new_owner(world, world.entities[index], units[:handed])
        index = following(world.awake, index, world.clock.rows)


ORDERS = (
    OrderRules(SetHp, encode_value=int, check_unit=if_anything, apply=_set_hp),
    OrderRules(SetOwner, check_unit=if_anything, apply=_set_owner),
)
