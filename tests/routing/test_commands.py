"""`wayfield map route`, the manual's examples, and saved states that have been tampered with."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from tests.sim.stage import terrain
from wayfield_maps.picture import ROUTE

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "routing.md").read_text()


def wayfield(line, folder):
    command = [sys.executable, "-m", "wayfield", *line.split()]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)


@pytest.fixture
def lake(tmp_path):
    ground = terrain(20, 12, ("~", 9, 0, 12, 12), ("#", 4, 0, 5, 8))
    (tmp_path / "lake.toml").write_text(f'origin = [-320, 0]\nterrain = """\n{ground}\n"""')
    return tmp_path


def test_the_manuals_python():
    (example,) = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    exec(example)


def test_the_manuals_commands(tmp_path):
    runs = [wayfield(line, tmp_path) for line in re.findall(r"^\$ wayfield (.*)", MANUAL, re.M)]
    assert [run.returncode for run in runs] == [0, 0, 0]
    assert "router: search" in runs[0].stdout and "router: field" in runs[1].stdout
    route = json.loads(runs[2].stdout)
    assert (route["router"], route["found"]) == ("sectors", True)
    assert all(f"`{key}`" in MANUAL for key in route.keys() - {"ruleset"})
    for name in ("field.png", "sectors.png"):
        with Image.open(tmp_path / name) as picture:
            assert ROUTE in {colour for _, colour in picture.getcolors(1 << 24)}


def test_a_goal_that_is_cut_off_is_a_finding_for_walkers_only(lake):
    line = "map route lake.toml --from -280,50 --to 250,50"
    walker = wayfield(f"{line} -o way.png", lake)
    assert walker.returncode == 1 and "the closest it can get is -48,50" in walker.stdout
    flyer = json.loads(wayfield(f"{line} --kind gryphon --json", lake).stdout)
    assert (flyer["waypoints"], flyer["length"]) == ([[-280, 50], [250, 50]], 530)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--from 0,0 --to 320,9", "--to 320,9 is off the map, which runs from -320,0 to 320,384"),
        ("--from nan,0 --to 9,9", "--from nan,0 is off the map"),
        ("--from 7 --to 9,9", "--from takes a world point"),
        ("--from 0,0 --to 9,9 --kind farm", "--kind takes one of peasant"),
        ("--from 0,0 --to 9,9 -o lake.toml", "must end in .png"),
    ],
)
def test_bad_input_gets_one_line(lake, options, message):
    run = wayfield(f"map route lake.toml {options}", lake)
    assert run.returncode == 2 and message in run.stderr and run.stderr.count("\n") == 1


@pytest.mark.own_compile
def test_a_tampered_state_stays_in_bounds_and_ends():
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "tests/routing/tampering.py"],
        cwd=ROOT,
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0"},  # the quickest to compile
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert run.returncode == 0, run.stdout
