"""Runs docs/replays.md. A command must print the lines shown, though its figures may differ."""

import re
import shlex
import zlib
from pathlib import Path

import msgspec
import zstandard

from wayfield_lab.corpus import read_golden
from wayfield_lab.doctor.diagnosis import FINDING_KINDS, diagnose
from wayfield_lab.replays.frames import simulated
from wayfield_maps.loading import DEFAULT_MAP, load_scenario

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "replays.md").read_text()


def wording(line):
    return re.sub(r" *\d[\d,.]*", "#", line)


def test_the_walk_through(cli, tmp_path):
    names, statuses = {}, {}
    for language, block in re.findall(r"```(\w+)\n(.*?)```", PAGE, re.S):
        if language == "python":
            exec(block, names)
            continue
        for command, *shown in map(str.splitlines, block.split("$ wayfield ")[1:]):
            result = cli(*shlex.split(command))
            statuses[command.split()[1]] = result.status
            assert set(map(wording, shown)) - {"..."} <= set(map(wording, result.out.splitlines()))
    assert statuses == {"doctor": 1, "why": 0, "shrink": 0, "diff": 1, "render": 0}
    assert len(names["scenario"].entities) >= 200

    first = cli("replay", "doctor", "jam.wfr", "--json").json["findings"][0]
    explained = cli(*shlex.split(first["why"])[1:], "--json").json
    assert explained["cycle"] == first["cycle"] != []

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
