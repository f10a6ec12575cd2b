"""Research: paid for when ordered, queued with a building's training, and done once a player."""

from wayfield_protocol.codes import EventType, Phase, Reason
from wayfield_protocol.limits import ORDER_QUEUE_MAX
from wayfield_protocol.orders import Research
from wayfield_sim.behaviours.orders import OrderRules, fill_tasks
from wayfield_sim.behaviours.prices import pay, shortfall
from wayfield_sim.behaviours.tasks import enqueue, finish
from wayfield_sim.behaviours.upkeep import update_stats
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.world.commands import Command, Selection
from wayfield_sim.world.records import NEUTRAL, Entity, ResearchState
from wayfield_sim.world.stats import derive_kind
from wayfield_sim.world.store import World, edit, report


@kernel
def _complete(world: World, owner: int, research: int) -> None:
    world.research[owner, research] = ResearchState.DONE
    world.unlocked[owner, world.combat.sizes.kinds + research] = 1
    world.counters.researchers |= 1 << owner


@kernel
def apply_research(world: World) -> None:
    """Call once all have moved, so that no unit's id decides whether it gains a tick."""
    owners, world.counters.researchers = world.counters.researchers, 0
    for owner in range(len(world.research)):
        for kind in range(world.combat.sizes.player_rows * (owners >> owner & 1)):
            derive_kind(world, owner, kind)
    for index in range(1, world.clock.rows):
        entity = world.entities[index]
        if entity.alive and entity.owner != NEUTRAL and owners >> entity.owner & 1:
            update_stats(world, edit(world, index))


@kernel
def _research_turn(world: World, building: Entity) -> None:
    building.phase = Phase.RESEARCHING
    building.work_ticks += 1
    if building.work_ticks >= world.combat.research[building.product].ticks:
        _complete(world, building.owner, building.product)
        report(world, EventType.RESEARCHED, building, Reason.NONE).name = building.product
        finish(world, building, Reason.NONE)


@kernel
def _check_building(world: World, building: Entity, command: Command) -> Reason:
    ready = building.owner != NEUTRAL and not world.fixtures[building.id].work_left
    if not (ready and world.combat.offers[building.kind, command.kind]):
        return Reason.NOT_CAPABLE
    return Reason.QUEUE_FULL if building.queued >= ORDER_QUEUE_MAX else Reason.NONE


@kernel
def _workload(building: Entity) -> int:
    return building.queued + (building.order != 0 and not building.auto_acquired)


@kernel
def _least_busy(world: World, units: Selection) -> Entity:
    best = units[0]
    for member in range(1, len(units)):
        if _workload(world.entities[units[member]]) < _workload(world.entities[best]):
            best = units[member]
    return world.entities[best]


@kernel
def _check_research(world: World, command: Command, units: Selection) -> Reason:
    owner = _least_busy(world, units).owner
    if world.research[owner, command.kind] != ResearchState.NONE:
        return Reason.ALREADY_RESEARCHED
    return shortfall(world, owner, world.combat.research[command.kind].price, 1)


@kernel
def _queue_research(world: World, command: Command, units: Selection) -> None:
    building = edit(world, _least_busy(world, units).id)
    fill_tasks(world, command, units)
    pay(world, building.owner, world.combat.research[command.kind].price, 1)
    world.research[building.owner, command.kind] = ResearchState.BOUGHT
    enqueue(world, building, world.tasks[0])


ORDERS = (
    OrderRules(
        Research,
        check_unit=_check_building,
        check=_check_research,
        apply=_queue_research,
        fixture_turn=_research_turn,
    ),
)
