import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import wayfield
from wayfield_lab.routes.hex import parse_hex, route_on_board
from wayfield_lab.rulesets import tools_for
from wayfield_maps.hex_picture import IN_RANGE
from wayfield_protocol.hex_board import centre
from wayfield_protocol.replay_file import ReplayFile

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "hex.md").read_text()


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.S)


@pytest.fixture(scope="module")
def two_imps(tmp_path_factory):
    path = tmp_path_factory.mktemp("hex") / "imps.toml"
    path.write_text(examples("toml")[0])
    return wayfield.load_scenario(path)


@pytest.fixture(scope="module", params=[True, False], ids=["track", "no track"])
def recorded(request, two_imps, tmp_path_factory):
    path = tmp_path_factory.mktemp("hex") / "imps.wfr"
    with wayfield.record(wayfield.HexBattle(two_imps), path, track=request.param) as recording:
        recording.run(8)
    return ReplayFile(path)


@pytest.mark.parametrize("code", examples("python"))
def test_the_manuals_python_runs(code):
    exec(code, {})


def test_why_tells_the_whole_move_and_the_rule_of_each_step(recorded, two_imps):
    story = tools_for(two_imps).explain(recorded, 1, 2)
    assert (story.hex, story.count, story.state) == (106, 20, "it is moving")
    assert [step.rule for step in story.move.steps[1:4]] == ["straightest", "priority", "shortest"]
    assert "move from hex 88, to strike stack 2: 3-2-1-2-2-2" in story.lines()


def test_why_says_what_a_stack_stands_still_for(recorded, two_imps):
    waiting, dead = (tools_for(two_imps).explain(recorded, 2, tick) for tick in (3, 8))
    assert (waiting.state, waiting.move) == (
        "stack 1 has the turn, and stack 2 is number 2 in line",
        None,
    )
    assert (dead.hex, dead.state) == (None, "it is dead")
    assert "lost 5 hit points to stack 1's blow" in "".join(dead.lines())
    for unit, tick in ((3, 1), (1, 9)):
        with pytest.raises(wayfield.InputError):
            tools_for(two_imps).explain(recorded, unit, tick)


def test_a_board_route_is_the_stacks_own_or_a_plain_walkers(two_imps):
    own = route_on_board(two_imps, 88, 110)
    assert (own.directions, own.strikes, own.speed) == ("3-2-1-2-2-2", 2, 6)
    picture = own.picture(two_imps)
    tinted = [picture.image.getpixel(picture.pixel(centre(to))) == IN_RANGE for to in (20, 100)]
    assert tinted == [True, False]
    assert route_on_board(two_imps, 185, 100).directions == "6-1-6-1-6"
    assert not route_on_board(two_imps, 185, 89).found


def test_a_hex_is_given_by_number_or_by_point():
    assert parse_hex(" 88", "--to") == parse_hex("224, 320", "--to") == 88
    for text in ("0", "187", "-1", "east", "1,2,3", "nan,4", "5000,5"):
        with pytest.raises(wayfield.InputError, match="--to"):
            parse_hex(text, "--to")


def run(folder, *words):
    command = [sys.executable, "-m", "wayfield", *map(str, words)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)


def test_the_manuals_commands_run(tmp_path):
    demo, why, info, route = (
        run(tmp_path, *line.split()[2:]) for line in examples("console")[0].splitlines()
    )
    assert [each.returncode for each in (demo, why, info, route)] == [0] * 4
    assert "won by player" in demo.stdout and "Verified" in demo.stdout
    assert "stack 5 (imp, player 0" in why.stdout
    assert "3 lancer on hex 87" in info.stdout
    assert "1-1-2-2-1-2-2-2-2" in route.stdout and (tmp_path / "route.png").exists()


def test_map_route_exits_with_1_for_no_route_and_2_for_no_hex(tmp_path):
    command = "map", "route", "hex-skirmish", "--json", "--from", 171, "--to"
    shut, wrong = run(tmp_path, *command, 90), run(tmp_path, *command, 17)
    assert (shut.returncode, json.loads(shut.stdout)["found"]) == (1, False)
    assert (wrong.returncode, wrong.stdout) == (2, "")
    assert "hex 17 is not on the battlefield" in wrong.stderr


def test_a_stored_battle_still_verifies_and_explains_its_quicksand(tmp_path):
    stored = ROOT / "replays" / "hex-battle.wfr"
    assert run(tmp_path, "replay", "verify", stored).returncode == 0
    assert "cut short by quicksand" in run(tmp_path, "replay", "why", stored, "--unit", 2).stdout
