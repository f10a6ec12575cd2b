"""When a follower that has stopped sets off again."""

import random

import pytest

from tests.sim.stage import Stage, block, peasant, terrain, thing

pytestmark = pytest.mark.usefixtures("each_model")

DEAD_END = terrain(64, 48, ("#", 20, 0, 64, 48), (".", 20, 20, 40, 22))


def rests(stage, units, ticks):
    return all((stage.track(unit)[-ticks:] == stage.at(unit)).all() for unit in units)


def test_a_chase_that_was_given_up_does_not_delay_a_later_follow():
    stage = Stage([thing("footman", 200, 400, 0), peasant(1200, 400)])
    stage.sim.world.entities[1].next_chase_tick = 500
    stage.sim = stage.sim.restore(stage.sim.save())
    stage.order("follow", 1, target=2)
    stage.step()
    assert stage.at(1)[0] > 200


def test_followers_close_up_once_the_crowd_in_front_has_gone():
    stage = Stage([*block("peasant", 1000, 672, 7, 7, 40), peasant(1260, 672)][::-1], DEAD_END)
    stage.script("spawn", kind="knight", owner=0, at=[700, 672])
    stage.order("follow", list(range(2, 9)), target=1)
    stage.step()
    stage.order("follow", 9, target=1)
    stage.step(150)
    assert stage.distance(9, stage.at(1)) > 160 + 48
    for unit in range(2, 9):
        stage.script("remove", target=unit)
    stage.step(60)
    assert stage.distance(9, stage.at(1)) <= 160 + 48


@pytest.mark.parametrize("seed", range(6))
def test_followers_in_a_dead_end_come_to_rest(seed):
    dice = random.Random(seed)
    kinds = [dice.choice(["footman", "knight", "peasant"]) for _ in range(6)]
    crowd = [thing(kind, 300, 400 + 90 * n, 0) for n, kind in enumerate(kinds)]
    stage = Stage([*crowd, peasant(1260, 672)], DEAD_END)
    stage.order("follow", list(range(1, 7)), target=7)
    stage.step(500)
    assert rests(stage, range(1, 7), 150)


def test_a_barred_follower_does_not_go_to_and_fro_between_two_barriers():
    """It can get round the first, and the bank opposite its leader lies before that."""
    river = terrain(64, 48, ("~", 28, 0, 36, 48), (".", 28, 6, 36, 7))
    holds = [peasant(1168, 700, 1), peasant(1024, 208, 1)]
    stage = Stage([peasant(1168, 1100), peasant(300, 1200), *holds], river)
    stage.order("hold", [3, 4], 1)
    stage.order("follow", 1, target=2)
    stage.step(600)
    assert rests(stage, [1], 300)


@pytest.mark.parametrize("rested", [False, True])
@pytest.mark.parametrize("put", [(370, 200), (420, 200)], ids=["in a wall", "behind one"])
def test_a_follower_that_is_put_down_walks_round_a_small_wall(put, rested):
    walls = terrain(64, 48, ("#", 8, 3, 12, 9), ("#", 14, 4, 15, 8))
    stage = Stage([peasant(660, 300), peasant(680, 200)], walls)
    stage.order("follow", 1, target=2)
    stage.step(30 * rested)
    stage.script("set_xy", 1, to=put)
    stage.step(30)
    assert stage.distance(1, stage.at(2)) < 160 + 32


def test_a_follower_goes_on_through_a_wall_once_its_pathing_is_off():
    stage = Stage([peasant(200, 200), peasant(900, 200)], terrain(64, 48, ("#", 10, 0, 12, 48)))
    stage.order("follow", 1, target=2)
    stage.step(50)
    stage.script("set_pathing", 1, value=False)
    stage.step(70)
    assert stage.distance(1, stage.at(2)) < 160 + 32
