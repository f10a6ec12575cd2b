"""The one choice of a target, for every unit that picks its own.

An enemy's score is its distance, plus a penalty if it is no threat or is about to die anyway.
Blocks are read in rings outwards, until no better score is possible or enough enemies are counted.
"""

from wayfield_protocol.codes import MoveClass
from wayfield_protocol.limits import FINE, REACH_MAX
from wayfield_sim.behaviours.neighbours import is_block_within, listing_of, own_roll
from wayfield_sim.behaviours.reach import (
    can_get_in_range,
    gap_from,
    gap_to,
    is_plainly_reachable,
    is_too_close,
)
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import squared
from wayfield_sim.movement.service import ticks_stalled
from wayfield_sim.world.fights import Choice
from wayfield_sim.world.fog import sees
from wayfield_sim.world.records import CombatStance, Entity
from wayfield_sim.world.space import BLOCK_SHIFT, REGION_SHIFT, span
from wayfield_sim.world.store import World, traits_of

LOOK_TICKS = 8  # from one look to the next, on average
LEASH = 1000 * FINE  # how far from its post a guard goes
ALARM_TICKS = 50  # for which an attacker is remembered
WOUND_TICKS = 16  # over which `Entity.wounds` is summed

_CANDIDATES_MAX = 48  # enemies met, after which no further ring is read
_SHUN_TICKS = 250  # beyond its pause, for which a guard leaves alone a foe that led it astray
_STALLED_TICKS = 16  # after which another foe is worth a try

_HARMLESS = REACH_MAX * FINE
_BUILDING = 2 * _HARMLESS
_TOWER = 256 * FINE
_DOOMED = 256 * FINE
_CROWDED = 128 * FINE
_LOYALTY = 48 * FINE  # to its present foe, so that it does not dither
NOBODY = 1 << 30


@kernel
def can_hit(world: World, unit: Entity, other: Entity) -> bool:
    theirs = traits_of(world, other)
    if not world.combat.factors[traits_of(world, unit).damage_type, theirs.armour_type]:
        return False
    flies = theirs.mobile and theirs.move_class == MoveClass.AIR
    return not theirs.is_mine and (traits_of(world, unit).hits_air or not flies)


@kernel
def foe_of(world: World, unit: Entity) -> Entity:
    """Whom a unit that is chasing or fighting has chosen, or was told to attack."""
    return world.entities[unit.subtarget or unit.target]


@kernel
def _is_attacking(world: World, unit: Entity) -> bool:
    return unit.reload_tick > 0 and world.clock.tick - unit.reload_tick < WOUND_TICKS


@kernel
def recent_attacker(world: World, unit: Entity) -> int:
    """Who has lately struck the unit, or a neighbour that called for help; or 0."""
    return unit.attacker * (world.clock.tick - unit.alarm_tick <= ALARM_TICKS)


@kernel
def threatens(world: World, other: Entity, unit: Entity) -> bool:
    """Whether it has lately hurt the unit by any means, or fights with a weapon that could."""
    if other.id == recent_attacker(world, unit) and unit.wounds:
        return True
    theirs = traits_of(world, other)
    armed = theirs.damage > 0 and (theirs.mobile or not world.fixtures[other.id].work_left)
    fights = (theirs.acquire > 0 and not world.players[other.owner].out) or _is_attacking(
        world, other
    )
    return armed and fights and can_hit(world, other, unit)


@kernel
def _score(world: World, unit: Entity, other: Entity, gap: int) -> int:
    mobile, score = traits_of(world, other).mobile, max(gap, 0)
    if threatens(world, other, unit):
        score += 0 if mobile else _TOWER
    else:
        score += _HARMLESS if mobile else _BUILDING
    if gap > traits_of(world, unit).range:
        dying = other.hp <= other.wounds and world.clock.tick - other.alarm_tick <= WOUND_TICKS
        score += _LOYALTY + _DOOMED * dying
    return score


@kernel
def is_better(world: World, unit: Entity, other: int, score: int, choice: Choice) -> bool:
    if score != choice.score:
        return score < choice.score
    ours = own_roll(world, unit.id, other, NOBODY)
    return (ours, other) < (own_roll(world, unit.id, choice.foe, NOBODY), choice.foe)


@kernel
def _is_leashed(unit: Entity) -> bool:
    return unit.stance == CombatStance.GUARD and unit.auto_acquired


@kernel
def _is_within_leash(world: World, unit: Entity, other: Entity) -> bool:
    """A guard goes after nobody whom it could not strike from near its post."""
    if not _is_leashed(unit):
        return True
    gap = gap_from(world, unit, unit.home_x, unit.home_y, other)
    return gap <= LEASH + traits_of(world, unit).range


@kernel
def _is_fair_game(world: World, unit: Entity, other: Entity, gap: int) -> bool:
    hittable = can_hit(world, unit, other) and not is_too_close(traits_of(world, unit), gap)
    return hittable and sees(world, unit.team, other)


@kernel
def _weigh_known(world: World, unit: Entity, other: Entity, bias: int, may_chase: bool) -> None:
    """Its attacker and its present foe count at any distance, and get the exact test of reach."""
    best, gap = world.fights.best, gap_to(world, unit, other)
    score = _score(world, unit, other, gap) + bias
    if score >= best.score or not _is_fair_game(world, unit, other, gap):
        return
    if gap <= traits_of(world, unit).range or (
        may_chase and _is_within_leash(world, unit, other) and can_get_in_range(world, unit, other)
    ):
        best.foe, best.score = other.id, score


@kernel
def _weigh(world: World, unit: Entity, other: Entity) -> None:
    fights, gap = world.fights, gap_to(world, unit, other)
    score, choice = _score(world, unit, other, gap), fights.best
    if gap > fights.look.reach or not is_better(world, unit, other.id, score, choice):
        return
    if not _is_fair_game(world, unit, other, gap):
        return
    if gap > traits_of(world, unit).range:
        shuns = unit.led_astray and other.id == unit.shunned
        shuns &= world.clock.tick < unit.next_chase_tick + _SHUN_TICKS
        if shuns or other.id == unit.subtarget or not _is_within_leash(world, unit, other):
            return
        if not is_plainly_reachable(world, unit, other, gap):
            choice = fights.doubtful
    if is_better(world, unit, other.id, score, choice):
        choice.foe, choice.score = other.id, score


@kernel
def _worthwhile_gap(world: World) -> int:
    """No enemy farther off than this can be the choice."""
    return max(0, min(world.fights.look.reach, world.fights.best.score))


@kernel
def _weigh_block(world: World, unit: Entity, row: int, column: int) -> None:
    fights, listing = world.fights, listing_of(world, row, column)
    radius = traits_of(world, unit).radius
    for place in range(listing.first, listing.end):
        disc = world.space.discs[fights.listed[place]]
        if fights.look.enemies >> disc.team & 1:
            fights.look.counted += 1
            limit = _worthwhile_gap(world) + radius + 2 * disc.radius + 1
            if squared(disc.x - unit.x, disc.y - unit.y) <= limit * limit:
                _weigh(world, unit, world.entities[fights.listed[place]])


@kernel
def _weigh_ring(world: World, unit: Entity, ring: int, reach: int) -> None:
    """The blocks that are `ring` blocks from the unit's own, and within reach of it."""
    teams = world.space.block_teams
    middle_row, middle_column = unit.y >> BLOCK_SHIFT, unit.x >> BLOCK_SHIFT
    for row in range(max(middle_row - ring, 0), min(middle_row + ring + 1, teams.shape[0])):
        stride = 1 if abs(row - middle_row) == ring else 2 * ring
        for column in range(middle_column - ring, middle_column + ring + 1, stride):
            hostile = (
                0 <= column < teams.shape[1] and teams[row, column] & world.fights.look.enemies != 0
            )
            if hostile and is_block_within(unit, row, column, reach):
                _weigh_block(world, unit, row, column)


@kernel
def _weigh_surroundings(world: World, unit: Entity) -> None:
    extents, look = world.space.extents, world.fights.look
    ring, look.counted = 0, 0
    while ring <= 1 or look.counted < _CANDIDATES_MAX:
        # A tower's penalty is more than a building's size, so with a threat in hand none is missed.
        fixtures_count = world.fights.best.score >= _TOWER
        largest = max(extents.unit_radius, 2 * extents.fixture_radius * fixtures_count)
        reach = _worthwhile_gap(world) + traits_of(world, unit).radius + largest + 1
        if (ring - 1) << BLOCK_SHIFT > reach:
            break
        _weigh_ring(world, unit, ring, reach)
        ring += 1


@kernel
def enemies_about(world: World, unit: int, reach: int) -> int:
    """A bit for each enemy team that may be within reach. It reads no entity, so it is cheap."""
    space, disc = world.space, world.space.discs[unit]
    reach += disc.radius + max(space.extents.unit_radius, 2 * space.extents.fixture_radius)
    south, north = span(disc.y, reach, REGION_SHIFT, space.region_teams.shape[0])
    west, east = span(disc.x, reach, REGION_SHIFT, space.region_teams.shape[1])
    present = 0
    for row in range(south, north):
        for column in range(west, east):
            present |= space.region_teams[row, column]
    return present & ~(1 << disc.team | 1 << world.settings.teams)


@kernel
def _weigh_present_foe(world: World, unit: Entity, may_chase: bool) -> None:
    """A unit that has got well away is let go, unless it is still fighting."""
    foe, traits = world.entities[unit.subtarget], traits_of(world, unit)
    near = gap_to(world, unit, foe) <= max(traits.acquire, traits.range)
    if near or not traits_of(world, foe).mobile or _is_attacking(world, foe):
        stalled = ticks_stalled(world, unit) >= _STALLED_TICKS
        _weigh_known(world, unit, foe, _CROWDED if stalled else -_LOYALTY, may_chase)


@kernel
def _must_withdraw(world: World, unit: Entity, foe: int, attacker: Entity) -> bool:
    """Whether a guard would strike something harmless, while one that it may not chase kills it."""
    under_fire = _is_leashed(unit) and unit.wounds > 0 and attacker.alive and attacker.id != foe
    if not (under_fire and foe != 0) or threatens(world, world.entities[foe], unit):
        return False
    gap = gap_to(world, unit, attacker)
    fair = gap > traits_of(world, unit).range and _is_fair_game(world, unit, attacker, gap)
    return fair and can_get_in_range(world, unit, attacker)


@kernel
def choose_foe(world: World, unit: Entity, may_chase: bool, reach: int) -> int:
    """The best enemy within `reach`, or its present foe or its attacker; or 0.

    Without `may_chase`, only one that is in range. A neutral looks for nobody new.
    """
    fights, traits = world.fights, traits_of(world, unit)
    best, doubtful, look = fights.best, fights.doubtful, fights.look
    best.foe, best.score, doubtful.foe, doubtful.score = 0, NOBODY, 0, NOBODY
    may_chase &= traits.mobile and unit.window > 0
    paused = world.clock.tick < unit.next_chase_tick
    if unit.subtarget:
        _weigh_present_foe(world, unit, may_chase)
    attacker = recent_attacker(world, unit)
    if attacker and attacker != unit.subtarget:
        shuns = paused and attacker == unit.shunned
        _weigh_known(world, unit, world.entities[attacker], 0, may_chase and not shuns)
    look.reach = max(reach * (may_chase and not paused), traits.range)
    look.enemies = enemies_about(world, unit.id, look.reach)
    if look.enemies and unit.team != world.settings.teams:
        _weigh_surroundings(world, unit)
    if doubtful.score < best.score and can_get_in_range(world, unit, world.entities[doubtful.foe]):
        best.foe = doubtful.foe
    withdraws = may_chase and _must_withdraw(world, unit, best.foe, world.entities[attacker])
    return 0 if withdraws else best.foe
