"""Orders that are repeated, queued, or given at an awkward moment."""

import numpy as np
import pytest

import wayfield
from tests.sim.stage import Stage, peasant, terrain, thing
from wayfield_sim.world.capacity import reserve_entities
from wayfield_sim.world.records import CAPACITY

pytestmark = pytest.mark.usefixtures("each_model")


def test_a_script_removes_a_worker_from_inside_a_mine():
    stage = Stage([peasant(300, 300), peasant(260, 300), thing("gold_mine", 600, 300)])
    stage.order("harvest", [1, 2], target=3)
    stage.until(lambda: stage[1]["hidden"], 50)
    stage.script("remove", target=1)
    stage.until(lambda: stage[2]["amount"], 20)
    assert stage.reasons("died", 1) == ["removed"]


@pytest.mark.parametrize("speed", [270, 60])
def test_an_attack_move_gets_past_an_enemy_whose_way_round_leads_backwards(speed):
    stage = Stage(
        [thing("footman", 200, 200, 0), thing("farm", 1300, 520, 1)],
        terrain(96, 32, ("#", 8, 11, 96, 12)),
        kinds={"footman": {"speed": speed}},
    )
    stage.order("attack_move", 1, to=[2900, 200])
    assert [e.reason for e in stage.sim.run(3000) if e.type == "order_done"] == ["arrived"]


def test_repeating_a_groups_patrol_restarts_nothing():
    once, often = (Stage([peasant(200, 200), peasant(200, 260)]) for _ in range(2))
    once.order("patrol", [1, 2], to=[600, 200])
    once.step(80)
    for _ in range(80):
        often.order("patrol", [1, 2], to=[600, 200])
        often.step()
    assert np.array_equal(once.track(1), often.track(1))


def test_repeating_an_order_to_cut_a_buried_tree_restarts_nothing():
    trees = [thing("tree", 640 + 128 * i, 512 + 128 * j) for i in range(3) for j in range(3)]
    stage = Stage([peasant(200, 640), *trees])
    for _ in range(80):
        stage.order("harvest", 1, target=6)
        stage.step()
    assert len(stage.of("retargeted")) == 1
    assert stage[1]["amount"] > 0


def test_a_queued_stop_waits_for_training_and_is_not_refunded():
    stage = Stage([thing("town_hall", 600, 600, 0)], players=[{"gold": 500}])
    for _ in range(3):
        stage.order("train", 1, kind="peasant")
        stage.order("stop", 1, queue=True)
    stage.step(160)
    stage.order("stop", 1)
    stage.step()
    assert len(stage.of("trained")) == 1
    assert stage.sim.resources(0).gold == 425


def test_an_owned_mine_is_not_attacked_and_staves_off_no_defeat():
    theirs = [thing("gold_mine", 600, 300, 1), thing("farm", 1800, 1300, 1)]
    stage = Stage([thing("footman", 200, 200, 0), *theirs], victory=True)
    stage.step(50)
    assert stage[1]["idle"]
    stage.script("remove", target=3)
    stage.step()
    assert stage.sim.outcome.winners == (0,)


@pytest.mark.parametrize(
    ("order", "kind", "more"),
    [
        ("harvest", "gold_mine", {}),
        ("harvest", "tree", {}),
        ("use_gate", "way_gate", {"exit": [99, 99]}),
    ],
)
def test_an_order_does_not_reveal_that_its_target_has_gone_unseen(order, kind, more):
    entities = [peasant(200, 700), thing(kind, 3500, 700, **more)]
    there, gone = (Stage(entities, terrain(128, 48), fog=True) for _ in range(2))
    gone.script("remove", target=2)
    for stage in (there, gone):
        stage.order(order, 1, target=2)
        stage.step(80)
    assert np.array_equal(there.sim.observe(0), gone.sim.observe(0))
    gone.settle(80)
    assert len(gone.of("order_failed", 1)) == 1


@pytest.mark.parametrize("fault", ["footprint off the map", "no queue left"])
def test_a_save_that_would_send_a_kernel_out_of_bounds_is_refused(fault):
    sim = Stage([peasant(200, 200), thing("tree", 640, 384)]).sim
    if fault == "no queue left":
        reserve_entities(sim.world, CAPACITY)
        sim.world.clock.queue_rows = CAPACITY
    else:
        sim.world.fixtures[2].cell_x = 2000
    with pytest.raises(ValueError, match="contradict"):
        wayfield.Simulation.restore(sim.save())
