"""Pictures of a replay: where units went as a PNG, or the match in motion as a GIF."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from io import BytesIO
from itertools import chain
from operator import itemgetter

import numpy as np
from PIL import Image, ImageFont

from wayfield_lab.replays.frames import Progress, frames_of, reporting
from wayfield_lab.words import clock
from wayfield_maps.picture import INK, PAPER, PLAYERS, ROUTE, Area, Picture, mix, player_colour
from wayfield_maps.rulesets import format_of
from wayfield_protocol.codes import Wait
from wayfield_protocol.entities import Rows
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import Point
from wayfield_protocol.limits import CELL, FINE, TICKS_PER_SECOND
from wayfield_protocol.replay_file import Frame, ReplayFile

GIF_FRAMES_MAX = 200  # a longer range skips ticks, and so plays faster

_GIF_PIXELS_MAX = 500_000_000  # in all its frames
_GIF_SIDE = 800
_GIF_COLOURS = 255  # and one for "unchanged"
_FADE = 0.25  # of tracks, when they are everyone's
_TRAIL_TICKS = 20
_MARGIN = 8 * CELL
_TRACK_POINTS_MAX = 2_000_000  # more are thinned out
_LABELS_MAX = 30


class Drawing:
    """A range of ticks, cropped to where the chosen units go, or all that move if none is."""

    def __init__(
        self,
        replay: ReplayFile,
        start: int,
        end: int,
        units: Collection[int] = (),
        progress: Progress | None = None,
    ) -> None:
        self._replay, self._start, self._end, self._units = replay, start, end, set(units)
        self._scenario = replay.header.scenario
        self._format = format_of(self._scenario)
        self._ground = self._scenario.ground
        self._kinds = list(self._scenario.kinds.values())
        self._mobile = np.array([kind.movement is not None for kind in self._kinds])
        self._tracks: dict[int, list[tuple[int, Point]]] = defaultdict(list)
        self._owners: dict[int, int] = {}
        self._trace(reporting(frames_of(replay, start, end), progress))
        if missing := self._units - self._tracks.keys():
            raise InputError(f"there is no entity {min(missing)} in ticks {start} to {end}")

    def png(self, scale: int | None = None, area: Area | None = None) -> bytes:
        """The last tick, over the tracks that led to it."""
        picture = self._format.empty_picture(self._scenario, scale, area or self._busy_area())
        rows = self._on_map(self._last.rows)
        picture.rows(rows[~self._mobile[rows["kind"]]], self._scenario)
        self._draw(picture, rows, self._start, self._end)
        _caption(picture, f"ticks {self._start} to {self._end}")
        encoded = BytesIO()
        picture.image.save(encoded, "PNG")
        return encoded.getvalue()

    def gif(
        self, scale: int | None = None, area: Area | None = None, progress: Progress | None = None
    ) -> bytes:
        area = area or self._busy_area()
        blank = self._format.empty_picture(self._scenario, scale, area)
        if scale is None and max(blank.image.size) > _GIF_SIDE:
            scale = max(1, blank.scale * _GIF_SIDE // max(blank.image.size))
            blank = self._format.empty_picture(self._scenario, scale, area)
        every = math.ceil((self._end - self._start + 1) / GIF_FRAMES_MAX)
        if math.prod(blank.image.size) * (self._end - self._start) // every > _GIF_PIXELS_MAX:
            raise InputError("that GIF would be too large: lower --scale, or give an --area")
        frames = reporting(frames_of(self._replay, self._start, self._end), progress)
        first, *rest = self._stills(blank, (f for f in frames if (self._end - f.tick) % every == 0))
        encoded, duration = BytesIO(), 1000 // TICKS_PER_SECOND
        first.save(encoded, "GIF", save_all=True, append_images=rest, duration=duration, loop=0)
        return encoded.getvalue()

    def _trace(self, frames: Iterator[Frame]) -> None:
        first = next(frames)
        count = len(self._units) or np.count_nonzero(self._mobile[first.rows["kind"]])
        every = 1 + count * (self._end - self._start) // _TRACK_POINTS_MAX
        for frame in chain([first], frames):
            self._last, rows = frame, frame.rows
            if (self._end - frame.tick) % every:
                continue
            chosen = np.isin(rows["id"], list(self._units)) if self._units else None
            rows = self._on_map(rows[self._mobile[rows["kind"]] if chosen is None else chosen])
            for entity, owner, x, y in rows[["id", "owner", "x", "y"]].tolist():
                track, at = self._tracks[entity], (x / FINE, y / FINE)
                if not track or track[-1][1] != at:
                    track.append((frame.tick, at))
                    self._owners[entity] = owner

    def _on_map(self, rows: Rows) -> Rows:
        x, y = (
            rows["x"] // FINE - self._ground.origin[0],
            rows["y"] // FINE - self._ground.origin[1],
        )
        width, height = self._ground.width * CELL, self._ground.height * CELL
        return rows.compress((x >= 0) & (x < width) & (y >= 0) & (y < height))

    def _busy_area(self) -> Area | None:
        tracks = [track for track in self._tracks.values() if len(track) > 1 or self._units]
        points = np.array([at for track in tracks or self._tracks.values() for _, at in track])
        if not len(points) or not self._format.follows_units:
            return None
        (west, south), (east, north) = points.min(axis=0) - _MARGIN, points.max(axis=0) + _MARGIN
        return west, south, east, north

    def _stills(self, blank: Picture, frames: Iterable[Frame]) -> Iterator[Image.Image]:
        backdrop, shown, palette = blank, None, None
        for frame in frames:
            rows = self._on_map(frame.rows)
            fixtures = rows[~self._mobile[rows["kind"]]]
            if shown != fixtures["id"].tobytes():
                backdrop, shown = blank.copy(), fixtures["id"].tobytes()
                backdrop.rows(fixtures, self._scenario)
            picture = backdrop.copy()
            self._draw(picture, rows, frame.tick - _TRAIL_TICKS, frame.tick)
            _caption(picture, f"tick {frame.tick}  {clock(frame.tick)}")
            palette = palette or _palette(picture.image)
            yield picture.image.quantize(palette=palette, dither=Image.Dither.NONE)

    def _draw(self, picture: Picture, rows: Rows, since: int, until: int) -> None:
        """Tracks, then units, then a line from each blocked unit to its blocker, then ids."""
        for entity, track in self._tracks.items():
            colour = mix(player_colour(self._owners[entity]), PAPER, 0 if self._units else _FADE)
            low, high = (bisect_left(track, tick, key=itemgetter(0)) for tick in (since, until + 1))
            if high - low > 1:
                picture.line((at for _, at in track[low:high]), colour, 2 if self._units else 1)
        units = rows[self._mobile[rows["kind"]]]
        picture.rows(units, self._scenario)
        if not self._format.follows_units:
            return
        places = {each: (x / FINE, y / FINE) for each, x, y in units[["id", "x", "y"]].tolist()}
        for entity, blocker in units[units["wait"] == Wait.UNIT][["id", "blocker"]].tolist():
            if blocker in places:
                picture.line([places[entity], places[blocker]], ROUTE, 2)
        for entity, kind in units[["id", "kind"]].tolist():
            if entity in self._units or (not self._units and len(units) <= _LABELS_MAX):
                x, y = places[entity]
                above = self._kinds[kind].radius + 9 * CELL / picture.scale
                picture.label((x, y + above), str(entity), size=12)


def _palette(first: Image.Image) -> Image.Image:
    """One for all frames, so that a GIF stores only what changes. Later units need colours too."""
    drawn = [INK, PAPER, ROUTE, *PLAYERS, *(mix(each, PAPER, _FADE) for each in PLAYERS)]
    palette = first.quantize(_GIF_COLOURS - len(drawn), Image.Quantize.MAXCOVERAGE)
    palette.putpalette([*chain(*drawn), *(palette.getpalette() or ())][: 3 * _GIF_COLOURS])
    return palette


def _caption(picture: Picture, text: str) -> None:
    font = ImageFont.load_default(14)
    picture.draw.text((8, 6), text, INK, font, stroke_width=2, stroke_fill=PAPER)
