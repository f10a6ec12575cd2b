"""Tables that grow with the match. Kernels cannot allocate, so a tick first checks for room.

Before each tick `advance` works out the most rows that the tick could use. If a table is shorter
it returns, and Python lengthens the tables and calls it again. No result depends on a length.
"""

from wayfield_protocol.codes import OrderType
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import Pool, Table, grow
from wayfield_sim.world.commands import Command
from wayfield_sim.world.records import CAPACITY
from wayfield_sim.world.store import EVENTS_MAX, World

NO_ROOM = -1  # from `advance`, which has then changed nothing
_EVENTS_PER_ACTOR = 32  # in a tick: each queued order may end at once, and a few things besides
_EVENTS_PER_DISPLACEMENT = 2
_SPARE_EVENTS = 256  # for players' defeats, and so that a long run seldom pauses


@kernel
def has_room(world: World, commands: Table[Command], count: int) -> bool:
    """Whether a tick with the first `count` commands is sure to fit. Notes what it may need.

    An actor makes at most one entity in its turn, and a selected unit takes at most one queue.
    """
    counters, clock = world.counters, world.clock
    selected = spawns = footprints = 0
    for place in range(count):
        command = commands[place]
        selected += min(command.end - command.first, clock.rows + spawns)
        if command.order == OrderType.SPAWN:
            spawns += 1
            footprints += not world.traits[command.kind].mobile
    actors = counters.actors + spawns
    rows = max(clock.rows, clock.queue_rows + min(selected, clock.rows)) + spawns + actors
    events = actors * (_EVENTS_PER_ACTOR + _EVENTS_PER_DISPLACEMENT * footprints)
    counters.rows_needed = min(rows + 1, CAPACITY)
    counters.events_needed = min(events + 2 * (selected + count) + _SPARE_EVENTS, EVENTS_MAX)
    return counters.rows_needed <= len(world.entities) and (
        counters.events + counters.events_needed <= len(world.events)
    )


def reserve_entities(world: World, rows: int) -> None:
    """Make every table that has a row for each entity at least this long."""
    if rows > len(world.entities):
        grow(world, Pool.ENTITIES, min(rows + rows // 4, CAPACITY))


def make_room(world: World) -> None:
    """Lengthen the tables that `has_room` last found too short."""
    reserve_entities(world, int(world.counters.rows_needed))
    events = int(world.counters.events_needed)
    if events > len(world.events):
        grow(world, Pool.EVENTS, min(events + events // 4, EVENTS_MAX))
