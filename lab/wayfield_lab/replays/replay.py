"""The Python face of replays: recording a simulation, and opening, seeking and iterating one."""

from collections.abc import Iterator, Sequence
from os import PathLike
from types import TracebackType
from typing import Any, Self

from wayfield_lab.replays.frames import frames_of
from wayfield_protocol.events import Event
from wayfield_protocol.fields import PlayerId, checked
from wayfield_protocol.orders import Order
from wayfield_protocol.replay_file import Frame, ReplayFile
from wayfield_protocol.rulesets import AnyScenario
from wayfield_server.recording import Recorder
from wayfield_sim.game import GameEngine


class Replay:
    """A recorded match. It keeps no file open, so there is nothing to close."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self._file = file = ReplayFile(path)
        self.scenario: AnyScenario = file.header.scenario
        self.seed = file.header.seed
        self.rules_version = file.header.rules_version
        self.first_tick = file.first_tick
        self.last_tick = file.last_tick
        self.truncated = file.truncated

    def seek(self, tick: int) -> Frame:
        """The match at one tick."""
        return next(self.frames(tick, tick))

    def frames(self, start: int | None = None, end: int | None = None) -> Iterator[Frame]:
        """Each tick from `start` to `end`, both included."""
        return frames_of(self._file, start, end)

    def __iter__(self) -> Iterator[Frame]:
        return self.frames()


def open_replay(path: str | PathLike[str]) -> Replay:
    """Open a .wfr file. A cut one reads to its last whole record; a bad one raises `InputError`."""
    return Replay(path)


class Recording:
    """Records a game until it is closed. Drive the game itself, or these three methods."""

    def __init__(self, game: Any, recorder: Recorder) -> None:
        self._game = game
        self._recorder = recorder
        self._listener = _Listener(recorder)
        game.listeners += (self._listener,)
        for player, order in () if game.tick else game.pending:  # later, a checkpoint has them
            self._listener.order(player, order)

    def submit(self, player: int | None, order: Order | dict[str, Any]) -> None:
        self._open_game().submit(player, order)

    def step(self) -> list[Event]:
        return self._open_game().step()

    def run(self, ticks: int) -> list[Event]:
        return [event for _ in range(ticks) for event in self.step()]

    def _open_game(self) -> GameEngine:
        if self._listener not in self._game.listeners:
            raise OSError(f"{self._recorder.path}: the replay is closed")
        game: GameEngine = self._game
        return game

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, _: BaseException | None, __: TracebackType | None
    ) -> None:
        game = self._game
        game.listeners = tuple(each for each in game.listeners if each is not self._listener)
        self._recorder.close("finished" if kind is None else "interrupted")


class _Listener:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    def order(self, player: int | None, order: Order) -> None:
        self._recorder.order(checked(player, PlayerId | None, "player"), order)

    def tick(self, events: Sequence[Event]) -> None:
        self._recorder.tick(events)


def record(game: Any, path: str | PathLike[str], *, track: bool = True) -> Recording:
    """Start recording a `Simulation` at its present tick, replacing any file at `path`."""
    recorder = Recorder.create(path, game, game.scenario, game.seed, track=track, overwrite=True)
    return Recording(game, recorder)
