"""Training: paid for when ordered, fed when it starts, and placed outside by its class."""

from wayfield_protocol.codes import EventType, OrderType, Phase, Reason, Wait
from wayfield_sim.behaviours.tasks import begin, enter_phase, fail, finish, own_task, pay
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import FINE_CELL
from wayfield_sim.movement.placing import open_side, vacant_near
from wayfield_sim.world.fixed import Traits
from wayfield_sim.world.lifecycle import create, enter, has_free_id
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, report

_EXIT_RINGS = 12  # a ship may come out this many cells from its yard
_EXIT_SEARCH_TICKS = 10


@kernel
def can_feed(world: World, owner: int, product: Traits) -> bool:
    state = world.players[owner]
    return not product.food or state.food_used + product.food <= state.food_cap


@kernel
def _find_exit(world: World, building: Entity, product: Traits) -> tuple[bool, int, int]:
    """A vacant place on the side of the rally point, or else on the south side."""
    site = world.fixtures[building.id]
    x, y = (site.exit_x, site.exit_y) if site.has_exit else (building.x, 0)
    for ring in range(_EXIT_RINGS):
        found, side_x, side_y = open_side(world, product, building.id, ring * FINE_CELL, x, y)
        if found:
            return vacant_near(world, 0, product, side_x, side_y)
    return False, x, y


@kernel
def _bring_out(world: World, building: Entity, x: int, y: int) -> None:
    site = world.fixtures[building.id]
    unit = create(world, building.product, building.owner, x, y)
    enter(world, unit)
    report(world, EventType.TRAINED, building, Reason.NONE).target = unit.id
    if site.has_exit:
        begin(world, unit, own_task(world, OrderType.MOVE, site.exit_x, site.exit_y))
    finish(world, building, Reason.NONE)


@kernel
def train(world: World, building: Entity) -> None:
    product = world.traits[building.product]
    if building.phase != Phase.TRAINING:
        if not can_feed(world, building.owner, product):
            building.wait = Wait.FOOD
            return
        enter_phase(world, building, Phase.TRAINING)
        world.players[building.owner].food_used += product.food
    building.work_ticks += 1
    overdue = building.work_ticks - product.build_ticks
    if overdue < 0:
        return
    if not has_free_id(world):
        pay(world, building.owner, product, -1)
        fail(world, building, Reason.ENTITY_LIMIT)
        return
    building.wait = Wait.EXIT
    if overdue % _EXIT_SEARCH_TICKS == 0:
        found, x, y = _find_exit(world, building, product)
        if found:
            _bring_out(world, building, x, y)
