"""Nearest means nearest on foot, and a short way round never waits behind a long one."""

import pytest

from tests.sim.stage import Stage, peasant, terrain, thing
from wayfield import Wait

CLIFF = terrain(128, 96, ("#", 0, 40, 100, 42))  # from y = 1280 to 1344
BUDGETS = pytest.mark.parametrize("budget", [256, 65536])


def behind_the_cliff():
    return [thing("tree", 448 + 128 * n, 1472) for n in range(12)]


@BUDGETS
def test_the_next_tree_is_the_nearest_on_foot(budget):
    near = [peasant(960, 1050), thing("tree", 960, 1152), thing("tree", 960, 704)]
    stage = Stage(near + behind_the_cliff(), CLIFF, path_work_budget=budget)
    stage.order("harvest", 1, target=2)
    stage.step(3)
    stage.script("remove", target=2)
    stage.step()
    assert stage[1]["target"] == 3


@BUDGETS
def test_a_buried_tree_gives_way_to_one_that_is_near_on_foot(budget):
    ground = terrain(128, 96, ("#", 0, 36, 100, 44))
    near = [peasant(960, 1000), thing("tree", 960, 1300), thing("tree", 960, 768)]
    stage = Stage(near + behind_the_cliff(), ground, path_work_budget=budget)
    stage.order("harvest", 1, target=2)
    stage.step(2)
    assert stage[1]["target"] == 3


def test_a_short_way_round_still_beats_a_far_tree_in_the_open():
    trees = [thing("tree", 960, y) for y in (1152, 1472, 512)]
    stage = Stage([peasant(960, 1050), *trees], terrain(64, 64, ("#", 28, 40, 32, 42)))
    stage.order("harvest", 1, target=2)
    stage.script("remove", target=2)
    stage.step()
    assert stage[1]["target"] == 3


@BUDGETS
def test_a_load_goes_to_the_depot_that_is_nearest_on_foot(budget):
    halls = [thing("town_hall", 960, 1600, 0), thing("town_hall", 2200, 900, 0)]
    entities = [peasant(960, 1150), thing("gold_mine", 960, 960), *halls]
    stage = Stage(entities, CLIFF, path_work_budget=budget)
    stage.order("harvest", 1, target=2)
    stage.until(lambda: stage.of("deposited"), 100)
    assert stage.of("deposited")[0].target == 4


@pytest.mark.parametrize("routing", ["auto", "field"])
def test_a_nearby_detour_skips_the_route_queue(routing):
    far = [peasant(100 + 40 * (n % 10), 100 + 40 * (n // 10)) for n in range(60)]
    ground = terrain(256, 128, ("#", 128, 0, 130, 120), ("#", 40, 60, 42, 70))
    stage = Stage([*far, peasant(1200, 2080)], ground, path_work_budget=256, routing=routing)
    for unit in range(1, 61):
        stage.order("move", unit, to=[8000, 60 * unit])
    stage.order("move", 61, to=[1450, 2080])
    stage.step()
    assert stage[60]["wait"] == Wait.ROUTE
    stage.settle(40, [61])
    assert stage.at(61) == (1450, 2080) and not stage.of("route_wait_begin", 61)
