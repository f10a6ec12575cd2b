"""How much flooding each team may do to get its units out of jams."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement.legs import is_barred
from wayfield_sim.world.crowd.survey import SPOTS_MAX
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, walk_of

_RETRY_TICKS = 16
_SPOTS_PER_TICK = 1024  # for each team, on average
_SPARE_PER_TICK = 64  # that a sealed unit has waited for its search
_SPARE_MAX = 8 * _SPOTS_PER_TICK
_OVERDRAFT = SPOTS_MAX + _SPARE_MAX
SPOTS_MIN = 128  # charged for any search


@kernel
def _debt(world: World, unit: Entity) -> int:
    team, tick = world.teams[unit.team], world.clock.tick
    team.flood_debt = max(team.flood_debt - (tick - team.flood_tick) * _SPOTS_PER_TICK, 0)
    team.flood_tick = tick
    return team.flood_debt


@kernel
def may_flood(world: World, unit: Entity) -> bool:
    """Whether the unit's team can pay for a search that is short, or likely to succeed."""
    return _debt(world, unit) < _OVERDRAFT


@kernel
def has_budget(world: World, unit: Entity) -> bool:
    """Units that are barred search widely and in vain, so they get only what is left over.

    Of those, the one that has waited longest is the first to be let in.
    """
    if not is_barred(world, unit):
        return may_flood(world, unit)
    overdue = max(world.clock.tick - walk_of(world, unit).flood_tick, 0)
    return _debt(world, unit) < min(_SPOTS_PER_TICK + overdue * _SPARE_PER_TICK, _SPARE_MAX)


@kernel
def pay_for_search(world: World, unit: Entity) -> None:
    work = world.survey.search.work
    world.teams[unit.team].flood_debt += work
    walk_of(world, unit).flood_tick = world.clock.tick + _RETRY_TICKS * (
        1 + work // (8 * _SPOTS_PER_TICK)
    )
