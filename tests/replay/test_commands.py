"""`run`, `info`, `verify` and `diff`, as a user meets them."""

import json

import msgspec
import pytest

import wayfield
from tests.replay.helpers import (
    ECONOMY,
    ECONOMY_ORDERS,
    economy,
    record_economy,
    records,
    sealed,
    with_header,
)

SCRIPTED = ECONOMY | {"order": [{"tick": 0, "player": 0, **ECONOMY_ORDERS[0]}]}


def test_run_records_what_verify_and_info_report(cli, tmp_path):
    (tmp_path / "economy.json").write_text(json.dumps(SCRIPTED))
    ran = cli(
        "run", "economy.json", "--ticks", 200, "--seed", 4, "--record", "a.wfr", "--json"
    ).json
    sim = wayfield.Simulation(wayfield.load_scenario(SCRIPTED), seed=4)
    sim.run(200)
    assert (ran["ticks"], ran["hash"]) == (200, sim.state_hash())
    assert ran["players"][0]["gold_mined"] == sim.resources(0).gold_mined > 0
    assert ran["players"][0]["lumber_cut"] == 0
    verified = cli("replay", "verify", "a.wfr", "--json")
    assert verified.status == 0
    assert verified.json.items() >= {"ok": True, "ticks": 200, "truncated": False}.items()
    info = cli("replay", "info", "a.wfr", "--json").json
    assert verified.json["hash"] == info["hash"] == ran["hash"]
    assert (info["seed"], info["players"]) == (4, ran["players"])
    assert cli("run", "economy.json", "--ticks", 200, "--seed", 4, "--json").json == ran


def test_bad_input_to_run_leaves_the_old_recording(cli, tmp_path):
    (tmp_path / "bad.toml").write_text("size = [8, 8]\ncolour = 1\n")
    (tmp_path / "old.wfr").write_text("precious")
    assert cli("run", "bad.toml", "--ticks", 5, "--record", "old.wfr").status == 2
    assert cli("run", "hex-skirmish", "--ticks", 5, "--record", "bad.toml").status == 2
    assert (tmp_path / "old.wfr").read_text() == "precious"
    assert "colour" in (tmp_path / "bad.toml").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("dance", "dance"),
        ("run", "SCENARIO"),
        ("run two-fords --ticks -1", "--ticks"),
        ("run two-fords --tick 1", "--tick"),
        ("run two-fords --ticks 1 --record no/a.wfr", "no/a.wfr: there is no folder no"),
        ("run two-fords --ticks 1 --record folder.wfr", "folder.wfr: this is a folder"),
        ("demo --record folder.wfr", "folder.wfr: this is a folder"),
        ("map render two-fords -o no/a.png", "no/a.png: there is no folder no"),
        ("replay export a.wfr -o no/a.csv", "no/a.csv: there is no folder no"),
        ("replay info a.wfr", "wayfield: a.wfr: No such file or directory"),
    ],
)
def test_a_bad_command_line_gets_one_line(cli, tmp_path, line, message):
    (tmp_path / "folder.wfr").mkdir()
    result = cli(*line.split())
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err


def test_exporting_an_unknown_unit_leaves_the_old_table(cli, match, tmp_path):
    (tmp_path / "table.csv").write_text("old")
    result = cli("replay", "export", match, "--unit", 9999, "-o", "table.csv")
    assert (result.status, (tmp_path / "table.csv").read_text()) == (2, "old")
    assert "no entity 9999" in result.err


def test_a_group_of_commands_alone_prints_its_help(cli):
    result = cli("replay")
    assert (result.status, result.err) == (2, "")
    assert "doctor" in result.out


def test_each_way_of_being_wrong_has_its_own_message(cli, match, foreign, tmp_path):
    data = match.read_bytes()
    (tmp_path / "cut.wfr").write_bytes(data[:-2000])
    (tmp_path / "flipped.wfr").write_bytes(data[:9000] + bytes([data[9000] ^ 1]) + data[9001:])
    (tmp_path / "text.wfr").write_text("size = [8, 8]")
    with_header(match, tmp_path / "future.wfr", lambda header: header.update(format=2, seed="?"))
    cut = cli("replay", "verify", "cut.wfr")
    assert (cut.status, "cut short" in cut.out) == (0, True)
    for name, message in {
        "flipped.wfr": "corrupt at byte",
        "text.wfr": "not a Wayfield replay",
        "future.wfr": "replay format 2",
        "absent.wfr": "No such file",
        foreign: "recorded under rules version",
    }.items():
        result = cli("replay", "verify", name)
        assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
        assert message in result.err
    several = cli("replay", "verify", "flipped.wfr", match, "--json")
    assert several.status == 2
    assert [each["ok"] for each in several.json["replays"]] == [False, True]


def another_goal(source, target):
    """The replay, with the order of tick 20 no longer the one that was played."""
    found = records(source.read_bytes())
    [order for order in found if order[0] == "O"][2][1] = msgspec.msgpack.encode(
        [0, ECONOMY_ORDERS[20] | {"to": [1400, 900]}, 0]
    )
    target.write_bytes(sealed(found))
    return target


def test_a_desync_names_the_tick_entity_and_field(cli, match, tmp_path):
    result = cli("replay", "verify", another_goal(match, tmp_path / "bad.wfr"), "--json")
    mismatch = result.json["mismatch"]
    assert (result.status, result.json["ok"], result.json["ticks"]) == (1, False, 21)
    assert (mismatch["tick"], mismatch["entity"]) == (21, 8)
    assert f"entity 8, {mismatch['field']}" in cli("replay", "verify", "bad.wfr").out


def test_without_a_track_the_next_checkpoint_names_the_entity(cli, tmp_path):
    record_economy(lean := tmp_path / "lean.wfr", 610, track=False)
    result = cli("replay", "verify", another_goal(lean, lean), "--json").json
    assert (result["ticks"], result["mismatch"]["tick"], result["mismatch"]["entity"]) == (
        21,
        600,
        8,
    )


def test_a_recording_of_a_restored_game_stands_alone(cli, match, tmp_path):
    sim = record_economy(tmp_path / "first.wfr", 95)
    record_economy(tmp_path / "second.wfr", 700, sim=wayfield.Simulation.restore(sim.save()))
    (tmp_path / "first.wfr").unlink()
    assert wayfield.open_replay(tmp_path / "second.wfr").first_tick == 95
    assert cli("replay", "verify", "second.wfr", "--json").json["ok"]
    assert cli("replay", "diff", match, "second.wfr", "--json").json["same"]
    assert cli("replay", "diff", "second.wfr").status == 0
    assert cli("replay", "doctor", "second.wfr").status == 0
    assert "settings are fixed" in cli("replay", "diff", "second.wfr", "--set", "seed=1").err


def test_diff_of_two_replays(cli, match, tmp_path):
    orders = ECONOMY_ORDERS | {50: {"type": "stop", "units": [7]}}
    record_economy(tmp_path / "other.wfr", 100, orders=orders)
    result = cli("replay", "diff", match, "other.wfr", "--json")
    assert (result.status, result.json["settings"]) == (1, [])
    assert (result.json["mismatch"]["tick"], result.json["mismatch"]["entity"]) == (51, 7)


def test_diff_names_state_that_no_frame_shows(cli, match, tmp_path):
    queued = {"type": "move", "units": [8], "to": [64, 64], "queue": True}
    record_economy(tmp_path / "other.wfr", 100, orders=ECONOMY_ORDERS | {25: queued})
    mismatch = cli("replay", "diff", match, "other.wfr", "--json").json["mismatch"]
    assert (mismatch["tick"], mismatch["entity"]) == (26, 8)
    assert mismatch["field"] != "hash"


def test_diff_names_a_changed_rule_or_cell_and_then_its_first_effect(cli, match, tmp_path):
    result = cli("replay", "diff", match, "--set", "worker_collision=true")
    assert result.status == 1
    assert result.out.startswith("setting differs: rules.worker_collision: false, then true\n")
    assert "first difference at tick 1, entity 5" in result.out
    rows = ["." * 48] * 32
    rows[-13] = "." * 24 + "#" + "." * 23
    walled = {key: value for key, value in ECONOMY.items() if key != "size"}
    (tmp_path / "walled.json").write_text(json.dumps(walled | {"terrain": "\n".join(rows)}))
    result = cli("replay", "diff", match, "--scenario", "walled.json", "--json").json
    assert result["settings"] == ["terrain: 1 cell changed, the first at cell (24, 12)"]
    assert result["mismatch"]["entity"] in (5, 6)


@pytest.mark.parametrize("change", ["speed=3", "routing=teleport", "seed=x", "victory"])
def test_diff_refuses_a_setting_that_it_does_not_know(cli, match, change):
    result = cli("replay", "diff", match, "--set", change)
    assert (result.status, result.err.count("\n")) == (2, 1)


def test_all_but_verify_works_under_another_rules_version(cli, foreign, match):
    assert wayfield.open_replay(foreign).scenario == economy()
    for words in (["info"], ["doctor"], ["why", "--unit", 5], ["render"], ["export", "--to", 5]):
        assert cli("replay", *words, foreign).status == 0
    for others in ([], [match]):
        result = cli("replay", "diff", foreign, *others)
        assert result.status == 0
        assert result.out.startswith("setting differs: rules version")


def test_a_strangers_text_stays_text(cli, match, tmp_path):
    name = "\x1b[2J[red]two\nlines"
    with_header(match, tmp_path / "odd.wfr", lambda header: header["scenario"].update(name=name))
    assert cli("replay", "info", "odd.wfr").out.startswith("\\x1b[2J[red]two\\nlines (rts)")


def test_a_hex_battle_goes_through_every_command(cli):
    assert cli("run", "hex-skirmish", "--ticks", 650, "--record", "hex.wfr").status == 0
    for words in (["verify"], ["info"], ["diff"], ["doctor"], ["why", "--unit", 1], ["render"]):
        assert cli("replay", *words, "hex.wfr").status == 0
    assert "real-time" in cli("replay", "shrink", "hex.wfr").err
