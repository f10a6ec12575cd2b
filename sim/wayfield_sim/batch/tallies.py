"""What a step's events and its ending mean for each agent."""

from wayfield_protocol.codes import EventType, Reason
from wayfield_sim.batch.state import Batch
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.world.records import NEUTRAL
from wayfield_sim.world.store import EventRecord, World


@kernel
def clear_tally(batch: Batch, agent: int) -> None:
    tally = batch.tallies[agent]
    tally.damage_dealt = tally.damage_taken = tally.kills = tally.losses = tally.gathered = 0


@kernel
def _is_blow_by(world: World, event: EventRecord, player: int) -> bool:
    """Whether one of the player's struck it, at another player who is no ally or at a creep."""
    attacker, victim = world.entities[event.target], world.entities[event.entity]
    counts = victim.owner != NEUTRAL or world.traits[victim.kind].mobile
    return counts and attacker.id != 0 and attacker.owner == player and victim.team != attacker.team


@kernel
def add_events(batch: Batch, world: World, agent: int, player: int, count: int) -> None:
    tally = batch.tallies[agent]
    for place in range(count):
        event = world.events[place]
        if event.type == EventType.DAMAGED:
            tally.damage_taken += event.amount * (event.player == player)
            tally.damage_dealt += event.amount * _is_blow_by(world, event, player)
        elif event.type == EventType.DIED and event.reason == Reason.KILLED:
            tally.losses += event.player == player
            tally.kills += _is_blow_by(world, event, player)
        elif event.type == EventType.DEPOSITED:
            tally.gathered += event.amount * (event.player == player)


@kernel
def judge(batch: Batch, world: World, agent: int, player: int) -> None:
    tally, team_stands = batch.tallies[agent], False
    for other in range(world.settings.players):
        if world.team_of[other] == world.team_of[player]:
            team_stands |= not world.players[other].out
    tally.terminated = world.clock.over or not team_stands
    tally.won, tally.lost = world.clock.over and team_stands, not team_stands
    if world.clock.has_winners:
        tally.won = world.clock.winners >> player & 1 != 0
        tally.lost |= world.clock.winners != 0 and not tally.won
        tally.lost &= not tally.won
