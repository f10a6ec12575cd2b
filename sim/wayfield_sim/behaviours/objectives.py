"""Judging the scenario's own ways to win, once a tick. Sets of teams are bits."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.world.economy import WinType
from wayfield_sim.world.idsets import following
from wayfield_sim.world.store import World


@kernel
def _clear_tally(world: World) -> None:
    for team in range(len(world.tally)):
        world.tally[team] = 0


@kernel
def _tally_inside(world: World, win: int) -> int:
    """Count the units in the win's region for each team, and return the teams that have any."""
    rule, present = world.wins[win], 0
    _clear_tally(world)
    index = following(world.living, 0, world.clock.rows)
    while index:
        disc = world.space.discs[index]
        if rule.west <= disc.x <= rule.east and rule.south <= disc.y <= rule.north:
            unit = world.entities[index]
            plays = unit.team != world.settings.teams and not world.players[unit.owner].out
            if plays and world.win_kinds[win, unit.kind]:
                world.tally[unit.team] += 1
                present |= 1 << unit.team
        index = following(world.living, index, world.clock.rows)
    return present


@kernel
def _tally_owned(world: World, win: int) -> int:
    """Count each team's finished entities of the win's kinds, and return how many there are."""
    total = 0
    _clear_tally(world)
    for kind in range(world.win_kinds.shape[1]):
        for owner in range(len(world.players) if world.win_kinds[win, kind] else 0):
            world.tally[world.team_of[owner]] += world.unlocked[owner, kind]
            total += world.unlocked[owner, kind]
    return total


@kernel
def _has_collected(world: World, team: int, price: int) -> bool:
    for resource in range(1, len(world.resources)):
        amount = 0
        for player in range(world.settings.players):
            if world.team_of[player] == team:
                amount += world.stocks[player, resource].amount
        if amount < world.costs[price, resource]:
            return False
    return True


@kernel
def _has_lasted(world: World, win: int, team: int, holds: bool) -> bool:
    """Count a tick on which a condition holds, and say whether there have been enough."""
    rule, progress = world.wins[win], world.win_progress[win, team]
    if holds:
        progress.ticks = min(progress.ticks + 1, rule.ticks)
    elif rule.in_a_row:
        progress.ticks = 0
    return progress.ticks >= rule.ticks


@kernel
def _is_last_gone(world: World, win: int, team: int, left: int) -> bool:
    progress = world.win_progress[win, team]
    progress.has_seen_any |= left > 0
    return progress.has_seen_any and left == 0


@kernel
def _meets(world: World, win: int, team: int, tallied: int) -> bool:
    """`tallied` is what the win's tally returned."""
    rule, count = world.wins[win], world.tally[team]
    if rule.type == WinType.HOLD:
        return _has_lasted(world, win, team, tallied == 1 << team)
    if rule.type == WinType.REACH:
        return count >= rule.count
    if rule.type == WinType.COLLECT:
        return _has_collected(world, team, rule.price)
    if rule.type == WinType.OWN:
        return _has_lasted(world, win, team, count >= rule.count)
    if rule.type == WinType.DESTROY:
        return _is_last_gone(world, win, team, tallied - count)
    if rule.type == WinType.PROTECT:
        return _is_last_gone(world, win, team, count)
    return world.clock.tick >= rule.ticks


@kernel
def teams_meeting(world: World, win: int, standing: int) -> int:
    """Those of the standing teams that have now won by it or, if it is to protect, lost by it."""
    rule, met = world.wins[win], 0
    by_region = rule.type == WinType.HOLD or rule.type == WinType.REACH
    tallied = _tally_inside(world, win) if by_region else _tally_owned(world, win)
    for team in range(world.settings.teams):
        if (standing & rule.teams) >> team & 1 and _meets(world, win, team, tallied):
            met |= 1 << team
    return met


@kernel
def note_what_stands(world: World) -> None:
    """Before the first tick, so that what dies in that tick is missed."""
    for win in range(world.settings.wins):
        rule = world.wins[win]
        if rule.type == WinType.DESTROY or rule.type == WinType.PROTECT:
            teams_meeting(world, win, rule.teams)
