"""A replay opened for reading: its header, orders and hashes, checkpoints and track."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from wayfield_protocol.entities import Rows, describe
from wayfield_protocol.errors import InputError
from wayfield_protocol.events import Event, Resources
from wayfield_protocol.forward_compat import stored_scenario
from wayfield_protocol.game_data import VarValue
from wayfield_protocol.kinds import Kinds
from wayfield_protocol.limits import UNPACKED_BYTES_MAX
from wayfield_protocol.projectiles import describe_projectiles, read_projectiles
from wayfield_protocol.replay_format import (
    FORMAT_VERSION,
    LAST_BLOCK,
    End,
    Header,
    Note,
    RecordedOrder,
    RecordKind,
    ScriptedOrder,
    Stamp,
    Track,
    Versions,
)
from wayfield_protocol.replay_records import Place, Records, unpacker
from wayfield_protocol.resources import names_by_code
from wayfield_protocol.snapshots import apply, no_rows


@dataclass(slots=True)
class Frame:
    """The match as an observer saw it at one tick."""

    tick: int
    rows: Rows
    events: Sequence[Event]  # of the step that ended here
    resources: Sequence[Resources]  # for each player
    kinds: Kinds
    orders: Sequence[RecordedOrder] = ()  # from outside the scenario, applied in that step
    hash: str = ""
    vars: Mapping[str, VarValue] = field(default_factory=dict)  # the public ones
    projectile_rows: Rows = field(default_factory=no_rows)

    @property
    def resource_names(self) -> tuple[str, ...]:
        """What each code in the `carrying` column stands for."""
        return names_by_code(each.name for own in self.resources[:1] for each in own.others)

    def entities(self, kind: str | None = None) -> Rows:
        """The living entities, as `Simulation.entities` gives them."""
        return describe(self.rows, self.kinds, kind)

    def projectiles(self) -> Rows:
        """The shots in flight, as `Simulation.projectiles` gives them."""
        return describe_projectiles(self.projectile_rows, self.kinds)


class Step(NamedTuple):
    """The orders that led to a tick, and its record."""

    orders: list[RecordedOrder]
    stamp: Stamp
    place: Place


class _Segment(NamedTuple):
    tick: int
    start: int
    lead_in: int  # where the tick's first order would be: a resumed match may have some already
    checkpoint: Place | None


class ReplayFile:
    """Opening reads the header and the records' heads; the rest is read and checked on demand.

    A cut file reads to its last whole record. Any other fault raises `InputError`.
    """

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self.notes: list[Note] = []
        self.end: End | None = None
        self.last_tick = 0
        self.append_at = 0  # the end of the last whole record but the end record
        self._records = Records(self.path)
        self._segments: list[_Segment] = []
        with self.path.open("rb") as file:
            places = self._records.walk(file)
            first = next(places, None)
            if first is not None:
                self.header = self._read_header(file, first)
                self._index(file, places)
        if not self._segments:
            raise InputError(f"{self.path}: cut short before its first tick")
        self.first_tick = self._segments[0].tick
        self._kinds: Kinds = self.header.scenario.kinds

    @property
    def truncated(self) -> bool:
        return self.end is None

    @property
    def checkpoints(self) -> list[int]:
        """The ticks that have a saved game."""
        return [each.tick for each in self._segments if each.checkpoint]

    def checkpoint(self, tick: int) -> bytes:
        """The saved game at one of `checkpoints`."""
        place = next(s.checkpoint for s in self._segments if s.checkpoint and s.tick == tick)
        with self.path.open("rb") as file:
            return self._records.payload(file, place)

    def check(self) -> None:
        """Test every record's checksum."""
        for _ in self.records():
            pass

    def records(self) -> Iterator[tuple[Place, bytes]]:
        """Every whole record with its payload, those of unknown kinds included."""
        with self.path.open("rb") as file:
            for place in self._records.walk(file):
                yield place, self._records.payload(file, place)

    def stored_header(self) -> dict[str, Any]:
        """The header as plain data, with the keys that this release does not know."""
        place, payload = next(self.records())
        data = self._records.unpack(unpacker(payload), UNPACKED_BYTES_MAX, place)
        return self._records.decode(data, place, dict[str, Any])

    def stamp(self, place: Place, payload: bytes, tick: int) -> Stamp:
        """A tick or segment record, which must be of this tick."""
        stamp = self._records.decode(payload, place, Stamp)
        if stamp.tick != tick:
            raise self._records.corrupt(place.start, f"tick {stamp.tick} is out of place")
        if stamp.script:
            self._require_orders([order for _, order in stamp.script], place)
        return stamp

    def script_orders(self, tick: int) -> list[RecordedOrder]:
        """What the game's script ordered after this tick. A checkpoint leaves them out."""
        return _scripted(next(self.steps(tick)).stamp)

    def orders(self) -> Iterator[tuple[int, RecordedOrder]]:
        """Each order, with the tick at which it was submitted. `last_tick`'s never ran."""
        tick, first = self.first_tick, self._segments[0]
        with self.path.open("rb") as file:
            for place in self._walk(file, first):
                if place.kind == RecordKind.ORDER:
                    yield tick, self._order(file, place)
                elif place.kind == RecordKind.TICK or place.start == first.start:
                    tick += place.kind == RecordKind.TICK
                    stamp = self.stamp(place, self._records.payload(file, place), tick)
                    yield from ((tick, each) for each in _scripted(stamp))

    def steps(self, start: int) -> Iterator[Step]:
        """The tick `start`, then each later one. Only the later ones come with their orders."""
        index = bisect_right(self._segments, start, key=lambda each: each.tick) - 1
        tick = start
        for step in self._steps(self._segments[index]):
            if step.stamp.tick == tick:
                yield step if tick > start else step._replace(orders=[])
                tick += 1

    def frames(self, start: int | None = None, end: int | None = None) -> Iterator[Frame]:
        """The track from tick `start` to tick `end`, both included. It simulates nothing."""
        if not self.header.track:
            raise InputError(f"{self.path}: recorded without a track")
        tick = self.first_tick if start is None else self.checked_tick(start)
        end = self.last_tick if end is None else self.checked_tick(end)
        # A segment repeats the tick that ended the one before, but without its events.
        first = max(0, bisect_left(self._segments, tick, key=lambda each: each.tick) - 1)
        for segment in self._segments[first:]:
            for frame in self._frames(segment):
                if tick <= end and frame.tick == tick:
                    yield frame
                    tick += 1
                if tick > end:
                    return

    def checked_tick(self, tick: int) -> int:
        if not self.first_tick <= tick <= self.last_tick:
            held = f"{self.first_tick} to {self.last_tick}"
            raise InputError(f"{self.path}: no tick {tick}; it holds ticks {held}")
        return tick

    def _read_header(self, file: BinaryIO, place: Place) -> Header:
        records = self._records
        if place.kind != RecordKind.HEADER:
            raise records.corrupt(place.start, "the header is missing")
        data = records.unpack(unpacker(records.payload(file, place)), UNPACKED_BYTES_MAX, place)
        version = records.decode(data, place, Versions).format
        if version != FORMAT_VERSION:
            raise InputError(
                f"{self.path}: written in replay format {version}, "
                f"but this release reads format {FORMAT_VERSION}"
            )
        header = records.decode(data, place, Header)
        records.require_plain(header.meta, place)
        try:
            header.scenario = stored_scenario(header.scenario)
        except (InputError, RecursionError) as error:
            raise records.corrupt(place.start, error) from None
        return header

    def _index(self, file: BinaryIO, places: Iterator[Place]) -> None:
        records, checkpoint, lead_in = self._records, None, 0
        for place in places:
            kind = place.kind
            if self.end or (kind in (RecordKind.TICK, RecordKind.ORDER) and not self._segments):
                raise records.corrupt(place.start, "a record is out of place")
            if kind == RecordKind.TICK:
                self.last_tick += 1
                lead_in = place.end
            elif kind == RecordKind.SEGMENT:
                tick = records.read(file, place, Stamp).tick
                if self._segments and tick != self.last_tick:
                    raise records.corrupt(place.start, f"tick {tick} is out of place")
                lead_in = lead_in or place.start
                self._segments.append(_Segment(tick, place.start, lead_in, checkpoint))
                self.last_tick = tick
            elif kind == RecordKind.NOTE:
                self.notes.append(records.read(file, place, Note))
                records.require_plain(self.notes[-1], place)
            elif kind == RecordKind.END:
                self.end = records.read(file, place, End)
            checkpoint = place if kind == RecordKind.CHECKPOINT else None
            if not self.end:
                self.append_at = place.end

    def _walk(self, file: BinaryIO, segment: _Segment) -> Iterator[Place]:
        places = self._records.walk(file, segment.lead_in)
        return takewhile(lambda place: place.end <= self.append_at, places)

    def _order(self, file: BinaryIO, place: Place) -> RecordedOrder:
        recorded = self._records.read(file, place, RecordedOrder)
        self._require_orders([recorded.order], place)
        return recorded

    def _require_orders(self, orders: list[Any], place: Place) -> None:
        if not all(isinstance(each, dict) for each in orders):
            raise self._records.corrupt(place.start, "an order is not a map")
        self._records.require_plain(orders, place)

    def _steps(self, segment: _Segment) -> Iterator[Step]:
        """Every tick and segment record from this segment on."""
        tick, orders, scripted = segment.tick, [], list[RecordedOrder]()
        with self.path.open("rb") as file:
            for place in self._walk(file, segment):
                if place.kind == RecordKind.ORDER:
                    orders.append(self._order(file, place))
                elif place.kind in (RecordKind.TICK, RecordKind.SEGMENT):
                    tick += place.kind == RecordKind.TICK
                    stamp = self.stamp(place, self._records.payload(file, place), tick)
                    if place.kind == RecordKind.SEGMENT:
                        yield Step([], stamp, place)
                    else:
                        yield Step(scripted + orders, stamp, place)
                        orders = []
                    scripted = _scripted(stamp)

    def _frames(self, segment: _Segment) -> Iterator[Frame]:
        def within(step: Step) -> bool:
            return step.place.kind == RecordKind.TICK or step.place.start == segment.start

        records, kinds = self._records, self._kinds
        later = (step for step in self._steps(segment) if step.place.start >= segment.start)
        steps = list(takewhile(within, later))
        stream = unpacker(b"".join(step.stamp.blocks for step in steps) + LAST_BLOCK)
        rows = no_rows()
        resources: Sequence[Resources] = ()
        public: Mapping[str, VarValue] = {}
        for orders, stamp, place in steps:
            track = records.decode(records.unpack(stream, stamp.size, place), place, Track)
            try:
                rows = apply(rows, track.delta, len(kinds))
                shots = read_projectiles(track.projectiles, kinds)
            except InputError as error:
                raise records.corrupt(place.start, error) from None
            resources = resources if track.resources is None else track.resources
            public = public if track.vars is None else track.vars
            if data := [each.data for each in track.events if each.data is not None]:
                records.require_plain(data, place)
            digest = stamp.hash.hex()
            yield Frame(
                stamp.tick, rows, track.events, resources, kinds, orders, digest, public, shots
            )


def _scripted(stamp: Stamp) -> list[RecordedOrder]:
    return [ScriptedOrder(*each) for each in stamp.script]
