"""How an order starts and ends, and the queue of those waiting behind it."""

from wayfield_protocol.codes import EventType, OrderType, Phase, Reason, Wait
from wayfield_protocol.limits import ORDER_QUEUE_MAX
from wayfield_sim.behaviours.prices import pay
from wayfield_sim.compiler.bits import fold_words
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.digest import replaced
from wayfield_sim.movement.service import (
    Activity,
    begin_order,
    cancel,
    keep_pace,
    march_with_group,
    note_group,
    set_activity,
    set_passing,
)
from wayfield_sim.world.idsets import include
from wayfield_sim.world.records import CAPACITY, Entity, ResearchState, Task
from wayfield_sim.world.store import World, edit, is_edited, report, traits_of


@kernel
def blank(task: Task, order: OrderType) -> Task:
    task.order = order
    task.target = task.product = task.group = task.pace = task.end_facing = 0
    task.goal_x = task.goal_y = task.click_x = task.click_y = 0
    task.group_id = task.origin_x = task.origin_y = task.group_body = 0
    task.with_group = task.lets_rank_by = False
    return task


@kernel
def own_task(world: World, order: OrderType, x: int, y: int) -> Task:
    """A scratch task, for an order that does not come from a player."""
    task = blank(world.spare_task, order)
    task.goal_x, task.goal_y, task.click_x, task.click_y = x, y, x, y
    return task


@kernel
def activity_of(unit: Entity) -> Activity:
    """As much of what a unit is doing as movement needs to know."""
    if unit.order == OrderType.NONE:
        return Activity.IDLE
    if unit.order == OrderType.HOLD:
        return Activity.HOLDING
    waits = unit.wait == Wait.LEADER or unit.wait == Wait.DEPOT or unit.wait == Wait.MINE
    return Activity.WAITING if waits else Activity.BUSY


@kernel
def enter_phase(world: World, unit: Entity, phase: Phase) -> None:
    """Stop whatever the last phase was doing, and give back what it held."""
    assert is_edited(world, unit), "enter_phase: the unit is edited"
    if traits_of(world, unit).mobile:
        cancel(world, unit)
    if unit.hidden:
        edit(world, unit.target)
        world.fixtures[unit.target].inside -= 1
        unit.hidden = False
    if unit.phase == Phase.TRAINING:
        world.players[unit.owner].food_used -= world.traits[unit.product].food
    unit.phase, unit.subtarget = phase, 0
    unit.work_ticks = unit.no_depot_ticks = unit.near_depot_ticks = 0
    unit.chases_given_up = unit.blocked_legs = 0
    if traits_of(world, unit).mobile:
        to_building = phase == Phase.TO_MINE or phase == Phase.AT_MINE or phase == Phase.RETURNING
        set_passing(world, unit, to_building and not world.settings.worker_collision)


@kernel
def begin(world: World, unit: Entity, task: Task) -> None:
    enter_phase(world, unit, Phase.NONE)
    unit.order = task.order
    if task.order == OrderType.STOP:
        unit.order = OrderType.NONE
    unit.target, unit.product, unit.group = task.target, task.product, task.group
    unit.goal_x, unit.goal_y = task.goal_x, task.goal_y
    unit.click_x, unit.click_y = task.click_x, task.click_y
    unit.end_facing = task.end_facing
    keep_pace(world, unit, task)
    unit.home_x, unit.home_y = unit.x, unit.y
    unit.wait = Wait.NONE
    unit.auto_acquired = unit.lost_sight = unit.cannot_close = False
    if traits_of(world, unit).mobile:
        begin_order(world, unit)
        march_with_group(world, unit, task)
        set_activity(world, unit, activity_of(unit))
    include(world.awake, unit.id)
    if task.order == OrderType.STOP:
        report(world, EventType.ORDER_DONE, unit, Reason.NONE).order = OrderType.STOP


@kernel
def _write(world: World, unit: Entity, place: int, task: Task) -> None:
    before = fold_words(world.queues[unit.queue_row, place])
    world.queues[unit.queue_row, place] = task
    flat = unit.queue_row * ORDER_QUEUE_MAX + place
    world.digests.queues = replaced(world.digests.queues, flat, before, fold_words(task))


@kernel
def enqueue(world: World, unit: Entity, task: Task) -> None:
    """Start the task, or put it behind the orders that the unit has. Needs room in its queue."""
    world.counters.queue_edits += 1
    if unit.order == OrderType.NONE or unit.auto_acquired:
        begin(world, unit, task)
        return
    assert unit.queued < ORDER_QUEUE_MAX, "enqueue: the queue has room"
    if not unit.queue_row:
        unit.queue_row = world.clock.queue_rows
        world.clock.queue_rows = min(world.clock.queue_rows + 1, CAPACITY - 1)
    _write(world, unit, unit.queued, task)
    unit.queued += 1


@kernel
def _refund(world: World, unit: Entity, order: OrderType, product: int) -> None:
    if order == OrderType.TRAIN:
        pay(world, unit.owner, product, -1)
    elif order == OrderType.RESEARCH:
        pay(world, unit.owner, world.combat.research[product].price, -1)
        world.research[unit.owner, product] = ResearchState.NONE


@kernel
def _take_out(world: World, unit: Entity, place: int) -> None:
    group_id = world.queues[unit.queue_row, place].group_id
    unit.queued -= 1
    for later in range(place, unit.queued):
        _write(world, unit, later, world.queues[unit.queue_row, later + 1])
    world.counters.queue_edits += 1
    note_group(world, group_id)


@kernel
def drop_queued(world: World, unit: Entity, place: int) -> None:
    """Forget one of the orders behind the present one, refunding any training."""
    task = world.queues[unit.queue_row, place]
    _refund(world, unit, task.order, task.product)
    _take_out(world, unit, place)


@kernel
def clear_queue(world: World, unit: Entity) -> None:
    while unit.queued:
        drop_queued(world, unit, unit.queued - 1)


@kernel
def drop_orders(world: World, unit: Entity) -> None:
    """Forget every order, refunding any training."""
    _refund(world, unit, unit.order, unit.product)
    clear_queue(world, unit)
    world.counters.queue_edits += traits_of(world, unit).has_queue
    begin(world, unit, blank(world.spare_task, OrderType.NONE))


@kernel
def _end(world: World, unit: Entity, how: EventType, reason: Reason) -> None:
    if not unit.auto_acquired:
        event = report(world, how, unit, reason)
        event.order, event.target = unit.order, unit.target
    world.counters.queue_edits += unit.order == OrderType.TRAIN or unit.order == OrderType.RESEARCH
    begin(world, unit, blank(world.spare_task, OrderType.NONE))
    while unit.queued and unit.order == OrderType.NONE:
        begin(world, unit, world.queues[unit.queue_row, 0])
        _take_out(world, unit, 0)


@kernel
def finish(world: World, unit: Entity, reason: Reason) -> None:
    _end(world, unit, EventType.ORDER_DONE, reason)


@kernel
def fail(world: World, unit: Entity, reason: Reason) -> None:
    _end(world, unit, EventType.ORDER_FAILED, reason)


@kernel
def abandon(world: World, unit: Entity, reason: Reason) -> None:
    """`fail`, refunding any training."""
    _refund(world, unit, unit.order, unit.product)
    fail(world, unit, reason)
