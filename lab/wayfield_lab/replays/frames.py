"""Frames, the lab's raw material: from a game as it is played, or from any replay."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import dropwhile, takewhile

from wayfield_protocol.events import Event
from wayfield_protocol.replay_file import Frame, ReplayFile
from wayfield_protocol.replay_format import RecordedOrder
from wayfield_protocol.rulesets import AnyScenario
from wayfield_server.recording import game_at, play, require_same_rules
from wayfield_sim.game import GameEngine
from wayfield_sim.rulesets import new_game

Progress = Callable[[int], object]
"""Told each tick that a long job reaches."""


class FrameCapture:
    """Takes frames of a running game."""

    def __init__(self, game: GameEngine, scenario: AnyScenario) -> None:
        self._game = game
        self._kinds = scenario.kinds
        self._players = range(len(scenario.players))

    def frame(self, events: Sequence[Event] = (), orders: Sequence[RecordedOrder] = ()) -> Frame:
        """The present tick, given the last step's events and its orders from outside."""
        game = self._game
        resources = tuple(map(game.resources, self._players))
        rows, public = game.observe(None), game.public_vars
        shots = game.observe_projectiles()
        return Frame(game.tick, rows, events, resources, self._kinds, orders, "", public, shots)


def simulated(scenario: AnyScenario, seed: int, ticks: int) -> Iterator[Frame]:
    """Ticks 0 to `ticks` of a scenario left to its own orders, or fewer if the match ends."""
    game = new_game(scenario, seed)
    capture = FrameCapture(game, scenario)
    yield capture.frame()
    while game.tick < ticks and game.outcome is None:
        yield capture.frame(game.step())


def replayed(replay: ReplayFile, game: GameEngine, scenario: AnyScenario) -> Iterator[Frame]:
    """What the replay's orders do to this game, from its present tick on."""
    capture = FrameCapture(game, scenario)
    for step, events in play(replay, game):
        frame = capture.frame(events, step.orders)
        frame.hash = game.state_hash()
        yield frame


def played_to(replay: ReplayFile, tick: int, game: GameEngine | None = None) -> GameEngine:
    """The game at any tick. It carries on with `game` if that is nearer than a checkpoint."""
    start = _checkpoint_by(replay, tick)
    if game is None or not start <= game.tick <= tick:
        game = game_at(replay, start)
    for _ in play(replay, game):
        if game.tick == tick:
            break
    return game


def _checkpoint_by(replay: ReplayFile, tick: int) -> int:
    return max((each for each in replay.checkpoints if each <= tick), default=replay.first_tick)


def frames_of(
    replay: ReplayFile, start: int | None = None, end: int | None = None
) -> Iterator[Frame]:
    """The recorded track or, for a replay that has none, the same frames simulated again."""
    if replay.header.track:
        return replay.frames(start, end)
    first = replay.first_tick if start is None else replay.checked_tick(start)
    last = replay.last_tick if end is None else replay.checked_tick(end)
    require_same_rules(replay)
    nearest = _checkpoint_by(replay, first - 1)  # a frame's events come from the step before it
    frames = replayed(replay, game_at(replay, nearest), replay.header.scenario)
    return takewhile(lambda f: f.tick <= last, dropwhile(lambda f: f.tick < first, frames))


def reporting(frames: Iterable[Frame], progress: Progress | None) -> Iterator[Frame]:
    for frame in frames:
        if progress:
            progress(frame.tick)
        yield frame
