"""Bots against each other in this process, with no server."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from os import PathLike

from wayfield_client.bots import Bot, check_bot, orders_from
from wayfield_lab.replays.replay import Recording
from wayfield_maps.loading import DEFAULT_PLAYERS, Source, load_scenario
from wayfield_protocol.errors import InputError
from wayfield_protocol.events import Resources
from wayfield_protocol.limits import NAME_MAX, TICKS_MAX, TICKS_PER_SECOND
from wayfield_protocol.rulesets import AnyScenario
from wayfield_server.catalogue import with_fog
from wayfield_server.recording import Recorder
from wayfield_sim.rulesets import new_game

TICKS_DEFAULT = 3600 * TICKS_PER_SECOND


@dataclass(frozen=True)
class Result:
    """How a match ended. `winners` is empty after a draw, and if time ran out."""

    winners: tuple[int, ...]
    tick: int
    hash: str
    decided: bool  # False if time ran out
    resources: tuple[Resources, ...]  # by player


def as_hosted(scenario: AnyScenario | Source, seats: int) -> AnyScenario:
    """The scenario as a server would play it, with room for this many bots."""
    if not isinstance(scenario, AnyScenario):
        source, scenario = scenario, load_scenario(scenario)
        if scenario.seats == DEFAULT_PLAYERS < seats:
            scenario = load_scenario(source, seats)
    if seats > scenario.seats:
        raise InputError(f"{seats} bots cannot play a scenario for {scenario.seats}")
    return with_fog(scenario)


def _name(bot: Bot | None) -> str:
    return "" if bot is None else str(getattr(bot, "name", type(bot).__name__))[:NAME_MAX]


def play(
    scenario: AnyScenario | Source,
    bots: Sequence[Bot | None],
    seed: int = 0,
    ticks: int = TICKS_DEFAULT,
    record: str | PathLike[str] | None = None,
    script: object = None,
    *,
    track: bool = True,
) -> Result:
    """Play until the match is decided, or for `ticks`. `record` names a replay to write.

    Bot n plays seat n, and a seat with None or with no bot gives no orders. As on a server in step
    mode, each bot sees every tick, and there is fog unless the scenario's rules say otherwise.
    Whatever a bot raises is passed on, once the replay is closed.
    """
    if not 0 <= ticks <= TICKS_MAX:
        raise InputError(f"ticks must be 0 to {TICKS_MAX:,}")
    seated = [(seat, bot) for seat, bot in enumerate(bots) if bot is not None]
    for seat, bot in seated:
        check_bot(bot, f"bot {seat}")
    scenario = as_hosted(scenario, len(bots))
    game = new_game(scenario, seed, script)
    recording = None
    if record is not None:
        meta = {"players": [_name(bot) for bot in bots]}
        recorder = Recorder.create(
            record, game, scenario, seed, track=track, meta=meta, overwrite=True
        )
        recording = Recording(game, recorder)
    with recording or nullcontext(game) as driver:
        while game.tick < ticks and game.outcome is None:
            for seat, bot in seated:
                for order in orders_from(bot, game.view(seat)):
                    driver.submit(seat, order)
            driver.step()
    outcome, resources = game.outcome, tuple(map(game.resources, range(len(scenario.players))))
    winners = outcome.winners if outcome else ()
    return Result(winners, game.tick, game.state_hash(), outcome is not None, resources)
