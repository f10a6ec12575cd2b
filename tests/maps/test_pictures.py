"""The picture API, `map render` and `map info`."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from wayfield import InputError, load_scenario
from wayfield_maps import picture as paint
from wayfield_maps.picture import Picture
from wayfield_protocol.entities import HIDDEN, ROW

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "maps.md").read_text() + (DOCS / "scenarios.md").read_text()


def wayfield(*arguments, folder):
    """The time allowed covers a cold compile."""
    command = [sys.executable, "-m", "wayfield", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)


def colour_at(picture, *at):
    return picture.image.getpixel(tuple(map(int, picture.pixel(at))))


def test_north_is_up_and_a_crop_keeps_its_place():
    ground = load_scenario({"terrain": ".,~\n#X.", "origin": [-32, 64]}).ground
    whole, crop = Picture(ground, 10), Picture(ground, 10, area=(40, 999, 1, 100))
    assert (whole.image.size, crop.image.size) == ((30, 20), (20, 10))
    assert (whole.pixel((-32, 64)), whole.pixel((64, 128))) == ((0, 20), (30, 0))
    assert colour_at(whole, -16, 80) == paint.ROCK
    assert colour_at(whole, 48, 112) == colour_at(crop, 48, 112) == paint.DEEPS


def test_a_footprint_turns_anticlockwise_with_its_entity():
    bar = {"kind": "farm", "owner": 0, "at": [128, 128], "footprint": ["##..", "...."]}
    scenario = load_scenario({"size": [8, 8], "entity": [bar | {"facing": 0}]})
    picture = Picture(scenario.ground, 8)
    blank = picture.copy()
    picture.scenario(scenario)
    changed = (np.array(picture.image) != np.array(blank.image)).any(axis=2)
    assert np.argwhere(changed[::-8, ::8]).tolist() == [[2, 3], [3, 3]]


def test_rows_are_drawn_unless_inside_a_mine():
    scenario = load_scenario({"size": [8, 8]})
    rows = np.zeros(2, ROW)
    rows["id"], rows["owner"], rows["flags"] = (1, 2), 1, (0, HIDDEN)
    rows["x"], rows["y"] = (64 * 256, 192 * 256), 64 * 256
    picture = Picture(scenario.ground, 32)
    picture.rows(rows, scenario)
    assert colour_at(picture, 58, 64) == paint.player_colour(1)
    assert colour_at(picture, 186, 64) == paint.GROUND


@pytest.mark.parametrize(
    "options", [{"scale": 0}, {"scale": 5}, {"area": (-9, -9, 0, 0)}, {"area": (float("nan"),) * 4}]
)
def test_an_impossible_picture_is_refused(options):
    with pytest.raises(InputError):
        Picture(load_scenario({"size": [2048, 4]}).ground, **options)


def test_the_manuals_commands(tmp_path):
    for command in re.findall(r"^\$ wayfield (.*)", MANUAL, re.MULTILINE):
        assert wayfield(*command.split(), folder=tmp_path).returncode == 0
    with Image.open(tmp_path / "two-fords.png") as whole:
        assert whole.size == (288 * 4, 208 * 4)
        assert whole.getpixel((144 * 4, 104 * 4)) == paint.PLANKS
    assert (tmp_path / "island.png").exists()


def test_info_reports_unknown_ids(data, tmp_path):
    path = data / "wc3" / "example133.w3x"
    facts = json.loads(wayfield("map", "info", path, "--json", folder=tmp_path).stdout)
    assert (facts["width"], facts["trees"], facts["starts"]) == (256, 15, [[-640, -1920]])
    assert facts["unknown_ids"]["doodads"] == {"LOh1": 2}
    assert facts["scenery"] == {"LOh1": 2}
    text = wayfield("map", "info", path, folder=tmp_path).stdout
    assert "scenery   2 objects" in text and "warning   units" in text and "2 hfoo" in text
    assert "unknown" not in text


def test_a_hex_battle_has_info_and_a_picture(tmp_path):
    assert "on hex" in wayfield("map", "info", "hex-skirmish", folder=tmp_path).stdout
    wayfield("map", "render", "hex-skirmish", folder=tmp_path)
    with Image.open(tmp_path / "hex-skirmish.png") as image:
        assert paint.player_colour(1) in {colour for _, colour in image.getcolors(1 << 16)}


def test_a_name_cannot_drive_the_terminal(tmp_path):
    (tmp_path / "a.json").write_text('{"size": [4, 4], "name": "\\u001b[2J[bold]"}')
    assert "\\x1b[2J[bold]" in wayfield("map", "info", "a.json", folder=tmp_path).stdout


def test_a_name_prints_in_any_locale(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    (tmp_path / "a.json").write_text('{"size": [4, 4], "name": "caf\\u00e9"}')
    assert "caf\\xe9" in wayfield("map", "info", "a.json", folder=tmp_path).stdout
    facts = json.loads(wayfield("map", "info", "a.json", "--json", folder=tmp_path).stdout)
    assert facts["name"] == "café"


def test_bad_input_is_one_line_and_loses_nothing(tmp_path):
    (tmp_path / "bad.w3x").write_text("not an archive")
    (tmp_path / "bad.png").write_text("kept")
    for arguments in (["bad.w3x"], ["two-fords", "-o", "bad.w3x"], ["two-fords", "--area", "1"]):
        result = wayfield("map", "render", *arguments, folder=tmp_path)
        assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert (tmp_path / "bad.png").read_text() == "kept"
    assert (tmp_path / "bad.w3x").read_text() == "not an archive"
