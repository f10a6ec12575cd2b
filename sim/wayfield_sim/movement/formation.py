"""A group's march: the way that it shares, and a slot for each member round the click.

. M M M .      The block is about square, and faces the way that the group arrives.
M M M M M      Melee units take the front rows. Within a rank, those ahead when it sets off
r r r r r      stay ahead, and those on the left stay on the left, so few paths cross.
"""

from wayfield_protocol.codes import MoveClass
from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import (
    QUARTER_TURN,
    TURN,
    UNIT,
    UNIT_SHIFT,
    along,
    angle_of,
    degrees,
    isqrt,
    leftward,
    length,
    squared,
    turn_between,
)
from wayfield_sim.movement.pace import share_pace
from wayfield_sim.movement.ranks import is_melee
from wayfield_sim.movement.slots import claim_near, clear_slots
from wayfield_sim.routing.heap import pop, push
from wayfield_sim.routing.service import GROUP_REACH, headings
from wayfield_sim.terrain.queries import closest_legal
from wayfield_sim.world.commands import Selection
from wayfield_sim.world.records import Task
from wayfield_sim.world.store import Formation, World, traits_of

_GAP = 8 * FINE
_SPACING_MIN = 16 * FINE
_CLASSES = len(MoveClass)
_ALIGNED = degrees(60)  # a block that faces within this of its march, or of the opposite way
_FAR = 1 << 26  # more than any distance

# A sorting key holds, from the top: the rank, a distance plus _FAR, and the place in the selection.
_MEMBER_BITS = 15
_MEMBER_MASK = (1 << _MEMBER_BITS) - 1
_RANK_SHIFT = _MEMBER_BITS + 28


@kernel
def spacing_for(radius: int) -> int:
    return max(_SPACING_MIN, 2 * radius + _GAP)


@kernel
def spread_of(radius: int, size: int) -> int:
    """How far from the click a group of this size may stand."""
    return spacing_for(radius) * (isqrt(size) + 1)


@kernel
def _left_of(plan: Formation, task: Task, angle: int) -> int:
    """How far from the group's origin a member starts, to the left of a direction."""
    east, north = task.origin_x - plan.origin_x, task.origin_y - plan.origin_y
    return leftward(angle, east, north) >> UNIT_SHIFT


@kernel
def _ahead_of(plan: Formation, task: Task, angle: int) -> int:
    return _left_of(plan, task, angle - QUARTER_TURN)


@kernel
def _muster(world: World, plan: Formation, units: Selection, move_class: int) -> None:
    """List the members of one class in `nearby_units`, and size the block for them."""
    plan.size = plan.front = radius = 0
    for member in range(len(units)):
        unit = world.entities[units[member]]
        traits = traits_of(world, unit)
        if traits.move_class == move_class:
            world.nearby_units[plan.size] = member
            plan.size += 1
            plan.front += is_melee(world, unit)
            if traits.radius > radius:
                radius, plan.body = traits.radius, traits.body
    plan.spacing, plan.spread = spacing_for(radius), spread_of(radius, plan.size)
    plan.width = isqrt(plan.size - 1) + 1
    plan.rows = -(-plan.front // plan.width) - (-(plan.size - plan.front) // plan.width)


@kernel
def _find_origin(world: World, plan: Formation) -> None:
    """The members' mean place or, if the group is scattered, that of the member nearest to it."""
    x = y = 0
    for place in range(plan.size):
        task = world.tasks[world.nearby_units[place]]
        x, y = x + task.origin_x, y + task.origin_y
    x, y, least = x // plan.size, y // plan.size, _FAR * _FAR
    for place in range(plan.size):
        task = world.tasks[world.nearby_units[place]]
        distance = squared(task.origin_x - x, task.origin_y - y)
        if distance < least:
            least, plan.origin_x, plan.origin_y = distance, task.origin_x, task.origin_y
    if least <= plan.spacing * plan.spacing:
        _, plan.origin_x, plan.origin_y = closest_legal(world.terrain, plan.body, x, y)


@kernel
def _mean_facing(world: World, plan: Formation, units: Selection) -> int:
    east = north = 0
    for place in range(plan.size):
        dx, dy = along(world.entities[units[world.nearby_units[place]]].facing, UNIT)
        east, north = east + dx, north + dy
    return angle_of(east, north)


@kernel
def _orient(world: World, plan: Formation, units: Selection) -> None:
    """A click in the midst of the group gives no direction, so then it keeps its own."""
    first = world.nearby_units[0]
    if length(plan.x - plan.origin_x, plan.y - plan.origin_y) < plan.spacing:
        plan.departure = plan.arrival = _mean_facing(world, plan, units)
    else:
        team, ends = (
            world.entities[units[first]].team,
            (plan.origin_x, plan.origin_y, plan.x, plan.y),
        )
        plan.departure, plan.arrival = headings(world.routes, world.terrain, team, plan.body, ends)
    given = world.tasks[first].end_facing
    plan.heading = given - 1 if given else plan.arrival


@kernel
def _sort(
    world: World, plan: Formation, units: Selection, start: int, end: int, by_row: bool
) -> None:
    """Order part of the list by rank and from front to back, or else from right to left."""
    heap, angle = world.routes.line, plan.departure + plan.heading - plan.arrival
    for place in range(start, end):
        member = world.nearby_units[place] + 0
        task = world.tasks[member]
        rank = 1 if by_row and not is_melee(world, world.entities[units[member]]) else 0
        distance = -_ahead_of(plan, task, angle) if by_row else _left_of(plan, task, angle)
        push(heap, place - start, rank << _RANK_SHIFT | (distance + _FAR) << _MEMBER_BITS | member)
    for place in range(start, end):
        world.nearby_units[place] = pop(heap, end - place) & _MEMBER_MASK


@kernel
def _fill_rows(world: World, plan: Formation, units: Selection) -> None:
    """Where terrain has a slot, its unit takes one nearby, so the front rows choose first."""
    clear_slots(world, plan)
    _sort(world, plan, units, 0, plan.size, True)
    start, row = 0, plan.rows // 2
    while start < plan.size:
        end = min(start + plan.width, plan.front if start < plan.front else plan.size)
        _sort(world, plan, units, start, end, False)
        for place in range(start, end):
            task = world.tasks[world.nearby_units[place]]
            column = place - start - (end - start) // 2
            task.goal_x, task.goal_y = claim_near(world, plan, column, row)
            task.group = plan.size
        start, row = end, row - 1


@kernel
def _is_with_the_rest(plan: Formation, task: Task) -> bool:
    reach = min(2 * plan.spread, GROUP_REACH)
    return squared(task.origin_x - plan.origin_x, task.origin_y - plan.origin_y) <= reach * reach


@kernel
def _let_by(
    world: World, plan: Formation, leading: tuple[int, int], trailing: tuple[int, int]
) -> None:
    """Have those of one rank stand that are ahead of, or beside, the last of the other."""
    last = _FAR
    for place in range(leading[0], leading[1]):
        task = world.tasks[world.nearby_units[place]]
        if _is_with_the_rest(plan, task):
            last = min(last, _ahead_of(plan, task, plan.departure))
    for place in range(trailing[0], trailing[1]):
        task = world.tasks[world.nearby_units[place]]
        lead = _ahead_of(plan, task, plan.departure) - last + plan.spacing // 2
        task.lets_rank_by = lead > 0 and _is_with_the_rest(plan, task)


@kernel
def _set_off(world: World, plan: Formation) -> None:
    """The rank whose slots lie farther on goes first, and a block of moderate size goes one way."""
    turn = abs(turn_between(plan.arrival, plan.heading))
    if turn < _ALIGNED:
        _let_by(world, plan, (0, plan.front), (plan.front, plan.size))
    elif turn > TURN // 2 - _ALIGNED:
        _let_by(world, plan, (plan.front, plan.size), (0, plan.front))
    for place in range(plan.size):
        task = world.tasks[world.nearby_units[place]]
        task.with_group = plan.spread <= GROUP_REACH and _is_with_the_rest(plan, task)
        task.origin_x, task.origin_y, task.group_body = plan.origin_x, plan.origin_y, plan.body


@kernel
def assign_slots(world: World, units: Selection, x: int, y: int) -> None:
    """Plan the march in each unit's row of `world.tasks`, whose origin is where it will start.

    Each movement class forms up by itself, since no one place need suit them all.
    """
    share_pace(world, units)
    plan = world.formation
    for move_class in range(_CLASSES if len(units) > 1 else 0):
        _muster(world, plan, units, move_class)
        if plan.size < 2:
            continue
        found, plan.x, plan.y = closest_legal(world.terrain, plan.body, x, y)
        if found:
            _find_origin(world, plan)
            _orient(world, plan, units)
            _fill_rows(world, plan, units)
            _set_off(world, plan)
