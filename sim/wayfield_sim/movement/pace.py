"""A group walks at the pace of its slowest member, of those that still have its order.

Nothing lists a group's members. When one that may have set the pace leaves, the group is noted,
and one pass over the waking units at the end of the tick serves every group noted.
"""

from wayfield_protocol.limits import PLAYERS_MAX
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.world.commands import Selection
from wayfield_sim.world.idsets import following
from wayfield_sim.world.records import STEP_MAX
from wayfield_sim.world.store import Pace, World, edit, traits_of

PACE_SLOTS = 1024
_TEAMS = PLAYERS_MAX + 1
_NUMBERS = (1 << 31) // _TEAMS - 1  # each team numbers its own groups, and then starts again


@kernel
def _entry(world: World, group_id: int) -> Pace:
    """The group's entry, or the empty one where it belongs."""
    slot = group_id % PACE_SLOTS
    while world.paces[slot].group_id and world.paces[slot].group_id != group_id:
        slot = (slot + 1) % PACE_SLOTS
    return world.paces[slot]


@kernel
def share_pace(world: World, units: Selection) -> None:
    """Give each unit's row of `world.tasks` the slowest pace, and a group's id if speeds differ."""
    slowest, fastest, group_id = STEP_MAX, 0, 0
    for member in range(len(units)):
        step = traits_of(world, world.entities[units[member]]).step
        slowest, fastest = min(slowest, step), max(fastest, step)
    if slowest < fastest:
        team = world.entities[units[0]].team
        world.teams[team].groups = world.teams[team].groups % _NUMBERS + 1
        group_id = world.teams[team].groups * _TEAMS + team
    for member in range(len(units)):
        world.tasks[member].pace, world.tasks[member].group_id = slowest, group_id


@kernel
def _count_in(world: World, group_id: int, step: int) -> None:
    if group_id:
        entry = _entry(world, group_id)
        entry.step = min(entry.step, step)


@kernel
def update_paces(world: World) -> None:
    """Work out the pace of each group that has been noted."""
    if not world.counters.stale_paces:
        return
    index = following(world.awake, 0, world.clock.rows)
    while index:
        unit = world.entities[index]
        _count_in(world, unit.group_id, traits_of(world, unit).step)
        for place in range(unit.queued):
            task = world.queues[unit.queue_row, place]
            _count_in(world, task.group_id, traits_of(world, unit).step)
        index = following(world.awake, index, world.clock.rows)
    index = following(world.awake, 0, world.clock.rows)
    while index:
        group_id = world.entities[index].group_id
        if group_id and _entry(world, group_id).group_id:
            edit(world, index).pace = _entry(world, group_id).step
        index = following(world.awake, index, world.clock.rows)
    for slot in range(PACE_SLOTS):
        world.paces[slot].group_id = 0
    world.counters.stale_paces = 0


@kernel
def note_group(world: World, group_id: int) -> None:
    """Call once a unit has left the group, or has come to its order in a queue."""
    entry = _entry(world, group_id)
    if group_id and not entry.group_id:
        entry.group_id, entry.step = group_id, STEP_MAX
        world.counters.stale_paces += 1
        if 2 * world.counters.stale_paces >= PACE_SLOTS:
            update_paces(world)
