"""Replays, scenario files, exports and the files that deploy a server."""

import csv
import io
import json
import re
from pathlib import Path

import pytest
import yaml

import wayfield
from tests.server.helpers import DEFEND, DUEL, field, saved, verdict
from wayfield_lab.replays.export import export
from wayfield_protocol.replay_file import Frame
from wayfield_protocol.replay_format import RecordedOrder
from wayfield_protocol.snapshots import no_rows
from wayfield_server.recording import resume

ROOT = Path(__file__).parents[2]


def battle():
    return wayfield.HexBattle(wayfield.load_scenario(DUEL))


def test_a_replay_has_one_writer(compiled, tmp_path):
    path, alias = tmp_path / "one.wfr", tmp_path / "alias.wfr"
    alias.symlink_to(path)
    with wayfield.record(battle(), path) as first:
        first.submit(1, DEFEND)
        first.run(5)
        for second in (resume, lambda name: wayfield.record(battle(), name)):
            for name in (path, alias):
                with pytest.raises(OSError, match="another recorder is writing"):
                    second(name)
        first.run(5)
    assert (verdict(path).ok, verdict(path).ticks) == (True, 10)
    with wayfield.record(battle(), path) as later:
        later.run(2)
    assert (verdict(path).ok, verdict(path).ticks) == (True, 2)


def test_a_scenario_whose_json_has_only_floats_is_the_same_scenario(tmp_path):
    order = {"tick": 3, "player": 0, "type": "move", "units": [1], "to": [64, 96.5]}
    more = {"rules": {"path_work_budget": 512}, "kinds": {"peasant": {"hp": 64}}}
    plain = field(("peasant", 0, 200, 200), player=[{"gold": 64}], order=[order], **more)
    for scenario in (plain, DUEL):
        floats = json.loads(json.dumps(scenario), parse_int=float)
        whole = wayfield.load_scenario(saved(tmp_path, "map", scenario))
        assert wayfield.load_scenario(saved(tmp_path, "map", floats)) == whole
    for gold in (64.5, "64", True, float("inf"), 1e300):
        with pytest.raises(wayfield.InputError, match="gold"):
            wayfield.load_scenario(field(size=(64.0, 64.0), player=[{"gold": gold}]))


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_an_exported_order_spells_out_its_control_characters(form):
    order = {"type": "train", "units": [1], "kind": "é\u202e\x7f\u2028\U000e0001"}
    frame = Frame(1, no_rows(), (), (), {}, [RecordedOrder(0, order)])
    export([frame], "orders", form, out := io.StringIO())
    *_, line = out.getvalue().rstrip("\n").split("\n")
    assert line.isprintable() and "é" in line
    cell = json.loads(next(csv.reader([line]))[-1]) if form == "csv" else json.loads(line)["order"]
    assert cell == order


def test_documented_commands_listen_on_no_other_interface():
    pages = "\n".join(path.read_text() for path in (ROOT / "README.md", *ROOT.glob("docs/*.md")))
    ports = re.findall(r" -p (\S+)", "\n".join(re.findall(r"docker run .*", pages)))
    assert ports and all(each.startswith("127.0.0.1:") for each in ports)
    commands = re.findall(r"^ +dask (?:scheduler|worker) .*", pages, re.MULTILINE)
    assert commands
    assert all("--host " in each and "--dashboard-address 127.0.0.1:" in each for each in commands)


def test_compose_restarts_the_server_and_lets_the_cluster_end():
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
    assert services["server"]["restart"] == "unless-stopped"
    assert "--idle-timeout" in services["scheduler"]["entrypoint"]
    assert "--death-timeout" in services["worker"]["entrypoint"]
    assert not any("restart" in services[name] for name in ("scheduler", "worker"))
