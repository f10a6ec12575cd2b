"""`wayfield new`, and the manual's walk from there."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from wayfield_lab import parallel
from wayfield_protocol.user_code import read_code

DOCS = Path(__file__).parents[2] / "docs"
_WAIT_FOR_A_PERSON = ("wayfield serve", "wayfield bot", "wayfield replay verify matches")


def apply_diff(diff):
    for name, hunk in re.findall(r"^# (\S+)\n((?:[-+ ].*\n)+)", diff, re.M):
        lines, text = hunk.splitlines(keepends=True), Path(name).read_text()
        old, new = ("".join(each[1:] for each in lines if each[0] != sign) for sign in "+-")
        assert text.count(old) == 1, old
        Path(name).write_text(text.replace(old, new))


def run_its_tests():
    """In this process, which has the kernels loaded."""
    try:
        tests = [f for name, f in vars(read_code("test_game.py").load()).items() if "test_" in name]
    finally:
        sys.modules.pop("bot", None)
    for test in tests:
        test()
    return len(tests)


def test_the_walk_works_as_it_is_written(cli, monkeypatch):
    monkeypatch.setattr(parallel, "run_jobs", lambda work, jobs, **_: ((j, work(j)) for j in jobs))
    said, page = {}, (DOCS / "your-game.md").read_text()
    for language, block in re.findall(r"```(\w+)\n(.*?)```", page, re.S):
        if language == "diff":
            apply_diff(block)
        for line in block.splitlines() if language == "sh" else ():
            program, *words = shlex.split(line, comments=True)
            if program == "cd":
                monkeypatch.chdir(words[0])
            elif program == "python":
                assert run_its_tests() == 4
            elif not line.startswith(_WAIT_FOR_A_PERSON):
                status, said[words[0]], complaint = cli(*words)
                assert status == (words[:2] == ["replay", "diff"]), (line, said, complaint)
    assert "after tick 600" in said["replay"] and "difference at tick 601" in said["replay"]


def test_a_run_that_leaves_out_the_games_script_says_so(cli):
    cli("new", "mine")
    run = "run", "mine/game.toml", "--ticks", "1"
    assert "add --script mine/script.py" in cli(*run)[2]
    assert "--script" not in cli(*run, "--script", "mine/script.py")[2]


@pytest.mark.parametrize("there", ["mine", "mine/script.py"])
def test_nothing_of_the_users_is_written_over(cli, there):
    Path(there).parent.mkdir(exist_ok=True)
    Path(there).write_text("my work")
    status, _, complaint = cli("new", "mine")
    assert (status, Path(there).read_text()) == (2, "my work") and there in complaint
    assert not Path("mine/game.toml").exists()


@pytest.mark.parametrize(
    "example",
    re.findall(r"```python\n(.*?)```", (DOCS / "scripts.md").read_text(), re.S),
    ids=["script", "server"],
)
def test_the_references_examples_run(example):
    exec(example, {})
