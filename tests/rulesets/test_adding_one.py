"""The manual's example of a new ruleset, applied to a copy of the source and then used."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FOLDERS = ("lab", "server", "clients", "maps", "sim", "protocol")
PAGE = (ROOT / "docs" / "architecture.md").read_text("utf-8")
SECTION = PAGE.split("## Adding a ruleset")[1].split("\n## ")[0]
BLOCKS = re.findall(r"```(\w+)\n(.*?)```", SECTION, re.DOTALL)

OWN_CHECKS = """
from wayfield_lab.doctor.diagnosis import Finding
from wayfield_lab.rulesets import Tools

class Checks:
    def see(self, frame):
        return [Finding("jump", 2, 1, "planted")] if frame.tick == 2 else []

class RaceTools(Tools):
    def checks(self):
        return Checks()

RULESET = RaceTools
"""


@pytest.fixture
def wayfield(tmp_path):
    for package in (ROOT / "wayfield", *ROOT.glob("*/wayfield_*")):
        shutil.copytree(package, tmp_path / package.relative_to(ROOT))
    for language, block in BLOCKS:
        if language == "sh":
            continue
        heading, text = block.split("\n", 1)
        path = tmp_path / heading.removeprefix("# ")
        path.write_text(patched(path, text) if language == "diff" else text, "utf-8")
    paths = os.pathsep.join(str(tmp_path / each) for each in ("", *FOLDERS))

    def run(*words, status=0):
        done = subprocess.run(
            [sys.executable, "-m", "wayfield", *words],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": paths},
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return run


def patched(path, diff):
    text = path.read_text("utf-8")
    for old, new in re.findall(r"^-(.*\n)((?:\+.*\n)+)", diff, re.MULTILINE):
        assert old in text
        text = text.replace(old, re.sub(r"(?m)^\+", "", new))
    return text


def test_the_manuals_ruleset_works_with_every_tool_and_may_bring_its_own(wayfield, tmp_path):
    (commands,) = (block for language, block in BLOCKS if language == "sh")
    ran, _, why, *_ = [
        wayfield(*shlex.split(line, comments=True)[1:]) for line in commands.splitlines()
    ]
    assert ran.startswith("4 ticks") and "player 1 won" in ran
    assert "runner 2 (player 1) is at (48, 48)" in why
    assert (tmp_path / "race.png").read_bytes().startswith(b"\x89PNG")

    (tmp_path / "lab/wayfield_lab/rulesets/race.py").write_text(OWN_CHECKS)
    report = json.loads(wayfield("replay", "doctor", "race.wfr", "--json", status=1))
    assert [each["detail"] for each in report["findings"]] == ["planted"]
