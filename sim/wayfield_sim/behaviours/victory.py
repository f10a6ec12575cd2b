"""Defeat, resignation and the end of the match."""

from wayfield_protocol.codes import EventType, Reason
from wayfield_protocol.orders import Resign
from wayfield_sim.behaviours.objectives import teams_meeting
from wayfield_sim.behaviours.orders import OrderRules
from wayfield_sim.behaviours.tasks import drop_orders
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.world.commands import SCRIPT, Command, Selection
from wayfield_sim.world.economy import WinType
from wayfield_sim.world.records import NEUTRAL
from wayfield_sim.world.store import EventRecord, World, announce, edit


@kernel
def eliminate(world: World, player: int, reason: Reason) -> None:
    """The player gives no more orders. What they own stays, and stops."""
    world.players[player].out = True
    world.counters.victory_check_due = True
    announce(world, EventType.DEFEATED, player, reason)
    for index in range(1, world.clock.rows):
        if world.entities[index].alive and world.entities[index].owner == player:
            drop_orders(world, edit(world, index))


@kernel
def _is_wiped_out(world: World, team: int) -> bool:
    """It has lost every building or, if it never had one, every unit."""
    buildings = units = 0
    had_buildings = had_units = False
    for player in range(world.settings.players):
        state = world.players[player]
        if world.team_of[player] == team and not state.out:
            buildings, units = buildings + state.buildings, units + state.units
            had_buildings |= state.had_buildings
            had_units |= state.had_units
    return buildings == 0 if had_buildings else had_units and units == 0


@kernel
def _standing_teams(world: World) -> int:
    """A bit for each team that has a player left."""
    standing = 0
    for player in range(world.settings.players):
        standing |= (not world.players[player].out) << world.team_of[player]
    return standing


@kernel
def _players_of(world: World, teams: int) -> int:
    players = 0
    for player in range(world.settings.players):
        players |= (teams >> world.team_of[player] & 1) << player
    return players


@kernel
def end_match(world: World, winners: int, reason: Reason) -> EventRecord:
    """End a match that is not over yet. `winners` has a bit for each player, or none in a draw."""
    assert not world.clock.over, "end_match: the match is not over"
    world.clock.over = world.clock.has_winners = True
    world.clock.winners = winners
    return announce(world, EventType.MATCH_OVER, NEUTRAL, reason)


@kernel
def _defeat(world: World, teams: int, reason: Reason) -> None:
    for player in range(world.settings.players if teams else 0):
        if teams >> world.team_of[player] & 1 and not world.players[player].out:
            eliminate(world, player, reason)


@kernel
def _check_last_standing(world: World) -> None:
    """End the match once a player is out and no two teams are left."""
    beaten = 0
    for team in range(world.settings.teams if world.settings.victory else 0):
        beaten |= _is_wiped_out(world, team) << team
    _defeat(world, beaten, Reason.KILLED)
    world.counters.victory_check_due = False
    standing, anyone_out = _standing_teams(world), False
    for player in range(world.settings.players):
        anyone_out |= world.players[player].out
    if anyone_out and not standing & (standing - 1) and (world.settings.teams > 1 or not standing):
        world.clock.over = True
        announce(world, EventType.MATCH_OVER, NEUTRAL, Reason.NONE)


@kernel
def _check_wins(world: World) -> None:
    """The first win that any team meets ends the match, and all that meet it share it."""
    standing = _standing_teams(world)
    for win in range(world.settings.wins):
        if world.wins[win].type != WinType.PROTECT:
            met = teams_meeting(world, win, standing)
            if met:
                end_match(world, _players_of(world, met), Reason.OBJECTIVE).amount = win
                return


@kernel
def check_victory(world: World) -> None:
    """Defeats come first, so a team cannot win on the tick that it is beaten."""
    if world.clock.over:
        return
    for win in range(world.settings.wins):
        if world.wins[win].type == WinType.PROTECT:
            _defeat(world, teams_meeting(world, win, _standing_teams(world)), Reason.OBJECTIVE)
    if world.counters.victory_check_due:
        _check_last_standing(world)
    if world.settings.wins and not world.clock.over:
        _check_wins(world)


@kernel
def _check_resign(world: World, command: Command, units: Selection) -> Reason:
    return Reason.NO_SUCH_PLAYER if command.player == SCRIPT else Reason.NONE


@kernel
def _resign(world: World, command: Command, units: Selection) -> None:
    eliminate(world, command.player, Reason.RESIGNED)


ORDERS = (OrderRules(Resign, check=_check_resign, apply=_resign),)
