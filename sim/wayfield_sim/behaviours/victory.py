"""Defeat, resignation and the end of the match."""

from wayfield_protocol.codes import EventType, Reason
from wayfield_protocol.orders import Resign
from wayfield_sim.behaviours.orders import OrderRules
from wayfield_sim.behaviours.tasks import drop_orders
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.world.commands import SCRIPT, Command, Selection
from wayfield_sim.world.records import NEUTRAL
from wayfield_sim.world.store import NOWHERE, World, edit, report


@kernel
def _announce(world: World, what: EventType, player: int, reason: Reason) -> None:
    event = report(world, what, world.entities[0], reason)
    event.player, event.x = player, NOWHERE


@kernel
def eliminate(world: World, player: int, reason: Reason) -> None:
    """The player gives no more orders. What they own stays, and stops."""
    world.players[player].out = True
    world.counters.victory_check_due = True
    _announce(world, EventType.DEFEATED, player, reason)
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
def check_victory(world: World) -> None:
    """End the match once a player is out and no two teams are left."""
    if world.clock.over or not world.counters.victory_check_due:
        return
    beaten = 0
    for team in range(world.settings.teams if world.settings.victory else 0):
        beaten |= _is_wiped_out(world, team) << team
    standing, anyone_out = 0, False
    for player in range(world.settings.players):
        state, team = world.players[player], world.team_of[player]
        if not state.out and beaten >> team & 1:
            eliminate(world, player, Reason.KILLED)
        anyone_out |= state.out
        if not state.out:
            standing |= 1 << team
    world.counters.victory_check_due = False
    if anyone_out and not standing & (standing - 1) and (world.settings.teams > 1 or not standing):
        world.clock.over = True
        _announce(world, EventType.MATCH_OVER, NEUTRAL, Reason.NONE)


@kernel
def _check_resign(world: World, command: Command, units: Selection) -> Reason:
    return Reason.NO_SUCH_PLAYER if command.player == SCRIPT else Reason.NONE


@kernel
def _resign(world: World, command: Command, units: Selection) -> None:
    eliminate(world, command.player, Reason.RESIGNED)


ORDERS = (OrderRules(Resign, check=_check_resign, apply=_resign),)
