import hashlib
import json
import random
import struct

import mpq
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wayfield import InputError, load_scenario
from wayfield_maps.footprints import read_texture
from wayfield_maps.loading import load_with_layout
from wayfield_maps.warcraft import members, reading
from wayfield_maps.warcraft.archive import read_members
from wayfield_protocol.codes import CHANNELS
from wayfield_protocol.scenario import NO_WATER, Placement

PLAYABLE = [
    "ponds.w3x",
    "shattered_exile.w3x",
    "deadlock_roc.w3m",
    "justice.w3x",
    "turtle_rock_beta.w3x",
    "example133.w3x",
    "example203.w3x",
    "new64x32.w3m",
    "encrypted_no_units.w3x",
    "loose_hivewe_v12",
]


@pytest.fixture(scope="module")
def expected(data):
    return json.loads((data / "wc3" / "expected.json").read_text())


@pytest.mark.parametrize("name", PLAYABLE)
def test_a_sample_matches_its_expected_values(data, expected, name):
    sample = expected["samples"][name]
    files = read_members(data / "wc3" / name, sample["member_sha256"])
    digests = {member: hashlib.sha256(content).hexdigest() for member, content in files.items()}
    assert digests == sample["member_sha256"]

    cells = members.parse_pathing(files[reading.PATHING])
    counts = zip(*np.unique(cells, return_counts=True), strict=True)
    assert {f"0x{byte:02x}": n for byte, n in counts} == sample["wpm"]["byte_counts"]
    assert np.count_nonzero(cells[: len(cells) // 2] & 2) == sample["wpm"]["nowalk_in_south_half"]
    assert len(members.parse_doodads(files[reading.DOODADS])) == sample["doo"]["records"]

    scenario, layout = load_with_layout(data / "wc3" / name)
    ground, terrain = scenario.ground, sample["w3e"]
    assert (ground.width, ground.height) == (sample["wpm"]["width"], sample["wpm"]["height"])
    assert (ground.grid() & cells == cells & CHANNELS).all()
    assert list(ground.origin) == terrain["origin"]
    heights = np.frombuffer(ground.heights or bytes(2), "<i2") / 4
    found = heights.min(), heights.max(), heights.sum()
    assert found == tuple(terrain[f"ground_z_{what}"] for what in ("min", "max", "sum"))
    assert np.sum(np.frombuffer(ground.water, "<i2") != NO_WATER) == terrain["water_corners"]

    trees = [list(each.at) for each in scenario.entities if each.kind == "tree"]
    assert len(trees) == sample["doo"]["trees_alive"]
    assert not trees or trees[0] == sample["doo"]["first_tree"][1:]
    mines = [(*each.at, each.amount) for each in scenario.entities if each.kind == "gold_mine"]
    if units := sample["units"]:
        assert mines == [(mine["x"], mine["y"], mine["gold"]) for mine in units["mines"]]
        starts = sorted(units["starts"], key=lambda start: start["player"])
        assert layout.starts == tuple((start["x"], start["y"]) for start in starts)
        assert len(members.parse_units(files[reading.UNITS])) == units["records"]


def test_the_trees_are_those_expected(expected):
    assert sorted(reading.TREES) == expected["tree_ids"]


def test_a_beta_map_gets_a_clear_error(data, refusal):
    assert "no path map (war3map.wpm)" in refusal(data / "wc3" / "lost_temple_roc_beta.w3m")


@pytest.mark.parametrize("name", ["ponds.w3x", "deadlock_roc.w3m", "justice.w3x"])
def test_the_map_info_gives_the_same_starts(data, name):
    info = read_members(data / "wc3" / name, [reading.INFO])[reading.INFO]
    starts = members.parse_player_starts(info)
    assert (
        tuple(starts[n] for n in sorted(starts)) == load_with_layout(data / "wc3" / name)[1].starts
    )


def test_a_map_without_units_says_so_and_still_has_starts(data):
    _, layout = load_with_layout(data / "wc3" / "encrypted_no_units.w3x")
    assert layout.starts == ((-6912, -7744), (6464, 6848))
    assert "it has no war3mapUnits.doo" in layout.notes


def test_the_sample_textures(data, expected):
    for name, texture in expected["samples"]["tga"]["files"].items():
        rows = read_texture(data / "wc3" / "tga" / name)
        assert [len(rows[0]), len(rows)] == texture["size"]
        assert sum(map("".join(rows).count, "#X")) == texture["red"]
        assert sum(map("".join(rows).count, "X^*")) == texture["green"]


def record(name, x, y):
    return struct.pack("<4si7f", name.encode(), 0, x, y, 0, 4.71, 1, 1, 1)


def doodad(name, x, y, life=100):
    return record(name, x, y) + struct.pack("<2Bi", 2, life, 0)


def unit(name, x, y, owner, gold=0):
    rest = struct.pack("<Bi2x2i", 2, owner, -1, -1) + struct.pack("<2if3i", 0, gold, -1, 1, 0, 0)
    return record(name, x, y) + rest + struct.pack("<4i", -1, -1, -1, 0)


def objects(*records):
    return struct.pack("<4s3i", b"W3do", 7, 9, len(records)) + b"".join(records)


# A map of 32 x 32 cells with one of everything.
TINY = {
    "war3map.wpm": struct.pack("<4s3i", b"MP3W", 0, 32, 32) + b"\x60" * 1024,
    "war3map.w3e": struct.pack("<4sic5i2f", b"W3E!", 11, b"L", 0, 0, 0, 9, 9, -512, -512)
    + struct.pack("<2H3B", 8192 + 40, 8192 + 400, 0x40, 0, 3) * 81,
    "war3map.doo": objects(
        doodad("LTlt", 448, 448),
        doodad("NTtc", 448, -448),
        doodad("LTlt", 320, 448, life=0),
        doodad("LTlt", 9999, 0),
        doodad("YTfb", -480, -480),
        doodad("B000", 0, 0),
    )
    + bytes(8),
    "war3mapUnits.doo": objects(
        unit("sloc", 64, 0, 0), unit("ngol", -320, 320, 15, 777), unit("hfoo", 0, 0, 1, 12500)
    ),
}


def unpacked(folder, files):
    for name, content in files.items():
        (folder / name.upper()).write_bytes(content)
    return folder


def packed(path, files):
    with mpq.Writer(path, max_files=8) as archive:
        for name, content in files.items():
            zipped = mpq.FileCreateOptions.compressed(mpq.COMPRESSION_ZLIB, mpq.COMPRESSION_ZLIB)
            archive.add(name, content, zipped)
    return path


def test_each_sort_of_object(tmp_path):
    scenario, layout = load_with_layout(unpacked(tmp_path, TINY))
    assert scenario.entities[0] == Placement("town_hall", (64, 0), 0)
    assert scenario.entities[6:] == (
        Placement("gold_mine", (-320, 320), amount=777),
        Placement("tree", (448, 448)),
        Placement("tree", (448, -448), footprint=("##", "##")),
    )
    assert np.argwhere(scenario.ground.grid() == 0x4E).tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert set(np.frombuffer(scenario.ground.heights, "<i2")) == {(10 + 128) * 4}
    assert set(np.frombuffer(scenario.ground.water, "<i2")) == {round((100 - 89.6) * 4)}
    assert layout.unknown_ids == {"doodads": {"B000": 1}, "units": {"hfoo": 1}}
    assert layout.notes == ("1 objects off the map were left out",)


def test_an_archive_reads_as_its_folder_does(tmp_path):
    (tmp_path / "tiny").mkdir()
    folder = unpacked(tmp_path / "tiny", TINY)
    assert load_scenario(packed(tmp_path / "tiny.W3X", TINY)) == load_scenario(folder)


def test_more_players_than_starts(tmp_path, refusal):
    assert "cannot seat 2 players" in refusal(unpacked(tmp_path, TINY), players=2)


def test_a_member_may_not_unpack_to_any_size(tmp_path, refusal):
    path = packed(tmp_path / "a.w3x", TINY | {"war3map.doo": bytes(17 << 20)})
    assert "war3map.doo: unpacks to more than the limit of 16 MiB" in refusal(path)


@pytest.mark.parametrize("name", TINY)
def test_a_cut_member_is_named(tmp_path, refusal, name):
    assert f"{name}: cut short" in refusal(unpacked(tmp_path, TINY | {name: TINY[name][:-1]}))


@given(
    name=st.sampled_from(sorted(TINY)),
    place=st.integers(0, 330),
    noise=st.binary(min_size=1, max_size=4) | st.just(b"\xff\xff\xff\x7f"),
)
def test_a_damaged_member_loads_or_is_refused(tmp_path_factory, name, place, noise):
    damaged = TINY[name][:place] + noise + TINY[name][place + len(noise) :]
    folder = unpacked(tmp_path_factory.mktemp("map"), TINY | {name: damaged})
    try:
        assert load_scenario(folder).ground.width == 32
    except InputError as error:
        assert str(error).startswith(str(folder))


def test_a_damaged_archive_loads_or_is_refused(tmp_path):
    whole = packed(tmp_path / "a.w3x", TINY).read_bytes()
    dice, refused = random.Random(1), 0
    cuts = [whole[:size] for size in range(0, len(whole), 37)]
    places = [*range(32), *(dice.randrange(len(whole)) for _ in range(150))]
    for damaged in cuts + [whole[:at] + b"\x7f" + whole[at + 1 :] for at in places]:
        (tmp_path / "b.w3x").write_bytes(damaged)
        try:
            assert load_scenario(tmp_path / "b.w3x").ground.width == 32
        except InputError:
            refused += 1
    assert refused > len(cuts)
