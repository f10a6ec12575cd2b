"""Runs docs/replays.md. A command must print the lines shown, though its figures may differ."""

import re
import runpy
import shlex
import sys
import zlib
from pathlib import Path

import msgspec
import pytest
import zstandard

from tests.replay.scenes import order, recorded
from wayfield_lab.corpus import read_golden
from wayfield_lab.doctor.diagnosis import FINDING_KINDS, diagnose
from wayfield_lab.replays.frames import simulated
from wayfield_maps.loading import DEFAULT_MAP, load_scenario

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "replays.md").read_text()


def wording(line):
    return re.sub(r" *\d[\d,.]*", "#", re.sub(r"\S+\.wfr", "FILE", line))


def patch(block):
    for name, body in re.findall(r"^# (\S+)\n((?:[-+ ].*\n)+)", block, re.M):
        lines = body.splitlines(keepends=True)
        old, new = ("".join(s[1:] for s in lines if s[0] != other) for other in "+-")
        text = Path(name).read_text()
        assert old in text
        Path(name).write_text(text.replace(old, new, 1))


@pytest.fixture
def shell(cli, capsys, monkeypatch, tmp_path):
    """Runs a command of the page in this process, and gives its status and output."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def run(command):
        program, *words = (str(next(Path().glob(w))) if "*" in w else w for w in command.split())
        if program == "wayfield":
            return cli(*words)[:2]
        try:
            if program == "python":
                monkeypatch.setattr(sys, "argv", words)
                runpy.run_path(words[0])
                return 0, ""
            quick = "-p", "no:cacheprovider", "-p", "no:unraisableexception"
            return pytest.main([*words, *quick]), capsys.readouterr().out
        finally:
            for file in tmp_path.glob("*.py"):
                sys.modules.pop(file.stem, None)

    return run


def test_the_walk_throughs(shell):
    statuses = []
    for language, block in re.findall(r"```(\w+)\n(.*?)```", PAGE, re.S):
        if language == "diff":
            patch(block)
        elif named := re.match(r"# (\S+)\n", block):
            Path(named[1]).write_text(block)
        elif language == "python":
            exec(block, {})
        for command, *shown in map(str.splitlines, re.split(r"(?m)^\$ ", block)[1:]):
            status, out = shell(command)
            statuses += [status] if command.startswith("pytest") else []
            printed = [wording(line) for line in out.splitlines()]
            for line in set(map(wording, shown)) - {"..."}:
                assert any(line in each for each in printed), f"{command}\n{out}"
    assert statuses == [1, 0, 1, 0, 1]


def test_a_jam_shrinks_to_its_circular_wait(cli, tmp_path):
    west = [[200 + 80 * (n // 6), 400 + 80 * (n % 6)] for n in range(36)]
    places = west + [[3072 - x, y] for x, y in west]
    table = {
        "size": [96, 48],
        "rules": {"crowd_policy": "direct_wait"},
        "entity": [{"kind": "peasant", "owner": 0, "at": places}],
        "order": [
            order("move", list(range(1, 37)), to=[2500, 600]),
            order("move", list(range(37, 73)), to=[570, 600]),
        ],
    }
    recorded(tmp_path / "jam.wfr", table, 300)
    first = cli("replay", "doctor", "jam.wfr", "--json").json["findings"][0]
    explained = cli(*shlex.split(first["why"])[1:], "--json").json
    assert explained["cycle"] == first["cycle"] != []

    assert cli("replay", "shrink", "jam.wfr").status == 0
    scenario, ticks, seed = read_golden(tmp_path / "jam-small.toml")
    assert len(scenario.entities) <= 4
    assert diagnose(scenario, simulated(scenario, seed, ticks))[0].cycle


def test_the_readme_asks_about_a_unit_of_the_demo():
    (unit,) = re.findall(r"why demo.wfr --unit (\d+)", (ROOT / "README.md").read_text())
    assert load_scenario(DEFAULT_MAP).entities[int(unit) - 1].kind == "peasant"


def test_every_kind_of_finding_is_described():
    assert all(f"\n| `{kind}` |" in PAGE for kind in FINDING_KINDS)


def test_a_reader_written_from_the_page_reads_a_replay(match):
    data, found = match.read_bytes(), []
    assert data[:8] == bytes.fromhex("89 57 46 52 0D 0A 1A 0A")
    data = data[8:]
    while data:
        length, payload_crc, head_crc = (
            int.from_bytes(data[n : n + 4], "little") for n in (1, 5, 9)
        )
        payload = data[13 : 13 + length]
        assert (zlib.crc32(payload), zlib.crc32(data[:9])) == (payload_crc, head_crc)
        found.append((chr(data[0]), payload))
        data = data[13 + length :]
    kinds = "".join(kind for kind, _ in found)
    assert re.fullmatch(r"HS(O*T){600}CS(O*T){100}E", kinds)
    assert msgspec.msgpack.decode(zstandard.decompress(found[0][1]))["seed"] == 7
    last = [msgspec.msgpack.decode(p) for kind, p in found[kinds.rindex("S") :] if kind in "ST"]
    frame = b"".join(blocks for *_, blocks in last) + bytes.fromhex("01 00 00")
    track = zstandard.decompress(frame, max_output_size=sum(size for _, _, size, _ in last))
    assert msgspec.msgpack.decode(track[: last[0][2]])["delta"]["keyframe"]
