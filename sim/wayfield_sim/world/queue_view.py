"""The queue table that a team, or an observer, is shown; see `wayfield_protocol.queues`."""

from wayfield_protocol.codes import OrderType
from wayfield_protocol.queues import PLACES, RALLY_PLACE
from wayfield_sim.compiler.jit import entry, kernel
from wayfield_sim.compiler.store import Table
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import Row, World, traits_of
from wayfield_sim.world.view import OBSERVER


@kernel
def _has_rally(world: World, entity: Entity) -> bool:
    return traits_of(world, entity).trainer and world.fixtures[entity.id].has_exit


@kernel
def _set_point(world: World, row: Row, x: int, y: int) -> None:
    row.x, row.y = x + world.settings.origin_x, y + world.settings.origin_y


@kernel
def _is_making(entity: Entity) -> bool:
    return entity.order == OrderType.TRAIN or entity.order == OrderType.RESEARCH


@kernel
def _set_order(row: Row, order: OrderType, product: int) -> None:
    row.order = order
    if order == OrderType.RESEARCH or order == OrderType.CAST:
        row.product = product
    else:
        row.kind = product


@kernel
def _show(world: World, entity: Entity, out: Table[Row], count: int) -> None:
    """Fill the entity's rows, from `count` on."""
    if _is_making(entity):
        out[count].id = entity.id * PLACES
        _set_order(out[count], entity.order, entity.product)
        count += 1
    for place in range(entity.queued):
        row, task = out[count + place], world.queues[entity.queue_row, place]
        row.id, row.target = entity.id * PLACES + place + 1, task.target
        _set_order(row, task.order, task.product)
        if task.goal_x or task.goal_y:
            _set_point(world, row, task.goal_x, task.goal_y)
    if _has_rally(world, entity):
        row, site = out[count + entity.queued], world.fixtures[entity.id]
        row.id, row.order = entity.id * PLACES + RALLY_PLACE, OrderType.RALLY
        row.target = site.rally_target
        _set_point(world, row, site.exit_x, site.exit_y)


@entry
def observe_queues(world: World, team: int, out: Table[Row], rows_max: int) -> int:
    """Count the rows, up to a limit, and fill those that fit in `out`, which is zeroed."""
    count = 0
    for number in range(1, world.clock.rows):
        entity = world.entities[number]
        if entity.alive and (team == OBSERVER or entity.team == team):
            rows = entity.queued + _is_making(entity) + _has_rally(world, entity)
            if count + rows > rows_max:
                break
            if rows and count + rows <= len(out):
                _show(world, entity, out, count)
            count += rows
    return count
