"""Simulating a replay again, and checking the hash of every tick."""

from collections.abc import Iterator

import msgspec

from wayfield_lab.replays.frames import Progress, replayed
from wayfield_lab.verify.mismatch import Mismatch, between_frames, between_games
from wayfield_protocol.replay_file import Frame, ReplayFile
from wayfield_server.recording import game_at, play, require_same_rules
from wayfield_sim.game import GameEngine


class Verdict(msgspec.Struct, frozen=True):
    """`ticks` and `hash` are where the simulation stopped: at the end, or at the first desync."""

    ok: bool
    ticks: int
    hash: str
    truncated: bool
    mismatch: Mismatch | None = None  # `a` was recorded and `b` simulated


def verify(replay: ReplayFile, progress: Progress | None = None) -> Verdict:
    """Raises `InputError` for a corrupt file, or one from another rules version."""
    replay.check()
    require_same_rules(replay)
    game = game_at(replay, replay.first_tick)
    for step, _ in play(replay, game):
        tick, recorded, simulated = game.tick, step.stamp.hash.hex(), game.state_hash()
        if simulated != recorded:
            found = _locate(replay, game) or Mismatch(tick, 0, "hash", recorded, simulated)
            return Verdict(False, tick, simulated, replay.truncated, found)
        if progress:
            progress(tick)
    return Verdict(True, game.tick, game.state_hash(), replay.truncated)


def _locate(replay: ReplayFile, game: GameEngine) -> Mismatch | None:
    """Play on from a desync until the track or a checkpoint shows what differs."""
    start, checkpoints = game.tick, set(replay.checkpoints)
    track: Iterator[Frame] = replay.frames(start) if replay.header.track else iter(())
    for frame in replayed(replay, game, replay.header.scenario):
        if recorded := next(track, None):
            if frame.tick == start:
                frame.events = recorded.events  # that step is over, and its events are gone
            if found := between_frames(recorded, frame, replay.header.columns):
                return found
        if frame.tick in checkpoints:
            return between_games(game_at(replay, frame.tick), game)
    return None
