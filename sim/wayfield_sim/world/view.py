"""The entity table that a team, or an observer, is shown.

`watching` relies on a row changing only with an `edit` of its entity, or with the team's sight.
"""

from wayfield_protocol.codes import OrderType, Phase
from wayfield_protocol.entities import (
    AGGRESSIVE,
    FACING_STEPS,
    HIDDEN,
    IDLE,
    NO_PATHING,
    PASSING,
    PASSIVE,
    REMEMBERED,
    UNFINISHED,
)
from wayfield_protocol.limits import FINE, TICKS_PER_SECOND
from wayfield_sim.compiler.jit import entry, kernel
from wayfield_sim.compiler.store import Table
from wayfield_sim.geometry import TURN, clamp
from wayfield_sim.routing.service import queue_status
from wayfield_sim.world.crowd.walk import WalkState
from wayfield_sim.world.fog import sees_place
from wayfield_sim.world.heights import height_of
from wayfield_sim.world.idsets import exclude, following, includes
from wayfield_sim.world.records import CombatStance, Entity
from wayfield_sim.world.stats import autocasts
from wayfield_sim.world.store import Row, World, traits_of

OBSERVER = -1
_BYTE_MAX = 255
_WHOLE = 100  # per cent
_Z_MAX = (1 << 15) - 1


@kernel
def _flags(world: World, entity: Entity) -> int:
    return (
        IDLE * (entity.order == OrderType.NONE)
        | HIDDEN * entity.hidden
        | UNFINISHED * (world.fixtures[entity.id].work_left > 0)
        | PASSING * entity.passing
        | NO_PATHING * entity.no_pathing
        | AGGRESSIVE * (entity.stance == CombatStance.AGGRESSIVE)
        | PASSIVE * (entity.stance == CombatStance.PASSIVE)
    )


@kernel
def _progress(world: World, entity: Entity) -> int:
    if entity.order == OrderType.RESEARCH:
        return min(
            _WHOLE * entity.work_ticks // world.combat.research[entity.product].ticks, _WHOLE
        )
    if entity.phase == Phase.TRAINING:
        return min(_WHOLE * entity.work_ticks // world.traits[entity.product].build_ticks, _WHOLE)
    left, ticks = world.fixtures[entity.id].work_left, traits_of(world, entity).build_ticks
    return max(_WHOLE * (ticks - left) // ticks, 0) if left else 0


@kernel
def facing_step(angle: int) -> int:
    return (angle * FACING_STEPS + TURN // 2) // TURN % FACING_STEPS


@kernel
def _show_vitals(world: World, entity: Entity, row: Row) -> None:
    vitals, traits, base = (
        world.vitals[entity.id],
        traits_of(world, entity),
        world.traits[entity.kind],
    )
    row.energy, row.cooling, row.buffs = vitals.energy, vitals.cooling, vitals.buffs
    row.autocast, row.extra_hp = autocasts(world, entity), traits.hp - base.hp
    row.extra_speed = ((traits.step - base.step) * TICKS_PER_SECOND + FINE // 2) // FINE


@kernel
def _show(world: World, entity: Entity) -> None:
    row, settings = world.rows[entity.id], world.settings
    row.id, row.kind, row.owner = entity.id, entity.kind, entity.owner
    row.x, row.y = entity.x + settings.origin_x, entity.y + settings.origin_y
    row.z = clamp(height_of(world, entity), -_Z_MAX, _Z_MAX)
    row.facing = facing_step(entity.facing)
    row.hp, row.amount, row.carrying = entity.hp, entity.amount, entity.carrying
    row.flags = _flags(world, entity)
    row.order, row.phase, row.wait = entity.order, entity.phase, entity.wait
    row.target, row.blocker = entity.subtarget or entity.target, entity.blocker
    row.reload_tick, row.queued, row.product = entity.reload_tick, entity.queued, entity.product
    row.progress = _progress(world, entity)
    if world.combat.sizes.has_vitals:
        _show_vitals(world, entity, row)
    row.goal_x = row.goal_y = row.router = row.queue_place = 0
    walk = world.walks[entity.id]
    if walk.has_dest:
        row.goal_x = walk.dest_x + settings.origin_x
        row.goal_y = walk.dest_y + settings.origin_y
        row.router = world.routes.units[entity.id].router
    if walk.state == WalkState.AWAITING_ROUTE:
        row.queue_place = min(queue_status(world.routes, entity.team, entity.id)[0], _BYTE_MAX)


@kernel
def refresh_rows(world: World) -> None:
    rows = world.clock.rows
    if world.counters.decks_changed:
        world.counters.decks_changed = False
        for word in range((rows >> 6) + 1):
            world.stale_rows[word] |= world.living[word]
    entity = following(world.stale_rows, 0, rows)
    while entity:
        _show(world, world.entities[entity])
        world.row_ticks[entity] = world.clock.tick
        exclude(world.stale_rows, entity)
        entity = following(world.stale_rows, entity, rows)


@kernel
def _censor(world: World, team: int, row: Row) -> bool:
    """Cut a row down to what the team knows. False if that is nothing."""
    row.blocker = row.goal_x = row.goal_y = row.router = row.queue_place = 0
    own = world.team_of[row.owner] == team
    if not own:
        row.reload_tick = row.queued = row.product = row.progress = 0
        row.energy = row.cooling = row.autocast = 0
    if not world.settings.fog:
        return True
    alive = includes(world.living, row.id)
    if own:
        return alive
    row.order = row.phase = row.wait = row.target = 0
    row.flags &= ~(IDLE | AGGRESSIVE | PASSIVE)
    if sees_place(world, team, row.id):
        return alive and not row.flags & HIDDEN
    memory = world.memories[row.id, team]
    row.hp, row.amount = memory.hp, memory.amount
    row.buffs = row.extra_hp = 0
    if world.traits[row.kind].lift:
        row.z = world.fixtures[row.id].deck_z  # its level is not remembered
    row.flags = REMEMBERED | UNFINISHED * memory.unfinished
    return memory.known


@kernel
def show_to(world: World, team: int, entity: int, out: Table[Row], place: int) -> bool:
    """Whether the team's table has the entity. If so, its row has been put at `out[place]`."""
    remembered = team != OBSERVER and includes(world.stale_memories, entity)
    if not (includes(world.living, entity) or remembered):
        return False
    out[place] = world.rows[entity]
    return team == OBSERVER or _censor(world, team, out[place])


@entry
def observe(world: World, team: int, out: Table[Row]) -> int:
    """Fill `out` in id order, and return how many rows that took."""
    refresh_rows(world)
    count = 0
    for entity in range(1, world.clock.rows):
        count += show_to(world, team, entity, out, count)
    return count
