"""The mine's half of a harvest: walk there, wait in arrival order, and come out loaded."""

from wayfield_protocol.codes import EventType, Phase, Reason, Wait
from wayfield_sim.behaviours.death import destroy
from wayfield_sim.behaviours.displacement import put_down
from wayfield_sim.behaviours.reach import go_to_remembered, go_to_touch, touches
from wayfield_sim.behaviours.tasks import enter_phase, fail
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement.placing import room_near
from wayfield_sim.movement.service import Status, update_solidity
from wayfield_sim.terrain.queries import closest_legal
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, edit, traits_of


@kernel
def _queue(world: World, unit: Entity, mine: Entity) -> None:
    """Each waiting worker claims the next turn if it has waited longest, and enters on its turn."""
    site = world.fixtures[edit(world, mine.id).id]
    rival = world.entities[site.next_in]
    if not (rival.phase == Phase.AT_MINE and rival.target == mine.id) or (
        (unit.arrival_tick, unit.id) < (rival.arrival_tick, rival.id)
    ):
        site.next_in = unit.id
    if site.next_in != unit.id or site.inside >= traits_of(world, mine).capacity:
        unit.wait = Wait.MINE
        return
    enter_phase(world, unit, Phase.IN_MINE)
    site.inside += 1
    site.next_in = 0
    unit.hidden = True
    update_solidity(world, unit)


@kernel
def _come_out(world: World, unit: Entity, mine: Entity) -> None:
    traits, resource = traits_of(world, unit), traits_of(world, mine).resource
    unit.carrying, unit.amount = resource, min(world.loads[unit.kind, resource], mine.amount)
    edit(world, mine.id).amount -= unit.amount
    if world.settings.worker_collision or unit.lodged:
        x, y = unit.x, unit.y
        if unit.lodged:
            _, x, y = closest_legal(world.terrain, traits.body, x, y)
        x, y = room_near(world, unit.id, traits, x, y)
        if x != unit.x or y != unit.y:
            put_down(world, unit, x, y, EventType.DISPLACED).target = mine.id
    enter_phase(world, unit, Phase.RETURNING if unit.amount else Phase.NONE)
    if not unit.amount:
        unit.carrying = 0
    if not mine.amount:
        destroy(world, mine, Reason.DEPLETED)


@kernel
def work_mine(world: World, unit: Entity, mine: Entity) -> None:
    if not mine.alive:
        if unit.phase != Phase.TO_MINE:
            enter_phase(world, unit, Phase.TO_MINE)
        if not go_to_remembered(world, unit, mine):
            fail(world, unit, Reason.TARGET_GONE if mine.amount else Reason.DEPLETED)
        return
    if unit.phase == Phase.IN_MINE:
        unit.work_ticks += 1
        if unit.work_ticks >= traits_of(world, mine).stay_ticks:
            _come_out(world, unit, mine)
        return
    if unit.phase != Phase.AT_MINE or (
        unit.moved_tick > unit.arrival_tick and not touches(world, unit, mine)
    ):
        if unit.phase != Phase.TO_MINE:
            enter_phase(world, unit, Phase.TO_MINE)
        status = Status.ARRIVED if touches(world, unit, mine) else go_to_touch(world, unit, mine)
        if status == Status.UNREACHABLE:
            fail(world, unit, Reason.ROUTE_UNREACHABLE)
        if status != Status.ARRIVED:
            return
        enter_phase(world, unit, Phase.AT_MINE)
        unit.arrival_tick = world.clock.tick
    _queue(world, unit, mine)
