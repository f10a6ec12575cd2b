"""A view's answers about the map agree with the simulation, and use nothing that fog hides."""

import math
from itertools import pairwise

import numpy as np
import pytest

import wayfield
from tests.sim.stage import terrain, thing
from wayfield_maps.writing import scenario_toml
from wayfield_sim.compiler.store import as_array

WALLS = terrain(96, 64, ("#", 44, 0, 48, 26), ("#", 44, 28, 48, 50), ("~", 70, 50, 96, 64))


def world(*more, ground=WALLS, origin=(0, 0), **keys):
    """Player 0's peasant is entity 1."""
    entities = [thing("peasant", 300, 300, 0), *more]
    moved = [each | {"at": np.add(each["at"], origin).tolist()} for each in entities]
    table = {"terrain": ground, "origin": list(origin), "rules": {"fog": True}, "entity": moved}
    players = [{"gold": 10**6, "lumber": 10**6}, {}]
    return wayfield.Simulation(wayfield.load_scenario(table | {"player": players} | keys))


def cluttered(origin=(0, 0)):
    return world(
        thing("gold_mine", 700, 1300),
        thing("tree", 1000, 500, footprint=["###.", "#..."], facing=90),
        thing("bridge", 2500, 1600, facing=0),
        thing("barracks", 2200, 500, 0),
        thing("knight", 640, 400, 1),
        thing("gryphon", 400, 700, 1),
        thing("footman", 500, 200, 0),
        thing("farm", 2700, 1200, 1),
        thing("knight", 2000, 1800, 1),
        origin=origin,
    )


@pytest.mark.parametrize("kind", ["farm", "town_hall"])
def test_can_place_says_what_a_build_order_will(kind):
    sim, dice = cluttered((-1000, 64)), np.random.default_rng(1)
    points = [*dice.uniform((-1100, 0), (2100, 2200), (300, 2))]
    points += [*dice.uniform((-700, 150), (200, 800), (200, 2))]
    expected = [sim.view(0).can_place(kind, at) for at in points]
    for at in points:
        sim.submit(0, {"type": "build", "units": [1], "kind": kind, "at": at.tolist()})
    sim.step()
    assert [refusal is None for refusal in sim.refusals] == expected
    assert 20 < sum(expected) < 480


def test_what_fog_hides_changes_no_answer():
    def answers(view):
        grids = view.pathing_grid("knight"), view.placement_grid(), view.visibility_grid()
        site = view.find_placement("farm", (2700, 1200))
        way = view.walking_path("knight", (2400, 1200), (3000, 1200))
        return [each.tobytes() for each in grids], site, way, view.expansions(), view.chokes()

    hidden = world(thing("farm", 2700, 1200, 1, footprint=["#" * 9] * 9))
    assert answers(hidden.view(0)) == answers(world().view(0)) != answers(hidden.view(1))
    assert hidden.view(0).scenario == world().view(0).scenario


@pytest.mark.parametrize("kind", ["peasant", "knight", "siege_engine", "frigate", "myrmidon"])
def test_the_pathing_grid_is_where_a_unit_fits(kind):
    sim = cluttered()
    fits = [[sim.fits(kind, x * 32 + 16, y * 32 + 16) for x in range(96)] for y in range(64)]
    assert (sim.view().pathing_grid(kind) == fits).all()


def test_the_visibility_grid_is_the_simulations():
    sim = cluttered((96, -320))
    sim.submit(0, {"type": "move", "units": [1, 8], "to": [1400, 1200]})
    for _ in range(6):
        sim.run(10)
        for player in (0, 1):
            tiles = as_array(sim.world.vision.watchers)[player] > 0
            cells = tiles.repeat(4, axis=0).repeat(4, axis=1)[:64, :96]
            assert (sim.view(player).visibility_grid() == cells).all()
    assert sim.view().visibility_grid().all()


def test_the_visibility_grid_follows_research_and_buffs():
    glare = {"target": "self", "effects": [{"scale": {"sight": 0.55}, "ticks": 50}]}
    sim = world(
        thing("farm", 2700, 300, 0),
        kinds={"peasant": {"abilities": ["glare"]}},
        research={"optics": {"at": "farm", "kinds": ["peasant"], "add": {"sight": 300}}},
        abilities={"glare": glare},
    )
    seen = [sim.view(0).visibility_grid().sum()]
    for type, unit, name in (("research", 2, "optics"), ("cast", 1, "glare")):
        sim.submit(0, {"type": type, "units": [unit], "name": name})
        sim.run(5)
        tiles = as_array(sim.world.vision.watchers)[0, :16, :24] > 0
        assert (sim.view(0).visibility_grid()[::4, ::4] == tiles).all()
        seen.append(tiles.sum() * 16)
    assert seen[2] < seen[0] < seen[1]


@pytest.mark.parametrize("kind", ["peasant", "knight", "siege_engine", "gryphon"])
def test_walking_distance_is_near_the_length_of_the_units_route(kind):
    sim = world(thing(kind, 400, 600, 0), thing("town_hall", 2100, 800, 0))
    view, dice = sim.view(0), np.random.default_rng(2)
    goals = [tuple(at) for at in dice.uniform(0, (3072, 1500), (30, 2)) if sim.fits(kind, *at)]
    for goal in goals:
        length = sum(math.dist(*leg) for leg in pairwise([(400, 600), *sim.route(0, 2, goal)]))
        assert view.walking_distance(kind, (400, 600), goal) == pytest.approx(length, rel=0.03)
        legs = pairwise(view.walking_path(kind, (400, 600), goal))
        assert all(sim.fits(kind, *at) for leg in legs for at in np.linspace(*leg, 50))
    assert len(goals) > 15


def test_a_walk_may_end_in_a_building_but_not_cross_a_wall():
    diagonal = "".join("." * y + "#" + "." * (39 - y) + "\n" for y in range(40))
    view = world(thing("town_hall", 900, 900, 0), ground=diagonal).view(0)
    assert view.walking_distance("peasant", (1200, 300), (900, 900)) < 750
    assert view.walking_path("peasant", (300, 300), (900, 900)) is None
    assert view.walking_distance("peasant", (300, 300), (-5, 0)) == math.inf
    assert view.reachable_grid("peasant", (300, 300)).sum() == 39 * 40 // 2
    assert world().view(0).walking_path("knight", (300, 300), (2800, 1900)) is None  # a lake


def test_find_placement_gives_the_nearest_site_on_this_side():
    view, near = cluttered().view(0), (640, 400)
    site = view.find_placement("farm", near)
    around = [(x, y) for x in range(320, 960, 32) for y in range(96, 720, 32)]
    nearest = min(math.dist(at, near) for at in around if view.can_place("farm", at))
    assert (view.can_place("farm", site), math.dist(site, near)) == (True, nearest)
    assert view.find_placement("farm", near, within=nearest - 1) is None
    assert math.dist(view.find_placement("farm", near, avoid=[(near, 300)]), near) > 300
    assert view.find_placement("farm", (0, 0), margin=100) == (192, 192)

    narrow = world(ground=("." * 12 + "#" + "." * 40 + "\n") * 30).view(0)
    assert narrow.find_placement("town_hall", (300, 300)) is None


def test_chokes_are_the_gaps_in_a_wall():
    assert [(round(at[0] / 128), at[1] // 64, width) for at, width in world().view(0).chokes()] == [
        (12, 13, 64),
        (12, 28, 448),
    ]
    assert world(ground=terrain(64, 64)).view(0).chokes() == []


def test_starts_and_expansions_are_public_but_not_who_has_which(tmp_path):
    scenario = wayfield.load_scenario("two-fords")
    view = wayfield.Simulation(scenario).view(1)
    assert view.start_locations() == [(1472, 1408), (7744, 5248)]
    bases = view.expansions()
    assert (
        sorted(id for base in bases for id in base.mines)
        == view.entities("gold_mine")["id"].tolist()
    )
    assert all(
        view.can_place("town_hall", at) != (at in view.start_locations()) for at, *_ in bases
    )

    (path := tmp_path / "copy.toml").write_text(scenario_toml(scenario))
    assert wayfield.load_scenario(path) == scenario
    starts = [[500, 500], [2500, 500]]
    told = [
        wayfield.load_scenario({"size": [96, 32], "starts": starts[::by]}).public()
        for by in (1, -1)
    ]
    assert told[0] == told[1]


def test_a_bad_question_is_refused_in_words():
    view = world().view(0)
    with pytest.raises(wayfield.InputError, match="'peasant' is not a kind of building"):
        view.can_place("peasant", (0, 0))
    with pytest.raises(wayfield.InputError, match="two numbers"):
        view.walking_distance("peasant", 5, (0, 0))
    assert not view.can_place("farm", (math.nan, 0))


@pytest.mark.parametrize("weighted", [False, True])
def test_a_routers_path_gives_its_cost(weighted):
    dice = np.random.default_rng(3)
    passable, costs = dice.random((24, 24)) > 0.2, dice.integers(1, 255, (24, 24))
    passable[0, :3] = True
    router = wayfield.Router(passable, costs=costs if weighted else None)
    field = router.field((0, 0))
    for x, y in np.ndindex(24, 24):
        path, cost = router.path((x, y), (0, 0), return_cost=True)
        assert (cost, path is None) == (field[y, x], cost == router.unreachable)
