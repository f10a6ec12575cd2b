"""What another script does with a replay's players' orders."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import msgspec

from wayfield_lab.replays.frames import FrameCapture, Progress, frames_of, played_to, reporting
from wayfield_lab.verify.diff import Comparison, changed_settings
from wayfield_lab.verify.mismatch import Mismatch, between_frames, between_games
from wayfield_protocol.events import Event
from wayfield_protocol.replay_file import ReplayFile
from wayfield_protocol.replay_format import Header, RecordedOrder
from wayfield_protocol.text import printable_json
from wayfield_server.recording import game_at, resume_script
from wayfield_sim.game import GameEngine
from wayfield_sim.rulesets import new_game, rules_version


def diff_script(
    replay: ReplayFile, header: Header, script: object, progress: Progress | None = None
) -> Comparison:
    """Compare the recording with a `variant` in which `script` stands in for the recorded one.

    A match that ended when its script raised is given the step in which that happened, too.
    """
    settings, game = changed_settings(replay.header, header), _start(replay, header, script)
    same_rules = replay.header.rules_version == rules_version(header.scenario)
    capture, first_order = FrameCapture(game, header.scenario), None
    for recorded in reporting(frames_of(replay), progress):
        events = []
        if recorded.tick > game.tick:
            first_order = first_order or _between_orders(recorded.orders, game)
            events = _step(game, recorded.orders)
        found = between_frames(recorded, capture.frame(events), replay.header.columns)
        if not found and not settings and same_rules and recorded.hash != game.state_hash():
            found = between_games(played_to(replay, game.tick), game)
        if found:
            return Comparison(False, game.tick, settings, found, first_order)
    if replay.end and replay.end.reason in ("failed", "interrupted"):
        _step(game, [each for tick, each in replay.orders() if tick == replay.last_tick])
    return Comparison(True, replay.last_tick, settings, None, first_order)


def _start(replay: ReplayFile, header: Header, script: object) -> GameEngine:
    if not replay.first_tick:
        return new_game(header.scenario, header.seed, script)
    game = game_at(replay, replay.first_tick)
    resume_script(replay, game, script)
    return game


def _step(game: GameEngine, orders: Sequence[RecordedOrder]) -> list[Event]:
    for each in orders:
        if not each.scripted:
            game.submit(each.player, each.order)
    return game.step()


def _between_orders(recorded: Sequence[RecordedOrder], game: GameEngine) -> Mismatch | None:
    """The first of the script's orders at this tick that is not the recorded one."""
    before = [(each.player, each.order) for each in recorded if each.scripted]
    return between_script_orders(game.tick, before, game.script_orders)


def between_script_orders(
    tick: int, one: Sequence[tuple[int | None, Any]], other: Sequence[tuple[int | None, Any]]
) -> Mismatch | None:
    """Each order may be typed or a dict."""
    for ours, theirs in zip_longest(map(_words, one), map(_words, other), fillvalue="nothing"):
        if ours != theirs:
            return Mismatch(tick, 0, "the script's order", ours, theirs)
    return None


def _words(given: tuple[int | None, Any]) -> str:
    player, order = given
    text = printable_json(msgspec.to_builtins(order))
    return text if player is None else f"{text} for player {player}"
