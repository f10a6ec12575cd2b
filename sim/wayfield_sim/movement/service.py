"""All that the rest of the sim asks of movement, which knows nothing of orders.

A behaviour requests a goal and a range with a `go_` function or `chase`, and reads the `Status`
that comes back. It ends the walk with `cancel`.
"""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement import models
from wayfield_sim.movement.bodies import (
    check_footing,
    check_overlap,
    jump_to,
    set_passing,
    update_solidity,
)
from wayfield_sim.movement.legs import Status, drag_anchor, is_barred, is_walking, short_by
from wayfield_sim.movement.models import (
    begin_turn,
    end_tick,
    fetch_for_turns,
    is_jostled,
    moves_in_turn,
)
from wayfield_sim.movement.occupancy import is_way_clear
from wayfield_sim.movement.pace import note_group, update_paces
from wayfield_sim.movement.ranks import WAIT_TICKS_MAX
from wayfield_sim.movement.requests import (
    chase,
    go_after,
    go_into_square,
    go_to_fixture,
    go_to_point,
)
from wayfield_sim.movement.settling import has_room_on_way
from wayfield_sim.movement.stepping import face, turn_to
from wayfield_sim.movement.travel import cancel, has_stepped
from wayfield_sim.routing.service import leave_dear_ground, leave_group, share_way
from wayfield_sim.world.crowd.walk import Activity, Goal
from wayfield_sim.world.records import Entity, Task
from wayfield_sim.world.space import set_holding
from wayfield_sim.world.store import World, traits_of, walk_of

__all__ = [
    "Activity",
    "Goal",
    "Status",
    "begin_order",
    "begin_turn",
    "cancel",
    "change_goal",
    "chase",
    "check_footing",
    "check_overlap",
    "destination",
    "end_tick",
    "end_turn",
    "face",
    "falls_short",
    "fetch_for_turns",
    "go_after",
    "go_into_square",
    "go_to_fixture",
    "go_to_point",
    "has_room_on_way",
    "has_stepped",
    "is_barred",
    "is_jostled",
    "is_walking",
    "is_way_clear",
    "jump_to",
    "keep_pace",
    "march_with_group",
    "moves_in_turn",
    "note_group",
    "note_speed",
    "set_activity",
    "set_passing",
    "ticks_stalled",
    "turn_back",
    "turn_to",
    "update_paces",
    "update_solidity",
]

_GROUND_CHECK_TICKS = 2  # how often a walker on weighted terrain looks at the ground under it


@kernel
def set_activity(world: World, unit: Entity, activity: Activity) -> None:
    walk, holds = walk_of(world, unit), activity == Activity.HOLDING
    if holds != (walk.activity == Activity.HOLDING) and unit.alive:
        set_holding(world.space, unit.id, holds)
    walk.activity = activity


@kernel
def begin_order(world: World, unit: Entity) -> None:
    """After `cancel`: the next leg is a fresh start, unless the unit could not take one step."""
    walk = walk_of(world, unit)
    models.begin_order(world, unit)
    unit.blocker = walk.steady_tick = 0
    if has_stepped(world, unit):
        walk.halt_tick = 0


@kernel
def turn_back(world: World, unit: Entity) -> None:
    """`cancel`, with the next leg a fresh start in any case."""
    cancel(world, unit)
    walk_of(world, unit).halt_tick = 0


@kernel
def change_goal(world: World, unit: Entity) -> None:
    """The next request is for something else, though the unit walks on."""
    walk_of(world, unit).has_dest = False


@kernel
def end_turn(world: World, unit: Entity, own_turn: bool) -> bool:
    """Call after each unit's turn. True if other units will never let it finish its walk."""
    if is_walking(world, unit):
        drag_anchor(world, unit)
        if (
            world.terrain.extent.weighted
            and (world.clock.tick + unit.id) % _GROUND_CHECK_TICKS == 0
        ):
            leave_dear_ground(world.routes, world.terrain, unit.id, unit.x, unit.y)
    return models.end_turn(world, unit, own_turn)


@kernel
def keep_pace(world: World, unit: Entity, task: Task) -> None:
    """Leave any group that the unit is in, and take the pace of this task's."""
    step, old_group = traits_of(world, unit).step, unit.group_id
    set_the_pace = step <= unit.pace
    unit.pace, unit.group_id = min(task.pace, step) if task.group_id else step, task.group_id
    if old_group and set_the_pace:
        note_group(world, old_group)


@kernel
def march_with_group(world: World, unit: Entity, task: Task) -> None:
    """For a unit that is beginning a task: when it sets off, and whose way it takes."""
    unit.start_tick = world.clock.tick + WAIT_TICKS_MAX if task.lets_rank_by else 0
    leave_group(world.routes, unit.id)
    if task.with_group:
        share_way(world.routes, unit.id, task.origin_x, task.origin_y, task.group_body)


@kernel
def destination(world: World, unit: Entity) -> tuple[int, int]:
    """Where its latest leg leads: the goal, or the closest point that it can reach."""
    walk = walk_of(world, unit)
    return walk.dest_x, walk.dest_y


@kernel
def falls_short(world: World, unit: Entity) -> bool:
    """Whether its destination is out of range of its goal."""
    x, y = destination(world, unit)
    return short_by(world, unit, x, y) > 0


@kernel
def ticks_stalled(world: World, unit: Entity) -> int:
    """For how long this leg has gained no ground, or kept the unit near one point."""
    walk = walk_of(world, unit)
    pinned = world.clock.tick - max(walk.anchor_tick, walk.leg_tick)
    return max(walk.stuck, pinned) if is_walking(world, unit) else 0


@kernel
def note_speed(world: World, unit: Entity) -> None:
    """Call when its step may have changed."""
    step = traits_of(world, unit).step
    unit.pace = min(unit.pace, step) if unit.group_id else step
    note_group(world, unit.group_id)
