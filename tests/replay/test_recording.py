import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import wayfield
from tests.replay.helpers import ECONOMY_ORDERS, economy, record_economy, records, sealed
from wayfield_lab.verify.hashes import verify
from wayfield_protocol.replay_file import ReplayFile
from wayfield_protocol.replay_format import HEAD, MAGIC
from wayfield_server.recording import SEGMENT_TICKS, Recorder, resume
from wayfield_sim.rulesets import new_game

TRAIN = {"type": "train", "units": [1], "kind": "peasant"}


def shown(frame):
    return frame.tick, frame.rows.tobytes(), frame.events, frame.resources, frame.orders, frame.hash


def test_the_track_is_what_an_observer_saw(match):
    sim, events = wayfield.Simulation(economy(), seed=7), []
    for frame in wayfield.open_replay(match):
        assert (frame.tick, frame.hash, frame.events) == (sim.tick, sim.state_hash(), events)
        assert frame.entities().tobytes() == sim.entities().tobytes()
        assert frame.resources == (sim.resources(0),)
        if sim.tick in ECONOMY_ORDERS:
            sim.submit(0, ECONOMY_ORDERS[sim.tick])
        events = sim.step()
    assert frame.tick == 700
    assert frame.resources[0].gold_mined > 0


@pytest.mark.parametrize("track", [True, False])
def test_a_seek_gives_the_same_frame_as_playing_through(match, tmp_path, track):
    record_economy(tmp_path / "other.wfr", 700, track=track)
    frames, replay = list(wayfield.open_replay(match)), wayfield.open_replay(tmp_path / "other.wfr")
    for tick in (700, 0, 1, 599, 600, 601, 21):
        assert shown(replay.seek(tick)) == shown(frames[tick])
    assert [frame.tick for frame in replay.frames(598, 602)] == [598, 599, 600, 601, 602]
    with pytest.raises(wayfield.InputError, match="holds ticks 0 to 700"):
        replay.seek(701)
    assert ((tmp_path / "other.wfr").stat().st_size < match.stat().st_size) != track


def test_a_file_cut_anywhere_plays_to_its_last_whole_record(tmp_path):
    record_economy(whole := tmp_path / "whole.wfr", 25)
    data, cut = whole.read_bytes(), tmp_path / "cut.wfr"
    frames = list(map(shown, wayfield.open_replay(whole)))
    ends, offset = [], len(MAGIC)
    while offset < len(data):
        kind, length, _, _ = HEAD.unpack_from(data, offset)
        offset += HEAD.size + length
        ends += [offset] * (kind in b"ST")
    for size in [*range(0, len(data), 37), *range(ends[3] - 15, ends[3] + 15), len(data) - 1]:
        cut.write_bytes(data[:size])
        held = sum(end <= size for end in ends)
        if not held:
            with pytest.raises(wayfield.InputError, match="cut short before its first tick"):
                wayfield.open_replay(cut)
            continue
        replay = wayfield.open_replay(cut)
        assert replay.truncated
        assert list(map(shown, replay)) == frames[:held]


def test_a_flipped_bit_anywhere_is_corruption_and_never_a_cut(tmp_path):
    record_economy(path := tmp_path / "flipped.wfr", 6)
    data = path.read_bytes()
    for offset in [*range(len(MAGIC), len(data), 23), *range(len(data) - 150, len(data))]:
        path.write_bytes(data[:offset] + bytes([data[offset] ^ 0x10]) + data[offset + 1 :])
        with pytest.raises(wayfield.InputError, match="corrupt at byte"):
            ReplayFile(path).check()


def test_blocks_that_a_power_cut_left_unwritten_are_a_cut(match, tmp_path):
    data = match.read_bytes()
    (path := tmp_path / "power.wfr").write_bytes(data[:-3000] + bytes(4096))
    verdict = verify(ReplayFile(path))
    assert verdict.ok and verdict.truncated and 600 < verdict.ticks < 700


def test_records_of_an_unknown_kind_are_skipped(match, tmp_path):
    found = records(match.read_bytes())
    found.insert(9, ["Z", b"from a later release"])
    (path := tmp_path / "later.wfr").write_bytes(sealed(found))
    assert verify(ReplayFile(path)) == verify(ReplayFile(match))


def test_a_killed_process_loses_nothing_that_it_wrote(tmp_path):
    script = f"""
import os, signal, sys, wayfield
from helpers import economy, ECONOMY_ORDERS
sim = wayfield.Simulation(economy(), seed=7)
game = wayfield.record(sim, sys.argv[1])
game.submit(0, ECONOMY_ORDERS[0])
game.run(500)
game.submit(0, {TRAIN})
print(sim.state_hash(), flush=True)
os.kill(os.getpid(), signal.SIGKILL)
"""
    path, here = tmp_path / "killed.wfr", Path(__file__).parent
    child = subprocess.run([sys.executable, "-c", script, path], cwd=here, capture_output=True)
    assert child.returncode == -signal.SIGKILL
    verdict = verify(ReplayFile(path))
    assert (verdict.ok, verdict.truncated, verdict.ticks) == (True, True, 500)
    assert wayfield.open_replay(path).seek(500).hash == child.stdout.decode().strip()
    assert [each.order for each in resume(path).pending] == [TRAIN]


@pytest.mark.parametrize("stop", [0, SEGMENT_TICKS - 1, SEGMENT_TICKS, SEGMENT_TICKS + 1])
@pytest.mark.parametrize("ending", ["closed", "torn"])
def test_orders_round_a_checkpoint_apply_once_after_a_resume(tmp_path, stop, ending):
    path, scenario = tmp_path / "resumed.wfr", economy(player=[{"gold": 5000}])
    times, end = {0, SEGMENT_TICKS - 1, SEGMENT_TICKS, SEGMENT_TICKS + 1}, SEGMENT_TICKS + 5
    straight, game = (wayfield.Simulation(scenario, seed=3) for _ in range(2))
    recorder = Recorder.create(path, game, scenario, 3, meta={"mode": "step"})
    for tick in range(end):
        if tick in times:
            recorder.order(0, TRAIN, seq=tick + 1)
            game.submit(0, TRAIN)
            straight.submit(0, TRAIN)
        for _ in range(2 * (tick == stop)):
            recorder.note("pause", {"by": "admin"})
            recorder.close("shutdown")
            if ending == "torn":
                os.truncate(path, path.stat().st_size - 3)
            game, recorder, header, sequences, pending, notes = resume(path)
            assert (game.tick, sequences, len(pending)) == (stop, {0: stop + 1}, 1)
            assert (header.meta, notes[-1].tick, notes[-1].type) == (
                {"mode": "step"},
                stop,
                "pause",
            )
        straight.step()
        assert recorder.tick(game.step()) == straight.state_hash()
    recorder.close()
    assert verify(ReplayFile(path)).hash == straight.state_hash()
    assert {frame.tick - 1 for frame in wayfield.open_replay(path) if frame.orders} == times
    assert resume(path).game.state_hash() == straight.state_hash()


def test_a_corrupt_file_is_not_resumed_or_touched(match, tmp_path):
    data = bytearray(match.read_bytes()[:-5])
    data[len(data) // 2] ^= 1
    (path := tmp_path / "corrupt.wfr").write_bytes(data)
    with pytest.raises(wayfield.InputError, match="corrupt"):
        resume(path)
    assert path.read_bytes() == data


def test_a_full_disk_raises_and_leaves_a_cut_file(tmp_path):
    script = """
import resource, signal, sys, wayfield
from helpers import economy
game = wayfield.record(wayfield.Simulation(economy()), sys.argv[1])
game.step()
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))
for attempt in range(2):
    try:
        game.run(590)
    except OSError as error:
        print(error)
game.__exit__(None, None, None)
"""
    path, here = tmp_path / "full.wfr", Path(__file__).parent
    child = subprocess.run([sys.executable, "-Bc", script, path], cwd=here, capture_output=True)
    first, second = child.stdout.decode().splitlines()
    assert child.returncode == 0
    assert "too large" in first and str(path) in first and "closed" in second
    verdict = verify(ReplayFile(path))
    assert verdict.ok and verdict.truncated and verdict.ticks > 1


@pytest.mark.parametrize("stop", [SEGMENT_TICKS - 10, SEGMENT_TICKS + 50])
def test_a_resume_keeps_to_the_ticks_of_its_checkpoints(tmp_path, stop):
    game = wayfield.Simulation(economy())
    recorder = Recorder.create(tmp_path / "early.wfr", game, game.scenario, game.seed)
    recorder.checkpoint_tick = 100
    for _ in range(stop):
        recorder.tick(game.step())
    recorder.close()
    game, recorder, *_ = resume(recorder.path)
    for _ in range(SEGMENT_TICKS + 110 - stop):
        recorder.tick(game.step())
    recorder.close()
    assert sorted(ReplayFile(recorder.path).checkpoints) == [100, 100 + SEGMENT_TICKS]


def test_another_thread_may_sync_at_any_time(tmp_path, monkeypatch):
    synced, real = [], os.fsync
    monkeypatch.setattr(os, "fsync", lambda file: synced.append(real(file)))
    game = wayfield.Simulation(economy())
    recorder = Recorder.create(tmp_path / "synced.wfr", game, game.scenario, game.seed)
    thread = threading.Thread(target=lambda: [recorder.sync() for _ in range(5)])
    thread.start()
    for _ in range(50):
        recorder.tick(game.step())
    recorder.close()
    thread.join()
    recorder.sync()
    assert len(synced) == 6
    assert verify(ReplayFile(recorder.path)).ticks == 50


def test_the_recorder_does_not_replace_a_file_unasked(match):
    game = wayfield.Simulation(economy())
    with pytest.raises(FileExistsError):
        Recorder.create(match, game, game.scenario, 0)


def test_a_new_process_carries_on_from_half_built_routes_with_cold_caches(tmp_path):
    wall = "\n".join("." * 30 + ("#" if y > 3 else ".") + "." * 29 for y in range(60))
    scenario = wayfield.load_scenario(
        {
            "terrain": wall,
            "rules": {"routing": "field", "path_work_budget": 256},
            "entity": [{"kind": "peasant", "owner": 0, "at": [100, 90 * n]} for n in (1, 2, 3, 4)],
            "order": [
                *(
                    {"tick": t, "player": 0, "type": "move", "units": [n], "to": [1800, 300 * goal]}
                    for t, n, goal in [(0, 1, 1), (0, 2, 2), (0, 3, 3), (60, 4, 1)]
                ),
                {"tick": 18, "type": "spawn", "kind": "farm", "at": [832, 1664]},
            ],
        }
    )
    sim = wayfield.Simulation(scenario)
    with wayfield.record(sim, tmp_path / "straight.wfr") as game:
        game.run(20)
        assert (sim.entities()["wait"] == wayfield.Wait.ROUTE).any()
        saved = sim.save()
        assert any(event.type == "route_wait_end" for event in game.run(200))
    script = """
import sys, wayfield
with wayfield.record(wayfield.Simulation.restore(sys.stdin.buffer.read()), sys.argv[1]) as game:
    game.run(200)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "later.wfr"], input=saved, check=True)
    straight, later = (wayfield.open_replay(tmp_path / f"{n}.wfr") for n in ("straight", "later"))
    assert list(map(shown, later.frames(21))) == list(map(shown, straight.frames(21)))
    assert verify(ReplayFile(tmp_path / "later.wfr")).ok


@pytest.mark.parametrize("name", ["two-fords", "hex-skirmish"])
def test_driving_the_game_itself_is_recorded(tmp_path, name):
    game = new_game(wayfield.load_scenario(name), 3)
    hold = {"type": "hold" if name == "two-fords" else "defend", "units": [2]}
    submit = game.submit
    submit(0, hold)
    with wayfield.record(game, tmp_path / "a.wfr") as recording:
        game.run(3)
        submit(0, hold)
        twin = game.clone()
        twin.submit(1, hold)
        twin.run(5)
        recording.step()
        game.step()
    last = game.state_hash()
    game.run(2)
    assert wayfield.verify(tmp_path / "a.wfr").hash == last
    orders = [len(frame.orders) for frame in wayfield.open_replay(tmp_path / "a.wfr")]
    assert orders == [0, 1, 0, 0, 1, 0]
