import hashlib
import json
import random
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.maps.warcraft_files import TINY, packed, unpacked
from wayfield import InputError, load_scenario
from wayfield_maps.footprints import read_texture
from wayfield_maps.loading import load_with_layout
from wayfield_maps.warcraft import members, reading, stock, units
from wayfield_maps.warcraft.archive import read_members
from wayfield_maps.warcraft.script import parse_script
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
    if listed := sample["units"]:
        assert mines == [(mine["x"], mine["y"], mine["gold"]) for mine in listed["mines"]]
        starts = sorted(listed["starts"], key=lambda start: start["player"])
        assert layout.starts == tuple((start["x"], start["y"]) for start in starts)
        assert len(members.parse_units(files[units.UNITS])) == listed["records"]


def test_the_trees_that_come_first_are_those_of_release_1(expected):
    assert sorted(stock.FIRST_TREES) == expected["tree_ids"]


def test_a_beta_map_gets_a_clear_error(data, refusal):
    cause = refusal(data / "wc3" / "lost_temple_roc_beta.w3m")
    assert "no path map (war3map.wpm), as in the 2002 betas" in cause


def test_a_folder_without_its_path_map_is_not_called_a_beta(tmp_path, refusal):
    cause = refusal(unpacked(tmp_path, TINY | {"war3map.wpm": None}))
    assert "no path map (war3map.wpm); unpack that file too" in cause


def test_only_archives_need_libmpq(tmp_path):
    packed(tmp_path / "a.w3x", TINY)
    program = (
        "import sys; sys.modules['mpq'] = None; from wayfield import load_scenario as load;"
        "print(load('two-fords').name, load('.').ground.width); load('a.w3x')"
    )
    done = subprocess.run(
        [sys.executable, "-c", program],
        cwd=unpacked(tmp_path, TINY),
        capture_output=True,
        text=True,
    )
    assert done.stdout.endswith(" 32\n")
    assert "InputError: a.w3x: archives need libmpq" in done.stderr


@pytest.mark.parametrize("name", ["ponds.w3x", "deadlock_roc.w3m", "example203.w3x"])
def test_bytes_after_the_last_record_are_ignored(data, name):
    files = read_members(data / "wc3" / name, [units.UNITS, reading.DOODADS])
    for member, parse in (
        (units.UNITS, members.parse_units),
        (reading.DOODADS, members.parse_doodads),
    ):
        assert (
            parse(files[member] + b"\0")
            == parse(files[member] + b"\xff" * 300)
            == parse(files[member])
        )
        with pytest.raises(InputError, match="cut short"):
            parse(files[member][:-1])


@pytest.mark.parametrize("name", PLAYABLE[:5])
def test_a_samples_script_gives_what_its_unit_list_does(data, expected, name):
    found = parse_script(read_members(data / "wc3" / name, ["war3map.j"])["war3map.j"], False)
    listed = expected["samples"][name]["units"]
    mines = sorted((*each.at, each.gold) for each in found.units if each.id == "ngol")
    assert mines == sorted((mine["x"], mine["y"], mine["gold"]) for mine in listed["mines"])
    assert found.starts == {each["player"]: (each["x"], each["y"]) for each in listed["starts"]}


def test_a_samples_object_data_frees_its_sight_blockers(data):
    _, layout = load_with_layout(data / "wc3" / "encrypted_no_units.w3x")
    assert (layout.scenery["Ytlc"], layout.scenery["YTlb"]) == (103, 45)
    assert "no gold mines were found" in layout.notes


@pytest.mark.parametrize(
    "name", ["ponds.w3x", "deadlock_roc.w3m", "justice.w3x", "turtle_rock_beta.w3x"]
)
def test_the_map_info_gives_the_same_starts(data, name):
    info = read_members(data / "wc3" / name, [units.INFO])[units.INFO]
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
    off_the_map, destructables, left_out = layout.notes
    assert off_the_map == "1 objects off the map were left out"
    assert destructables.startswith("unknown destructables") and destructables.endswith("1 B000")
    assert left_out.startswith("units") and left_out.endswith("1 hfoo")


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
