import pytest

from wayfield import load_scenario
from wayfield_maps.grids import TERRAIN_LETTERS, to_letters
from wayfield_protocol.codes import NO_WALK

MAP = "type octile\nheight 2\nwidth 4\nmap\n.GS@\nTWO.\n"


@pytest.mark.parametrize(
    "text",
    [
        MAP,
        "\ufeff" + MAP.replace("\n", "\r\n"),
        MAP.replace("\n", " \t\n") + "\n\n",
        MAP.replace("height 2\nwidth 4", "Width  4\nHeight\t2").rstrip(),
    ],
)
def test_the_first_row_is_north(tmp_path, text):
    (tmp_path / "A.MAP").write_bytes(text.encode())
    scenario = load_scenario(tmp_path / "A.MAP")
    assert to_letters(scenario.ground.grid(), TERRAIN_LETTERS) == ["...X", "#~X."]
    assert scenario.ground.grid()[0, 0] & NO_WALK
    assert (scenario.name, scenario.players, scenario.entities) == ("A", (), ())


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("width 4", "height 2", "begins with the lines"),
        ("height 2", "height 3", "a height of 3, but 2 rows follow"),
        ("width 4", "width 5", "a width of 5, but row 1 has 4"),
        ("width 4", "width 99999999", "over the limit"),
        ("TWO.", "TWO", "row 2 has 3 cells"),
        ("TWO.", "TW?.", "row 2, column 3: '?'"),
    ],
)
def test_a_bad_map_is_refused(tmp_path, refusal, old, new, cause):
    (tmp_path / "a.map").write_text(MAP.replace(old, new))
    assert cause in refusal(tmp_path / "a.map")


def test_a_map_of_corner_heights_is_refused_by_its_type(tmp_path, refusal):
    (tmp_path / "a.map").write_text("type octile-corner\nheight 1\nwidth 1\nmap\n..\n..\n")
    assert "type `octile-corner` is not supported" in refusal(tmp_path / "a.map")


def test_every_benchmark_problem_has_both_ends_on_ground(data):
    problems = sorted(data.glob("movingai/*/*.scen"))
    assert problems
    for path in problems:
        ground = load_scenario(path.with_name(path.name.split(".")[0] + ".map")).ground
        blocked = ground.grid()[::-1] & NO_WALK
        for line in path.read_text().strip().splitlines()[1:]:
            x, y, to_x, to_y = map(int, line.split()[4:8])
            assert not blocked[y, x] and not blocked[to_y, to_x]
