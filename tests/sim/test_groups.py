"""A group on the march: its pace, its one way, its ranks, and what does not stop it."""

import math

import numpy as np
import pytest

import wayfield
from tests.sim.stage import Stage, block, peasant, terrain, thing
from wayfield import Wait

pytestmark = pytest.mark.usefixtures("each_model")

FIELD = terrain(128, 96)


def ids(first, last):
    return list(range(first, last + 1))


def strides(stage, unit, ticks):
    return np.hypot(*np.diff(stage.track(unit)[-ticks - 1 :], axis=0).T).round().tolist()


def mixed_pace(*more):
    kinds = ("knight", "footman", "peasant")
    return Stage(
        [*(thing(kind, 200, 400 + 200 * n, 0) for n, kind in enumerate(kinds)), *more], FIELD
    )


@pytest.mark.parametrize("how", ["dies", "is sent elsewhere", "is left out of a repeat"])
def test_the_pace_is_that_of_the_slowest_still_in_the_group(how):
    stage = mixed_pace(thing("knight", 200, 1000, 0))
    stage.order("move", [1, 2, 3], to=[3800, 600])
    stage.step(15)
    assert strides(stage, 1, 3) == [19] * 3
    if how == "dies":
        stage.script("remove", target=3)
    elif how == "is sent elsewhere":
        stage.order("move", 3, to=[200, 2000])
    else:
        stage.order("move", [1, 2, 4], to=[3800, 600])
    stage.step(8)
    assert strides(stage, 1, 3) == [27] * 3


def test_a_queued_march_does_not_keep_the_pace_of_one_who_died_before_it():
    stage = mixed_pace()
    stage.order("move", [1, 2, 3], to=[500, 600])
    stage.order("move", [1, 2, 3], to=[3800, 600], queue=True)
    stage.step(2)
    for unit in (2, 3):
        stage.script("remove", target=unit)
    stage.step(30)
    assert strides(stage, 1, 3) == [35] * 3


def test_groups_sent_to_one_point_keep_their_own_paces_across_a_save():
    stage = mixed_pace(thing("knight", 200, 1600, 0), peasant(200, 1800))
    stage.order("move", [1, 3], to=[3800, 600])
    stage.order("move", [4, 5], to=[3800, 600])
    stage.step(10)
    stage.script("remove", target=3)
    stage.step()
    copy = wayfield.Simulation.restore(stage.sim.save())
    stage.step(5)
    copy.run(5)
    assert (strides(stage, 1, 2), strides(stage, 4, 2)) == ([35] * 2, [19] * 2)
    assert copy.state_hash() == stage.sim.state_hash()


@pytest.mark.parametrize("routing", ["auto", "field", "sectors"])
@pytest.mark.parametrize(
    ("kinds", "side"), [(["footman"], 3), (["footman"], 5), (["peasant", "footman", "archer"], 4)]
)
def test_a_tight_group_keeps_to_one_side_of_an_obstacle_squarely_in_its_way(kinds, side, routing):
    corner = 1536 - 35 * (side - 1)
    units = [
        each | {"kind": kinds[n % len(kinds)]}
        for n, each in enumerate(block("footman", 400, corner, side, side * side, 70))
    ]
    stage = Stage(units, terrain(96, 96, ("#", 40, 38, 50, 58)), routing=routing)
    stage.order("move", ids(1, len(units)), to=[2600, 1536])
    events = []
    sides = {}
    while len(events) < len(units) and stage.sim.tick < 400:
        events += [each for each in stage.sim.step() if each.type == "order_done"]
        rows = stage.sim.entities()
        sides |= {int(each["id"]): each["y"] > 1536 for each in rows[abs(rows["x"] - 1440) < 100]}
    assert len(sides) == len(events) == len(units) and len(set(sides.values())) == 1


def army():
    """Facing east, with the footmen ahead."""
    ranks = block("footman", 2070, 1400, 2, 8, 70) + block("archer", 1930, 1400, 2, 8, 70)
    return Stage(ranks, FIELD)


def lead_of_melee(stage, degrees):
    """How far the footmen are ahead of the archers: on average, and at the least."""
    rows = stage.sim.entities()
    ahead = rows["x"] * math.cos(math.radians(degrees)) + rows["y"] * math.sin(
        math.radians(degrees)
    )
    return ahead[:8].mean() - ahead[8:].mean(), ahead[:8].min() - ahead[8:].max()


@pytest.mark.parametrize("degrees", [0, 90, 180, 235])
def test_melee_units_lead_on_the_way_and_at_the_end_whichever_way_an_army_turns(degrees):
    stage = army()
    way = np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))])
    stage.order("attack_move", ids(1, 16), to=(2035, 1505) + 1300 * way)
    stage.step(45)
    assert lead_of_melee(stage, degrees)[0] > 70
    stage.settle(100)
    assert lead_of_melee(stage, degrees)[1] > 0


def test_an_army_that_is_already_in_order_sets_off_at_once():
    stage = army()
    stage.order("move", ids(1, 16), to=[3500, 1505])
    stage.step()
    assert Wait.LEADER not in stage.sim.entities()["wait"]


@pytest.mark.parametrize("facing", [90, 180])
def test_a_given_facing_turns_the_whole_block(facing):
    stage = army()
    stage.order("move", ids(1, 16), to=[3400, 1505], facing=facing)
    stage.settle(200)
    assert lead_of_melee(stage, facing)[0] > 100


def test_the_block_faces_the_way_that_it_arrives_round_a_cliff():
    ranks = block("footman", 600, 300, 2, 8, 70) + block("archer", 460, 300, 2, 8, 70)
    stage = Stage(ranks, terrain(96, 64, ("#", 0, 28, 60, 32)))
    stage.order("move", ids(1, 16), to=[600, 1300])
    stage.settle(260)
    assert lead_of_melee(stage, 170)[0] > 100


def test_a_wedged_friend_far_from_the_goal_does_not_cancel_a_move():
    ground = terrain(80, 48, ("#", 20, 0, 40, 48), (".", 20, 20, 40, 21))
    units = [peasant(300, 656), peasant(900, 656), peasant(932, 656, 1)]
    stage = Stage(units, ground, kinds={"peasant": {"damage": 0}})
    stage.order("hold", 3, 1)
    stage.order("move", 1, to=[2100, 656])
    events = stage.sim.run(900)
    assert [each.type for each in events if each.entity == 1] == ["blocked"]
    stage.script("remove", target=3)
    stage.settle(300, [1])
    assert stage.reasons("order_done", 1) == ["arrived"]


def depths_in_the_swamp(policy, seed):
    """For each tick, how far each of a crowd is inside the dear ground that its route skirts."""
    rng = np.random.default_rng(seed)
    crowd = block("peasant", 200, 700, 8, 64, 40)
    scenario = {
        "size": [128, 64],
        "rules": {"crowd_policy": policy},
        "entity": [each | {"at": each["at"] + rng.uniform(-3, 3, 2)} for each in crowd],
        "cost": [{"from": [800, 0], "to": [3200, 1024], "value": 20}],
    }
    sim = wayfield.Simulation(wayfield.load_scenario(scenario))
    sim.submit(0, {"type": "move", "units": ids(1, 64), "to": [3700, 800]})
    depths = []
    while not depths or (sim.observe()["order"].any() and sim.tick < 600):
        sim.step()
        x, y = sim.entities()["x"], sim.entities()["y"]
        depths.append(np.minimum.reduce([x - 800, 3200 - x, 1024 - y]))
    assert sim.tick < 600
    return np.array(depths)


def test_units_that_are_jostled_into_dear_ground_leave_it():
    inside = depths_in_the_swamp(Stage.policy, 1) > 16
    assert inside.sum(axis=0).max() <= 15
