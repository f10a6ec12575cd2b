"""`wayfield replay upgrade`, and the steps that lead to it.

Release 1's own code upgrades the hex replay, which needs no kernel. Its real-time rules take a
minute to compile, so `rts-upgraded.wfr` is what the command wrote with them.
"""

import re
import shlex
import shutil
import sys
import tarfile

import msgspec
import pytest

import wayfield
from tests.release1.facts import record_facts, track_facts
from tests.release1.helpers import FACTS, FILES
from tests.replay.helpers import TREE, economy, record_economy, records, sealed, with_header
from wayfield_protocol.release import VERSION
from wayfield_protocol.replay_file import ReplayFile
from wayfield_server.recording import resume

HEX_LEAN, RTS_LEAN = FILES / "hex-lean.wfr", FILES / "rts-lean.wfr"


def shell_script(path, line):
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)
    return path


def python_with(path, folders):
    search, python = shlex.quote(":".join(map(str, folders))), shlex.quote(sys.executable)
    return shell_script(path, f'PYTHONPATH={search} exec {python} "$@"')


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """An interpreter that has release 1."""
    folder = tmp_path_factory.mktemp("release1")
    with tarfile.open(FILES / "engine.tar.xz") as engine:
        engine.extractall(folder, filter="data")
    shutil.unpack_archive(FILES / "client.zip", folder)
    return python_with(folder / "python", [folder])


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    return python_with(tmp_path_factory.mktemp("today") / "python", filter(None, sys.path))


def upgrade(cli, file, python, *more):
    return cli("replay", "upgrade", file, "--python", python, "-o", "new.wfr", *more)


def check_upgraded(path, ruleset):
    assert ReplayFile(path).header.track
    assert ReplayFile(path).header.release == "0.1.0"
    assert record_facts(path) == FACTS[f"{ruleset}-lean.wfr"]["records"]
    assert track_facts(path) == FACTS[f"{ruleset}-tracked.wfr"]["track"]


def test_release_1_gives_a_lean_replay_the_track_that_it_would_have_recorded(
    cli, old, tmp_path, monkeypatch
):
    monkeypatch.setattr(wayfield.HexBattle, "RULES_VERSION", 999)
    (tmp_path / "wayfield.py").write_text("raise SystemExit('the working folder was searched')")
    result = upgrade(cli, HEX_LEAN, old, "--json")
    assert result.status == 0
    assert result.json == {
        "file": "new.wfr",
        "ok": True,
        "ticks": 200,
        "hash": wayfield.open_replay(FILES / "hex-tracked.wfr").seek(200).hash,
        "truncated": False,
        "mismatch": None,
    }
    check_upgraded(tmp_path / "new.wfr", "hex")


def test_the_upgraded_real_time_replay_is_the_tracked_one(cli):
    upgraded = FILES / "rts-upgraded.wfr"
    check_upgraded(upgraded, "rts")
    assert cli("replay", "diff", upgraded, FILES / "rts-tracked.wfr").status == 0
    for words in (["doctor"], ["why", "--unit", 6], ["render"], ["export", "--to", 5]):
        assert cli("replay", *words, upgraded).status == 0


def test_an_upgrade_is_record_for_record_what_a_tracked_recording_is(cli, today, tmp_path):
    """From a restored game, through a checkpoint and a resume, with a record of a later kind."""
    for name, track in (("lean.wfr", False), ("tracked.wfr", True)):
        sim = wayfield.Simulation(economy(), seed=7)
        sim.submit(0, {"type": "harvest", "units": [5, 6], "target": TREE})
        sim.run(560)
        record_economy(path := tmp_path / name, 620, track=track, sim=sim)
        game, recorder, *_ = resume(path)
        recorder.note("pause")
        recorder.tick(game.step())
        recorder.close("ended")
        found = records(path.read_bytes())
        path.write_bytes(sealed([*found[:5], ["Z", b"later"], *found[5:]]))
        with_header(path, path, lambda header: header.update(weather="rain"))
    assert upgrade(cli, "lean.wfr", today).out.startswith("wrote new.wfr: ok to tick 621")
    assert (tmp_path / "new.wfr").read_bytes() == (tmp_path / "tracked.wfr").read_bytes()


def test_a_cut_replay_is_upgraded_as_far_as_it_goes(cli, old, tmp_path):
    (tmp_path / "cut.wfr").write_bytes(HEX_LEAN.read_bytes()[:-1000])
    result = upgrade(cli, "cut.wfr", old, "--json")
    assert (result.status, result.json["truncated"]) == (0, True)
    assert record_facts(tmp_path / "new.wfr") == record_facts(tmp_path / "cut.wfr")


def test_an_upgrade_does_not_replace_a_replay_that_is_being_recorded(cli, old, tmp_path):
    sim = wayfield.Simulation(wayfield.load_scenario({"size": [8, 8]}))
    with wayfield.record(sim, tmp_path / "new.wfr") as recording:
        result = upgrade(cli, HEX_LEAN, old)
        recording.run(3)
    assert result.status == 2 and "another recorder is writing it" in result.err
    assert wayfield.verify(tmp_path / "new.wfr").ticks == 3


def test_a_wrong_hash_writes_nothing(cli, old, tmp_path):
    found = records(HEX_LEAN.read_bytes())
    [each for each in found if each[0] == "T"][99][1] = msgspec.msgpack.encode([100, bytes(8)])
    (tmp_path / "wrong.wfr").write_bytes(sealed(found))
    (tmp_path / "new.wfr").write_text("mine")
    result = upgrade(cli, "wrong.wfr", old, "--json")
    assert (result.status, result.json["file"], result.json["mismatch"]["tick"]) == (1, None, 100)
    assert (tmp_path / "new.wfr").read_text() == "mine"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["new.wfr", "wrong.wfr"]


def test_bad_input_is_refused_in_one_line_and_loses_nothing(cli, old, today, tmp_path):
    new = shutil.copy(HEX_LEAN, tmp_path / "new.wfr")
    bare = shell_script(tmp_path / "bare", f'exec {shlex.quote(sys.executable)} -S "$@"')
    other = with_header(HEX_LEAN, tmp_path / "other.wfr", lambda h: h.update(rules_version=7))
    for file, python, message in (
        (FILES / "hex-tracked.wfr", old, "has a track already"),
        (new, old, "the replay itself"),
        (HEX_LEAN, tmp_path / "absent", "No such file"),
        (HEX_LEAN, bare, "has Wayfield 0.1.0: No module named 'wayfield'"),
        (HEX_LEAN, shell_script(tmp_path / "silent", "true"), "did not give every tick"),
        (HEX_LEAN, shell_script(tmp_path / "talker", "echo hello"), "did not give every tick"),
        (other, today, "recorded under rules version 7"),
        (other, old, "version 1; it has no track to show"),  # in release 1's words
    ):
        result = upgrade(cli, file, python)
        assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
        assert message in result.err
    assert new.read_bytes() == HEX_LEAN.read_bytes()
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize(
    "words",
    [
        ["info"],
        ["verify"],
        ["doctor"],
        ["why", "--unit", 6],
        ["diff"],
        ["diff", FILES / "rts-tracked.wfr"],
        ["diff", "--set", "seed=1"],
        ["shrink"],
        ["render"],
        ["export"],
        ["view", "--no-open"],
    ],
    ids=lambda words: words[0],
)
def test_every_command_gives_the_steps(cli, words):
    result = cli("replay", *words, RTS_LEAN)
    assert result.status == (0 if words == ["info"] else 2)
    said = result.out + result.err
    assert "checkout 0b49392" in said
    assert f"wayfield replay upgrade {shlex.quote(str(RTS_LEAN))} --python " in said


def test_open_replay_gives_the_steps_when_asked_for_a_frame():
    replay = wayfield.open_replay(RTS_LEAN)
    assert (replay.rules_version, replay.last_tick) == (1, 640)
    with pytest.raises(wayfield.InputError, match=r"0b49392.*wayfield replay upgrade"):
        replay.seek(1)


def test_the_last_step_works_as_printed(cli, old, tmp_path, monkeypatch):
    monkeypatch.setattr(wayfield.HexBattle, "RULES_VERSION", 999)
    shutil.copy(HEX_LEAN, tmp_path / "Ann's $match.wfr")
    (tools := tmp_path / "wayfield-0.1.0" / ".venv" / "bin").mkdir(parents=True)
    shutil.copy(old, tools)
    advice = cli("replay", "info", "Ann's $match.wfr", "--json").json["upgrade"]
    assert cli(*shlex.split(advice.split(" && ")[-1])[1:]).status == 0
    assert cli("replay", "doctor", "Ann's $match-tracked.wfr").status == 0
    assert cli("replay", "info", "Ann's $match-tracked.wfr", "--json").json["upgrade"] is None


def test_a_replay_names_its_release(cli, tmp_path):
    record_economy(path := tmp_path / "today.wfr", 1)
    assert VERSION != "0.1.0"
    assert cli("replay", "info", path, "--json").json["release"] == VERSION
    assert re.search(r"release +0\.1\.0", cli("replay", "info", HEX_LEAN).out)
    with_header(path, path, lambda header: header.update(release="0.1 && date"))
    assert "corrupt" in cli("replay", "info", path).err
