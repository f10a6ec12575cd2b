"""Tables that grow with the match. Kernels cannot allocate, so a tick first checks for room.

Before each tick `advance` works out the most rows that the tick could use. If a table is shorter
it returns, and Python lengthens the tables and calls it again. No result depends on a length.
"""

from wayfield_protocol.abilities import EFFECTS_MAX
from wayfield_protocol.codes import OrderType
from wayfield_protocol.limits import KIND_ABILITIES_MAX
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import Pool, Table, grow
from wayfield_sim.world.commands import Command
from wayfield_sim.world.fights import AREA_EVENTS_MAX
from wayfield_sim.world.records import CAPACITY
from wayfield_sim.world.store import EVENTS_MAX, World

NO_ROOM = -1  # from `advance`, which has then changed nothing
_EVENTS_PER_ACTOR = 32  # in a tick: each queued order may end at once, and a few things besides
_EVENTS_PER_DISPLACEMENT = 2
_EVENTS_PER_CASTER = KIND_ABILITIES_MAX * (1 + EFFECTS_MAX)
_EVENTS_PER_VICTIM = 2 * AREA_EVENTS_MAX + 2
_EVENTS_PER_SHOT = 2  # a blow, and the death of something that is no actor
_SPARE_EVENTS = 256  # for players' defeats, and so that a long run seldom pauses


@kernel
def has_room(world: World, commands: Table[Command], count: int) -> bool:
    """Whether a tick with the first `count` commands is sure to fit. Notes what it may need.

    An actor makes at most one entity in its turn, besides those that it summons, and fires at most
    one shot. A selected unit takes at most one queue.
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
    sizes = world.combat.sizes
    rows = max(rows + actors * sizes.summons_max, clock.projectiles + actors + 1)
    events += _EVENTS_PER_SHOT * clock.projectiles
    if sizes.has_areas:
        events += actors * (_EVENTS_PER_CASTER + sizes.summons_max) + rows * _EVENTS_PER_VICTIM
    counters.rows_needed = min(rows + 1, CAPACITY)
    counters.events_needed = min(events + 2 * (selected + count) + _SPARE_EVENTS, EVENTS_MAX)
    return counters.rows_needed <= len(world.entities) and (
        counters.events + counters.events_needed <= len(world.events)
    )


def reserve_entities(world: World, rows: int) -> None:
    """Make every table that has a row for each entity at least this long."""
    if rows <= len(world.entities):
        return
    rows, sizes = min(rows + rows // 4, CAPACITY), world.combat.sizes
    if sizes.buffs:
        grow(world, Pool.TRAITS, int(sizes.first_own_row) + rows)
    if sizes.has_areas:
        grow(world, Pool.AREAS, rows)
    grow(world, Pool.ENTITIES, rows)  # last, since `has_room` judges all three by it


def make_room(world: World) -> None:
    """Lengthen the tables that `has_room` last found too short."""
    reserve_entities(world, int(world.counters.rows_needed))
    events = int(world.counters.events_needed)
    if events > len(world.events):
        grow(world, Pool.EVENTS, min(events + events // 4, EVENTS_MAX))
