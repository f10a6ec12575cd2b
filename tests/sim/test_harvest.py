"""The gold and lumber cycles. The stage checks on every tick that nothing is lost or made."""

import math
from collections import Counter

import numpy as np
import pytest

from tests.sim.stage import Stage, block, peasant, terrain, thing
from wayfield import Phase, Wait
from wayfield_protocol.codes import RouterKind

pytestmark = pytest.mark.usefixtures("each_model")

HALL, MINE = thing("town_hall", 384, 768, 0), thing("gold_mine", 1408, 768)
TREE = thing("tree", 1024, 768)


def working(*entities, workers, target=2, **more):
    stage = Stage([*entities, *workers], **more)
    stage.workers = list(range(len(entities) + 1, len(entities) + len(workers) + 1))
    stage.order("harvest", stage.workers, target=target)
    return stage


def trips(stage, since=0):
    counts = Counter(event.entity for event in stage.of("deposited") if event.tick > since)
    return [counts[worker] for worker in stage.workers]


def test_a_gold_trip_enters_at_the_footprint_stays_a_second_and_delivers_on_the_near_side():
    stage = working(HALL, MINE, workers=[peasant(800, 768)])
    stage.until(lambda: stage.of("deposited"), 100)
    assert stage.history(3, "phase").count(Phase.IN_MINE) == 10
    assert 1280 - 35 <= stage.track(3)[:, 0].max() <= 1280 - 16
    assert 576 + 16 <= stage.at(3)[0] <= 576 + 35
    assert (stage.sim.resources(0).gold, stage[2]["amount"], stage[3]["amount"]) == (10, 12_490, 0)


def test_a_load_is_delivered_at_a_corner_of_the_hall():
    stage = working(
        thing("town_hall", 384, 384, 0), thing("gold_mine", 1216, 1216), workers=[peasant(900, 900)]
    )
    stage.until(lambda: stage.of("deposited"), 100)
    assert stage.distance(3, (576, 576)) <= 36


def test_a_lumber_trip_takes_ten_chops():
    stage = working(HALL, TREE, workers=[peasant(800, 768)])
    stage.until(lambda: stage.of("deposited"), 200)
    assert stage.history(3, "amount").index(10) - stage.history(3, "amount").index(1) == 99
    assert (stage.sim.resources(0).lumber, stage[2]["amount"]) == (10, 40)


def test_lumber_goes_to_the_nearest_depot_that_takes_it_and_gold_never_to_a_mill():
    mill = thing("lumber_mill", 1024, 352, 0)
    stage = working(
        HALL, MINE, mill, thing("tree", 1408, 128), workers=[peasant(1200, 768), peasant(1300, 200)]
    )
    stage.order("harvest", 6, target=4)
    stage.step(200)
    assert {(e.reason, e.target) for e in stage.of("deposited")} == {("gold", 1), ("lumber", 3)}


def test_the_mine_takes_one_at_a_time_in_order_of_arrival():
    stage = working(HALL, MINE, workers=[peasant(1100 - 40 * i, 768) for i in (3, 1, 0, 2)])
    stage.step(60)
    assert max((rows["phase"] == Phase.IN_MINE).sum() for rows in stage.tracks) == 1
    entered = {unit: stage.history(unit, "phase").index(Phase.IN_MINE) for unit in stage.workers}
    assert sorted(entered, key=entered.get) == [5, 4, 6, 3]
    assert Wait.MINE in stage.history(3, "wait")


@pytest.mark.parametrize("source", [MINE, TREE])
def test_only_the_walk_to_a_tree_goes_round_other_units(source):
    stage = working(HALL, source, peasant(760, 768, 1), workers=[peasant(650, 768)])
    stage.until(lambda: stage.of("deposited"), 200)
    gaps = np.hypot(*(stage.track(4) - (760, 768)).T)[1:]
    outward = np.array(stage.history(4, "phase")) != Phase.RETURNING
    assert (gaps[outward][:20].min() >= 32) == (source is TREE)
    assert gaps[~outward].min() < 32


def test_workers_share_a_tree_and_go_round_one_that_is_chopping():
    stage = working(HALL, TREE, workers=[peasant(850, 768), peasant(700, 768)])
    stage.until(lambda: stage[3]["phase"] == stage[4]["phase"] == Phase.CHOPPING, 40)
    assert stage[3]["target"] == stage[4]["target"] == 2 and not stage.of("retargeted")


def test_a_farm_across_the_lane_is_walked_round_with_the_workers_radius():
    stage = working(HALL, MINE, workers=[peasant(620, 768)])
    stage.step(3)
    stage.script("spawn", kind="farm", owner=0, at=[960, 768])
    stage.until(lambda: len(stage.of("deposited")) == 2, 250)
    assert all(stage.sim.fits("peasant", x, y) for x, y in stage.track(3))
    assert RouterKind.SEARCH in stage.history(3, "router")


@pytest.mark.parametrize("direction", range(8))
def test_a_mine_with_one_side_blocked_pays_from_every_direction(direction):
    angle = direction * math.pi / 4
    hall = thing(
        "town_hall",
        1024 + 32 * round(20 * math.cos(angle)),
        1024 + 32 * round(20 * math.sin(angle)),
        0,
    )
    ground = terrain(64, 64, ("#", 36, 26, 38, 38))
    stage = working(
        hall,
        thing("gold_mine", 1024, 1024),
        workers=[peasant(100, 100 + 40 * i) for i in range(5)],
        ground=ground,
    )
    events = stage.sim.run(2500)
    ticks = [event.tick for event in events if event.type == "deposited"]
    assert len(ticks) >= 100 and max(np.diff([*ticks, 2500])) < 100


@pytest.mark.parametrize("count", [3, 30])
@pytest.mark.parametrize("collision", [False, True])
def test_nobody_starves_at_a_busy_mine(count, collision):
    stage = working(
        HALL, MINE, workers=block("peasant", 700, 600, 5, count, 48), worker_collision=collision
    )
    stage.step(1200)
    assert min(trips(stage, 400)) >= 1 and sum(trips(stage)) >= min(count * 10, 90)


@pytest.mark.parametrize("count", [3, 30])
def test_workers_on_one_tree_do_not_dance(count):
    grove = [thing("tree", 1024, 768 + 128 * i, amount=5000) for i in (0, 1, -1, 2, -2, 3, -3)]
    stage = working(HALL, *grove, workers=block("peasant", 620, 650, 5, count, 40))
    stage.step(1200)
    assert min(trips(stage)) >= 2
    for worker, made in zip(stage.workers, trips(stage), strict=True):
        steps = np.diff(stage.track(worker), axis=0)
        steps = steps[steps.any(axis=1)]
        reversals = ((steps[1:] * steps[:-1]).sum(axis=1) < 0).sum()
        assert reversals <= 8 * (made + 1)


@pytest.mark.parametrize("width", [1, 2, 4])
def test_a_depot_with_one_open_side_never_deadlocks(width):
    ground = terrain(
        64, 48, ("#", 0, 0, 22, 48), (".", 6, 18, 18, 30), (".", 18, 23, 22, 23 + width)
    )
    stage = working(
        HALL,
        MINE,
        workers=block("peasant", 850, 600, 2, 8, 48),
        ground=ground,
        worker_collision=True,
    )
    for start in (0, 1000, 2000):
        stage.step(1000)
        assert min(trips(stage, start)) >= 1


def forest(x, y, side):
    half = side // 2
    places = [(i, j) for i in range(-half, half + 1) for j in range(-half, half + 1)]
    return [thing("tree", x + 128 * i, y + 128 * j) for i, j in sorted(places, key=any)]


def test_a_buried_tree_falls_back_to_one_on_the_edge():
    stage = working(HALL, *forest(1408, 768, 5), workers=[peasant(700, 768)])
    stage.until(lambda: stage.of("deposited"), 250)
    assert [(e.reason, e.target) for e in stage.of("retargeted")] == [
        ("route_goal_out_of_range", 2)
    ]


def test_a_tree_across_water_falls_back_to_one_on_this_bank():
    ground = terrain(64, 48, ("~", 34, 0, 38, 48))
    stage = working(
        HALL,
        thing("tree", 1408, 768),
        thing("tree", 896, 1152),
        workers=[peasant(700, 768)],
        ground=ground,
    )
    stage.until(lambda: stage.of("deposited"), 250)
    assert stage.reasons("retargeted") == ["route_unreachable"] and stage[4]["target"] == 3


def test_a_tree_that_others_stand_round_falls_back_to_a_free_one():
    ring = [
        peasant(1024 + 110 * math.cos(a), 768 + 110 * math.sin(a), 1)
        for a in np.arange(20) * math.pi / 10
    ]
    stage = working(HALL, TREE, thing("tree", 1024, 1280), *ring, workers=[peasant(700, 768)])
    stage.until(lambda: stage.of("deposited"), 350)
    assert stage.reasons("retargeted") == ["movement_blocked"]


@pytest.mark.parametrize(
    ("source", "reason"), [(thing("tree", 1408, 768), "no_tree"), (MINE, "route_unreachable")]
)
def test_with_nothing_to_reach_the_order_fails_and_a_miner_keeps_its_target(source, reason):
    spare = thing("gold_mine", 896, 1280)
    stage = working(
        HALL,
        source,
        spare,
        workers=[peasant(700, 768)],
        ground=terrain(64, 48, ("~", 36, 0, 39, 48)),
    )
    stage.settle(5)
    assert stage.reasons("order_failed") == [reason] and not stage.of("retargeted")


def test_a_felled_tree_opens_the_ground_and_the_worker_takes_its_neighbour():
    stage = working(
        HALL, TREE | {"amount": 3}, thing("tree", 1152, 768), workers=[peasant(800, 768)]
    )
    stage.until(lambda: stage.of("deposited"), 250)
    assert stage.reasons("died") == ["depleted"] and stage.sim.fits("peasant", 1024, 768)
    assert (stage.of("deposited")[0].amount, stage[3]["amount"]) == (10, 43)


def test_an_emptied_mine_dies_and_its_last_gold_is_delivered():
    stage = working(HALL, MINE | {"amount": 25}, workers=block("peasant", 900, 700, 2, 4, 40))
    stage.settle(300)
    assert stage.sim.resources(0).gold == 25 and stage.reasons("order_failed") == ["depleted"] * 4


@pytest.mark.parametrize("lost", [1, 2, 5])
@pytest.mark.parametrize("source", [thing("gold_mine", 896, 768), thing("tree", 768, 768)])
def test_work_survives_any_loss_at_any_moment(source, lost):
    quick = {"peasant": {"chop_ticks": 1}}
    spares = thing("town_hall", 896, 256, 0), thing("tree", 896, 1152)
    for moment in range(1, 40, 3):
        stage = working(
            HALL, source, *spares, workers=[peasant(620, 760), peasant(620, 800)], kinds=quick
        )
        stage.step(moment)
        stage.script("remove", target=lost)
        stage.step(90)
        if source["kind"] == "gold_mine" and lost == 2:
            assert stage.reasons("order_failed") == ["target_gone"] * 2
            assert not (stage[6]["amount"] or stage[6]["hidden"])
        else:
            assert trips(stage, moment)[1] >= 1


def test_with_no_depot_a_worker_says_so_once_keeps_its_load_and_resumes():
    stage = working(
        HALL,
        MINE,
        workers=[peasant(1200, 740), peasant(1200, 800)],
        players=[{"gold": 500, "lumber": 500}],
        kinds={"town_hall": {"build_ticks": 20}},
    )
    stage.script("remove", target=1)
    stage.script("spawn", kind="peasant", owner=0, at=[700, 300])
    stage.step(100)
    assert [len(stage.of("no_depot", worker)) for worker in (3, 4)] == [1, 1]
    assert [(stage[w]["amount"], stage[w]["wait"]) for w in (3, 4)] == [(10, Wait.DEPOT)] * 2
    stage.order("build", 5, kind="town_hall", at=[384, 384])
    stage.until(lambda: min(trips(stage)) >= 2, 400)


def test_a_worker_delivers_its_load_before_fetching_the_other_resource():
    stage = working(HALL, TREE, thing("gold_mine", 1024, 1280), workers=[peasant(800, 768)])
    stage.until(lambda: stage[4]["amount"] == 3, 60)
    stage.order("harvest", 4, target=3)
    stage.until(lambda: len(stage.of("deposited")) == 2, 200)
    assert [(e.reason, e.amount) for e in stage.of("deposited")] == [("lumber", 3), ("gold", 10)]


def test_return_resources_delivers_and_ends():
    stage = working(HALL, TREE, workers=[peasant(800, 768)])
    stage.until(lambda: stage[3]["amount"] == 2, 60)
    stage.order("return_resources", 3)
    stage.settle(40)
    assert stage.sim.resources(0).lumber == 2 and len(stage.of("order_done")) == 1


def test_workers_stopped_on_top_of_each_other_step_apart():
    stage = working(HALL, MINE, workers=block("peasant", 1100, 700, 3, 9, 40))
    stage.step(25)
    stage.order("stop", stage.workers)
    stage.step()
    assert stage.overlaps
    stage.until(lambda: not stage.overlaps, 60)


def test_a_wisp_reaches_a_tree_among_others_and_harvests_without_a_depot():
    grove = [
        thing("tree", x, y)
        for x, y in [(1024, 768), (896, 832), (1024, 896), (1152, 768), (928, 640)]
    ]
    stage = working(*grove, workers=[thing("wisp", 700, 730, 0)], target=1)
    stage.until(lambda: len(stage.of("deposited")) == 2, 220)
    assert np.diff([event.tick for event in stage.of("deposited")]) == [80]
    assert (stage.sim.resources(0).lumber, stage[1]["amount"], stage.at(6)) == (10, 50, (1024, 768))


@pytest.mark.parametrize("to", [(1500, 768), (500, 768), (1024, 200)])
def test_a_wisp_leaves_its_trees_footprint(to):
    stage = Stage([TREE, thing("wisp", 1024, 768, 0)])
    assert stage.at(2) == (1024, 768)
    stage.order("move", 2, to=to)
    stage.settle(35)
    assert stage.at(2) == to
