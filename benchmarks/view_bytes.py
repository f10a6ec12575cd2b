"""The bytes that one player is sent in the 5,000-unit battle."""

import tempfile
from pathlib import Path

import msgspec

from benchmarks.battle import make_battle
from benchmarks.report import Row, show
from wayfield_server.recorded_game import RecordedGame, ViewKey

UNITS = 5000
TICKS = 600
BYTES_MAX = 2 * 16_925  # twice those of release 1


def measure() -> list[Row]:
    scenario, total, events = make_battle(UNITS).scenario, 0, 0
    with tempfile.TemporaryDirectory() as folder:
        game = RecordedGame.create(Path(folder) / "battle.wfr", scenario, 0, False, {})
        game.view(ViewKey(0, keyframe=True))
        for _ in range(TICKS):
            game.step(())
            view = game.view(ViewKey(0, keyframe=False))
            total += len(msgspec.msgpack.encode(view))
            events += len(msgspec.msgpack.encode(view.events))
        game.recorder.close()
    result = f"{total / TICKS:,.0f}, of which events are {events / TICKS:,.0f}"
    title = f"Bytes a tick to a player, in a battle of {UNITS:,}"
    return [Row(title, result, f"{BYTES_MAX:,}", total / TICKS <= BYTES_MAX)]


if __name__ == "__main__":
    show(measure())
