"""Scripts in replays, in the soak and on the command line."""

import csv
import json

import pytest

import wayfield
from tests.scripts.helpers import FIELD, GAME, field, written
from tests.server.helpers import saved, verdict
from wayfield_lab.soak.jobs import Job
from wayfield_lab.soak.match import run_job
from wayfield_protocol.replay_file import ReplayFile
from wayfield_protocol.user_code import read_code
from wayfield_server import recording


def play(script, path, ticks=22, track=True, said="hello"):
    sim = wayfield.Simulation(field(), 5, script=script)
    with wayfield.record(sim, path, track=track) as recorded:
        for _ in range(ticks):
            if sim.tick % 10 == 9:
                recorded.submit(1, {"type": "message", "data": said})
            recorded.step()
    return sim


@pytest.fixture(autouse=True)
def _short_segments(monkeypatch):
    monkeypatch.setattr(recording, "SEGMENT_TICKS", 10)


@pytest.mark.parametrize("track", [True, False])
def test_a_replay_stands_without_its_script(tmp_path, track):
    sim = play(written(tmp_path), tmp_path / "a.wfr", track=track)
    (tmp_path / "game.py").unlink()
    assert verdict(tmp_path / "a.wfr").hash == sim.state_hash()
    last = wayfield.open_replay(tmp_path / "a.wfr").seek(22)
    assert (last.hash, last.vars["score"]) == (sim.state_hash(), 200)


def test_a_match_resumes_exactly_wherever_its_file_is_cut(tmp_path):
    script, whole, cut = written(tmp_path), tmp_path / "whole.wfr", tmp_path / "cut.wfr"
    wanted, data = play(script, whole, 13).state_hash(), whole.read_bytes()
    ends = [place.end for place, _ in ReplayFile(whole).records()]
    for end in (ends[1], *ends[-11:], ends[-3] - 1):
        cut.write_bytes(data[:end])
        game, recorder, *_, pending, _ = recording.resume(cut, script)
        while game.tick < 13:
            if game.tick == 9 and not pending:
                recorder.order(1, message := {"type": "message", "data": "hello"})
                game.submit(1, message)
            recorder.tick(game.step())
        recorder.close()
        assert game.state_hash() == verdict(cut).hash == wanted


def test_diff_shows_what_an_edited_script_changes(cli, tmp_path):
    play(written(tmp_path), "a.wfr")
    assert cli("replay", "diff", "a.wfr", "--script", "game.py")[0] == 0
    written(tmp_path, GAME.replace("+ 100", "+ 7"))
    status, out, _ = cli("replay", "diff", "a.wfr", "--script", "game.py")
    assert status == 1 and "after tick 10, the script's order" in out
    assert "tick 11, vars['score']: 100 recorded, 7 simulated" in out
    written(tmp_path, GAME.replace("(800), 500", "(800), 600"))
    found = json.loads(cli("replay", "diff", "a.wfr", "--script", "game.py", "--json")[1])
    assert (found["mismatch"]["tick"], found["mismatch"]["entity"]) == (6, 4)


def test_a_failure_keeps_its_replay_from_which_it_happens_again(cli, tmp_path):
    order = {"tick": 6, "player": 0, "type": "message", "data": "fail"}
    scenario, script = saved(tmp_path, "field", FIELD | {"order": [order]}), written(tmp_path)
    for words in (
        ("run", scenario, "--ticks", 20, "--record", "a.wfr"),
        ("replay", "diff", "a.wfr"),
        ("demo", "--fast", "--map", scenario, "--record", "b.wfr"),
    ):
        status, _, err = cli(*words, "--script", script)
        assert status == 1 and 'raise KeyError("a secret")' in err
        assert err.endswith("failed at tick 7: game.py, line 8: KeyError: 'a secret'\n")
    assert [verdict(name).ticks for name in ("a.wfr", "b.wfr")] == [6, 6]


def test_run_gives_what_a_simulation_does(cli, tmp_path):
    sim = wayfield.Simulation(field(), 4, script=written(tmp_path))
    sim.run(12)
    words = saved(tmp_path, "field", FIELD), "--ticks", 12, "--seed", 4, "--script", "game.py"
    ending = json.loads(cli("run", *words, "--json")[1])
    assert (ending["hash"], ending["vars"]) == (sim.state_hash(), sim.vars)


@pytest.mark.parametrize("words", [("run", "--ticks", 1), ("soak", "--map"), ("demo", "--map")])
def test_a_hex_battle_takes_no_script(cli, tmp_path, words):
    status, _, err = cli(*words, "hex-skirmish", "--script", written(tmp_path))
    assert (status, err) == (2, "wayfield: a script can run only a real-time match\n")


def test_chat_stays_text_in_an_export(cli):
    with wayfield.record(wayfield.Simulation(field()), "a.wfr") as recorded:
        recorded.submit(0, {"type": "chat", "text": "=1+1\n\x1b[2J"})
        recorded.submit(0, {"type": "message", "data": ["\u202e"]})
        recorded.step()
    out = cli("replay", "export", "a.wfr", "--table", "events", "--format", "csv")[1]
    chat, message = csv.DictReader(out.splitlines())
    assert (chat["text"], message["data"]) == (r"'=1+1\n\x1b[2J", r'["\u202e"]')


def soak(folder, text, **terms):
    code = read_code(written(folder, text))
    return run_job(Job(1, 80, field(), shrink_seconds=0, script=code, **terms)).findings


@pytest.mark.parametrize("network", [False, True])
def test_the_soak_passes_a_sound_script(tmp_path, network):
    assert soak(tmp_path, GAME, network=network) == ()


@pytest.mark.parametrize(
    "text",
    [
        "seen = []\ndef on_tick(m):\n seen.append(1)\n if len(seen) == 60: m.tell(0, 'now')",
        "def on_start(m):\n global n\n n = 1\ndef on_tick(m): m.vars['n'] = n",
        "import os\ndef on_tick(m): m.vars['n'] = os.urandom(8).hex()",
    ],
)
def test_the_soak_catches_state_outside_vars(tmp_path, text):
    (finding,) = soak(tmp_path, text)
    assert finding.kind == "desync" and "outside `match.vars`" in finding.detail
