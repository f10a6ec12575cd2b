"""PNG files and numpy arrays as terrain."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from wayfield import load_scenario
from wayfield.cli.app import app
from wayfield_maps.grids import TERRAIN_LETTERS, to_letters
from wayfield_maps.loading import SUFFIXES, load_with_layout

WALLS = np.array([[1, 0, 0], [0, 0, 1]])


def letters(source):
    return to_letters(load_scenario(source).ground.grid(), TERRAIN_LETTERS)


def png(folder, pixels):
    Image.fromarray(np.array(pixels, np.uint8)).save(folder / "a.png")
    return folder / "a.png"


@pytest.mark.parametrize("mode", ["1", "L", "P", "LA", "RGB", "RGBA"])
def test_black_is_wall_and_the_top_row_is_north(tmp_path, mode):
    Image.fromarray((255 - 255 * WALLS).astype(np.uint8)).convert(mode).save(tmp_path / "a.PNG")
    assert letters(tmp_path / "a.PNG") == ["X..", "..X"]
    assert load_with_layout(tmp_path / "a.PNG")[1].notes == ()


def test_sixteen_bit_grey_is_scaled(tmp_path):
    Image.fromarray(np.array([[0, 4000, 60_000]], np.uint16)).save(tmp_path / "a.png")
    assert letters(tmp_path / "a.png") == ["XX."]


def test_the_standard_colours_and_transparency(tmp_path):
    colours = [(255, 255, 255), (0, 255, 255), (0, 0, 255), (128, 128, 128), (0, 0, 0)]
    path = png(tmp_path, [[*((*each, 255) for each in colours), (0, 0, 0, 0)]])
    assert letters(path) == [".,~#X."]


def test_other_colours_are_read_by_their_darkness_with_a_warning(tmp_path):
    path = png(tmp_path, [[(255, 255, 255), (20, 20, 20), (0, 200, 0)]])
    assert letters(path) == [".X."]
    assert "#141414 at x 1, y 0" in load_with_layout(path)[1].notes[0]


def test_a_stated_palette_must_list_every_colour(tmp_path, refusal):
    path = str(png(tmp_path, [[(0, 0, 0), (0, 200, 0)]]))
    assert letters({"map": path, "palette": {"#000000": "ground", "00C800": "deep"}}) == [".~"]
    assert "#00c800 at x 1, y 0" in refusal({"map": path, "palette": {"#000000": "wall"}})
    assert "'red' is not a colour" in refusal({"map": path, "palette": {"red": "wall"}})
    assert "'lava'" in refusal({"map": path, "palette": {"#000000": "lava"}})
    assert "for a PNG" in refusal({"size": [4, 4], "palette": {"#000000": "wall"}})


def test_a_cut_or_oversized_png_is_refused(tmp_path, refusal):
    path = png(tmp_path, np.random.default_rng(1).integers(0, 256, (9, 9)))
    whole = path.read_bytes()
    for size in range(0, len(whole) - 30, 7):
        path.write_bytes(whole[:size])
        assert "not a whole PNG" in refusal(path)
    assert "2049 x 1 cells is over the limit" in refusal(png(tmp_path, np.zeros((1, 2049))))


def test_a_render_never_replaces_the_map(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = png(tmp_path, 255 * WALLS).read_bytes()
    (tmp_path / "a.toml").write_text('map = "a.png"')
    for source in "a.png", "a.toml":
        assert "a-render.png" in CliRunner().invoke(app, ["map", "render", source]).output
    refused = CliRunner().invoke(app, ["map", "render", "a.toml", "-o", "a.png"])
    assert "made from this picture" in str(refused.exception)
    assert (tmp_path / "a.png").read_bytes() == before


def test_a_render_in_a_servers_folder_cannot_hide_its_map():
    assert ".png" not in SUFFIXES


@pytest.mark.parametrize(
    "array",
    [
        WALLS,
        WALLS > 0,
        WALLS.astype(np.float32),
        np.where(WALLS, "X", "."),
        np.where(WALLS, b"X", b"."),
    ],
    ids=lambda array: array.dtype.name,
)
def test_an_array_is_terrain_with_its_first_row_north(array):
    assert (
        letters(array) == letters({"terrain": array}) == letters({"map": array}) == ["X..", "..X"]
    )


def test_the_manuals_arrays():
    manual = (Path(__file__).parents[2] / "docs" / "maps.md").read_text()
    made = {}
    exec(manual.split("```python")[1].split("```")[0], made)
    rows = (to_letters(made[name].ground.grid(), TERRAIN_LETTERS) for name in ("walled", "river"))
    assert [each[0][29:35] + each[-1][30] for each in rows] == [".XXXX..", ".~~~~.."]


def test_an_array_takes_a_palette():
    assert letters({"terrain": 7 * WALLS, "palette": {0: "deep", 7: "ground"}}) == [".~~", "~~."]


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (2 * WALLS, "item [0, 0] is 2, not 0 or 1"),
        (np.array([[0, np.nan]]), "item [0, 1] is nan"),
        (np.array([["..", "X."]]), "item [0, 0] is '..'"),
        (np.zeros((2, 2, 3)), "2 dimensions"),
        (np.zeros((0, 3)), "is empty"),
        (np.broadcast_to(0, (10**6, 10**6)), "over the limit"),
        (np.array([[None]]), "not object"),
    ],
)
def test_a_bad_array_is_refused(refusal, array, cause):
    assert cause in refusal({"terrain": array})
