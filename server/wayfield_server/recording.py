"""Writing a match to a replay as it is played, and picking it up again after a crash."""

import os
import shlex
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
import zstandard

from wayfield_protocol.entities import ROW
from wayfield_protocol.errors import InputError
from wayfield_protocol.events import Event
from wayfield_protocol.orders import parse_order
from wayfield_protocol.release import COMMITS, VERSION
from wayfield_protocol.replay_file import ReplayFile, Step
from wayfield_protocol.replay_format import (
    FORMAT_VERSION,
    MAGIC,
    End,
    Header,
    Note,
    RecordedOrder,
    RecordKind,
    Stamp,
    Track,
    pack_record,
)
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.snapshots import Delta
from wayfield_server.exclusive_file import ExclusiveFile
from wayfield_server.tracks import TrackWriter
from wayfield_sim.deltas import Watch
from wayfield_sim.game import GameEngine
from wayfield_sim.rulesets import new_game, restore_game, rules_version

SEGMENT_TICKS = 600  # the most that a seek or a recovery has to play through

T = TypeVar("T")
Ticks = Generator[int, None, T]
"""Work that can be done in slices: it yields the tick that it is at, before each step."""

_encode = msgspec.msgpack.encode


class Recorder:
    """Appends one game to a replay. Each call is one unbuffered write, so a crash loses nothing.

    After a failed write, such as on a full disk, the file reads as cut and takes no more.
    """

    def __init__(self, path: Path, file: ExclusiveFile, game: GameEngine, header: Header) -> None:
        self.path = path
        self._file = file
        self._game = game
        self.checkpoint_tick = (game.tick // SEGMENT_TICKS + 1) * SEGMENT_TICKS  # of the next
        self.saved_tick = 0  # of the last that this recorder wrote
        self._tracked = header.track
        self._players = range(len(header.scenario.players))
        self._track: tuple[TrackWriter, Watch] | None = None
        self._extras: object = None  # the game's key, at the track's last piece

    @classmethod
    def create(
        cls,
        path: str | PathLike[str],
        game: GameEngine,
        scenario: AnyScenario,
        seed: int,
        *,
        track: bool = True,
        meta: Mapping[str, Any] | None = None,
        overwrite: bool = False,
    ) -> "Recorder":
        """Start a replay at the game's present tick. `meta` is for anyone to read: no secrets.

        Orders that are already queued are kept only in a game past tick 0, by its checkpoint.
        A file that another recorder is writing raises `OSError`, and is left as it is.
        """
        columns, version = list(ROW.names or ()), rules_version(scenario)
        header = Header(
            FORMAT_VERSION, version, seed, scenario, track, columns, dict(meta or {}), VERSION
        )
        opening = MAGIC + pack_record(RecordKind.HEADER, zstandard.compress(_encode(header)))
        file = ExclusiveFile(path, "a" if overwrite else "x")
        file.cut_to(0)
        recorder = cls(Path(path), file, game, header)
        recorder._write(opening + recorder._segment(checkpoint=game.tick > 0))
        return recorder

    def order(self, player: int | None, order: object, seq: int = 0) -> None:
        """Record a well-formed order that is being submitted."""
        self._write(pack_record(RecordKind.ORDER, _encode(RecordedOrder(player, order, seq))))

    def tick(self, events: Sequence[Event]) -> str:
        """Record the step just taken, before any new order is submitted, and return the hash."""
        state_hash = self._game.state_hash()
        stamp = self._stamp(state_hash, events)
        self._write(pack_record(RecordKind.TICK, stamp.encode()))
        if stamp.tick >= self.checkpoint_tick:
            self.saved_tick, self.checkpoint_tick = stamp.tick, stamp.tick + SEGMENT_TICKS
            self._write(self._segment(checkpoint=True))
        return state_hash

    @property
    def watches(self) -> tuple[Watch, ...]:
        """The track's, if there is one."""
        return self._track[1:] if self._track else ()

    def quiet_tick(
        self, stamp: Stamp, deltas: Sequence[Any], events: list[Event], same_stocks: bool
    ) -> None:
        """`tick`, for a step of `QuietSteps` whose deltas begin with those of `watches`."""
        if self._track and same_stocks:
            self._track[0].pack(stamp, Track(deltas[0], events))
        elif self._track:
            self._fill(self._track[0], stamp, deltas[0], events)
        self._write(pack_record(RecordKind.TICK, stamp.encode()))

    def note(self, type: str, data: Mapping[str, Any] | None = None) -> None:
        """Record something done to the match that is no order."""
        note = Note(self._game.tick, type, dict(data or {}))
        self._write(pack_record(RecordKind.NOTE, _encode(note)))

    def sync(self) -> None:
        """Wait until all that is written is on the disk. Any thread may, at any time."""
        own = os.open(self.path, os.O_RDWR)
        try:
            os.fsync(own)
        finally:
            os.close(own)

    def close(self, reason: str = "finished") -> None:
        """Write the end record, unless the file is closed or has failed."""
        if not self._file.closed:
            self._write(pack_record(RecordKind.END, _encode(End(reason, self._game.outcome))))
            self._file.close()
        self._track = None

    def _write(self, data: bytes) -> None:
        if self._file.closed:
            raise OSError(f"{self.path}: the replay is closed")
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            with suppress(OSError):
                self._file.close()
            raise OSError(error.errno, error.strerror, str(self.path)) from None

    def _segment(self, checkpoint: bool) -> bytes:
        """Records from which the match can be read with nothing earlier but the header."""
        if self._tracked:
            watch = self._track[1] if self._track else self._game.watch(None)
            watch.restart()
            self._track, self._extras = (TrackWriter(), watch), None
        segment = pack_record(RecordKind.SEGMENT, self._stamp(self._game.state_hash(), ()).encode())
        if not checkpoint:
            return segment
        return pack_record(RecordKind.CHECKPOINT, self._game.save(script_orders=False)) + segment

    def _stamp(self, state_hash: str, events: Sequence[Event]) -> Stamp:
        game = self._game
        stamp = Stamp(game.tick, bytes.fromhex(state_hash), script=[*game.script_orders])
        if self._track is None:
            return stamp
        track, watch = self._track
        if game.extras_key() == self._extras:
            track.pack(stamp, Track(watch.next(), [*events]))
        else:
            self._fill(track, stamp, watch.next(), events)
        return stamp

    def _fill(
        self, track: TrackWriter, stamp: Stamp, delta: Delta, events: Sequence[Event]
    ) -> None:
        game = self._game
        self._extras, resources = game.extras_key(), tuple(map(game.resources, self._players))
        track.fill(stamp, delta, events, resources, game.public_vars, game.observe_projectiles())


def require_same_rules(replay: ReplayFile) -> None:
    """Raise unless this release would simulate the replay as it was played."""
    recorded, present = replay.header.rules_version, rules_version(replay.header.scenario)
    if recorded != present:
        advice = (
            upgrade_advice(replay) or "`wayfield replay diff` shows the first tick that differs"
        )
        raise InputError(
            f"{replay.path}: recorded under rules version {recorded}, but this release has "
            f"version {present}; {advice}"
        )


def upgrade_advice(replay: ReplayFile) -> str | None:
    """For a replay whose frames only another release can give: the commands that add its track."""
    header = replay.header
    if header.track or header.rules_version == rules_version(header.scenario):
        return None
    old, new = f"wayfield-{header.release}", shlex.quote(f"./{replay.path.stem}-tracked.wfr")
    commit = COMMITS.get(header.release, "COMMIT")
    blanks = "REPOSITORY is Wayfield's git address or folder"
    blanks += "" if header.release in COMMITS else " and COMMIT is that release"
    steps = (
        f"git clone REPOSITORY {old}",
        f"git -C {old} checkout {commit}",
        f"python3 -m venv {old}/.venv",
        f"{old}/.venv/bin/pip install -c {old}/constraints.txt ./{old}",
        f"wayfield replay upgrade {shlex.quote(str(replay.path))} "
        f"--python {old}/.venv/bin/python -o {new}",
    )
    return (
        f"it has no track, and only release {header.release} can add one. "
        f"Run this, where {blanks}: {' && '.join(steps)}"
    )


def game_at(replay: ReplayFile, tick: int) -> GameEngine:
    """The game at tick 0 or at one of the replay's checkpoints."""
    if tick not in replay.checkpoints:
        if tick:
            raise InputError(f"{replay.path}: corrupt: it starts at tick {tick} with no checkpoint")
        return new_game(replay.header.scenario, replay.header.seed)
    saved = replay.checkpoint(tick)
    try:
        game = restore_game(saved)
    except InputError as error:
        raise InputError(f"{replay.path}: the checkpoint at tick {tick}: {error}") from None
    if game.tick != tick:
        raise InputError(f"{replay.path}: corrupt: the checkpoint at tick {tick} is of another")
    return game


def play(replay: ReplayFile, game: GameEngine) -> Iterator[tuple[Step, list[Event]]]:
    """Give the game the replay's orders. Yields its present tick, then each one that it reaches."""
    for step in replay.steps(game.tick):
        _submit(replay, game, step.orders)
        yield step, game.step() if step.stamp.tick > game.tick else []


def _submit(replay: ReplayFile, game: GameEngine, orders: Sequence[RecordedOrder]) -> None:
    try:
        for each in orders:
            game.submit(each.player, each.order)
    except ValueError as error:
        raise InputError(f"{replay.path}: corrupt at tick {game.tick}: {error}") from None


def resume_script(replay: ReplayFile, game: GameEngine, script: object) -> None:
    """Have a script carry on from the game's tick, with the orders that the replay has there."""
    recorded = replay.script_orders(game.tick)
    if recorded or script is not None:
        game.resume_script(script, [(each.player, parse_order(each.order)) for each in recorded])


class Resumed(NamedTuple):
    """A match as it was when its replay stopped."""

    game: GameEngine
    recorder: Recorder
    header: Header
    sequences: dict[int | None, int]  # each player's highest sequence number
    pending: list[RecordedOrder]  # submitted again: they apply in the next step
    notes: list[Note]


def resume(path: str | PathLike[str], script: object = None) -> Resumed:
    """Play a replay to its last whole record and carry on writing it.

    A torn last record or an end record is dropped, but only once the rest is known to be good.
    """
    ticks = resuming(path, script)
    try:
        while True:
            next(ticks)
    except StopIteration as end:
        resumed: Resumed = end.value
        return resumed


def resuming(path: str | PathLike[str], script: object = None) -> Ticks[Resumed]:
    """`resume`, a tick at a time."""
    Path(path).stat()  # or opening it would make it
    file = ExclusiveFile(path, "a")
    try:
        return (yield from _resume(ReplayFile(path), file, script))
    except BaseException:
        file.close()
        raise


def _resume(replay: ReplayFile, file: ExclusiveFile, script: object) -> Ticks[Resumed]:
    require_same_rules(replay)
    replay.check()
    checkpoint = max(replay.checkpoints, default=replay.first_tick)
    game = game_at(replay, checkpoint)
    for step, _ in play(replay, game):
        if game.state_hash() != step.stamp.hash.hex():
            raise InputError(f"{replay.path}: cannot resume: desync at tick {game.tick}")
        yield game.tick
    sequences: dict[int | None, int] = {}
    pending = []
    for tick, each in replay.orders():
        sequences[each.player] = max(each.seq, sequences.get(each.player, 0))
        if tick == replay.last_tick and not each.scripted:
            pending.append(each)
    resume_script(replay, game, script)
    _submit(replay, game, pending)
    file.cut_to(replay.append_at)
    recorder = Recorder(replay.path, file, game, replay.header)
    if checkpoint > replay.first_tick:
        recorder.checkpoint_tick = checkpoint + SEGMENT_TICKS
    recorder._write(recorder._segment(checkpoint=False))
    return Resumed(game, recorder, replay.header, sequences, pending, replay.notes)
