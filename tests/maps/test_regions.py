import tomllib

import pytest

from wayfield import Simulation, load_scenario
from wayfield_maps.picture import ROUTE, Picture
from wayfield_maps.writing import scenario_toml
from wayfield_protocol.scenario import Region

HILL = {"from": [90, 60], "to": [120, 90]}


def test_regions_are_kept_written_and_saved_and_change_no_hash():
    scenario = load_scenario({"size": [8, 8], "regions": {'The "hill"': HILL}})
    assert scenario.regions == {'The "hill"': Region((90, 60), (120, 90))}
    assert load_scenario(tomllib.loads(scenario_toml(scenario))) == scenario
    sim = Simulation(scenario)
    assert Simulation.restore(sim.save()).scenario == scenario
    assert sim.state_hash() == Simulation(load_scenario({"size": [8, 8]})).state_hash()


def test_a_region_is_outlined_as_far_as_the_map_reaches():
    picture = Picture(load_scenario({"size": [8, 8]}).ground, scale=32)
    picture.region(Region((64, 64), (1e300, 128)), "é")
    assert picture.image.getpixel((250, 128)) == ROUTE != picture.image.getpixel((30, 128))


def test_a_scenarios_regions_join_and_replace_its_maps(tmp_path):
    corners = "from = [0, 0]\nto = [32, 32]\n"
    (tmp_path / "a.toml").write_text(
        f"size = [8, 8]\n[regions.hill]\n{corners}[regions.bay]\n{corners}"
    )
    regions = load_scenario({"map": str(tmp_path / "a.toml"), "regions": {"hill": HILL}}).regions
    assert regions == {"hill": Region((90, 60), (120, 90)), "bay": Region((0, 0), (32, 32))}


@pytest.mark.parametrize(
    ("regions", "cause"),
    [
        ({"a": {"from": [0, 0]}}, "region `a`: Object missing required field `to`"),
        ({"a": HILL | {"to": [90, 99]}}, "needs a width and a height"),
        ({"a": HILL | {"to": [float("inf"), 0]}}, "must be finite"),
        ({"a": {"from": [256, 0], "to": [300, 50]}}, "off the map"),
        ({"a\n": HILL}, "the name of region `a\\n`"),
        ({str(n): HILL for n in range(1025)}, "1024"),
    ],
)
def test_a_bad_region_is_refused(refusal, regions, cause):
    assert cause in refusal({"size": [8, 8], "regions": regions})
