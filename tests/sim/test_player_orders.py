"""Partial orders, rallies on a target, cancelling, and what an owner is shown."""

import math

import pytest

from tests.sim.stage import Stage, peasant, thing
from wayfield import OrderType
from wayfield.orders import Cancel, Move, Rally
from wayfield_protocol.queues import RALLY_PLACE

RICH = [{"gold": 2000, "lumber": 2000}, {}]
QUICK = {"peasant": {"build_ticks": 10}, "footman": {"build_ticks": 10}}


def base(*more, **rules):
    return Stage([thing("town_hall", 600, 600, 0), *more], players=RICH, kinds=QUICK, **rules)


def refused(stage):
    return [(event.entity, event.reason) for event in stage.of("order_refused")]


def stock(stage):
    return stage.sim.resources(0).gold, stage.sim.resources(0).lumber


@pytest.mark.parametrize("partial", [False, True])
def test_a_dead_unit_is_named_in_the_refusal_or_left_out(partial):
    stage = Stage([peasant(200, 200), peasant(200, 260), peasant(200, 320)])
    stage.script("remove", target=2)
    stage.order("move", [1, 2, 3], to=[900, 200], partial=partial)
    stage.step()
    assert refused(stage) == ([] if partial else [(2, "not_your_unit")])
    assert stage.sim.entities()["idle"].tolist() == [not partial] * 2


@pytest.mark.parametrize("partial", [False, True])
def test_a_footman_among_archers_is_named_or_left_out_of_an_attack_on_a_flyer(partial):
    ours = [thing(kind, 200, y, 0) for kind, y in (("archer", 200), ("footman", 300))]
    stage = Stage([*ours, thing("archer", 200, 400, 0), thing("gryphon", 1800, 300, 1)])
    stage.order("attack", [1, 2, 3], target=4, partial=partial)
    stage.step()
    assert refused(stage) == ([] if partial else [(2, "wrong_target")])
    assert stage.sim.entities()["target"][:3].tolist() == [4 * partial, 0, 4 * partial]


def test_a_partial_order_that_nobody_can_obey_is_refused():
    stage = base(peasant(200, 200, 1))
    stage.sim.submit(0, Move((2, 99), (900, 200), partial=True))
    stage.sim.submit(0, Move((1, 2), (900, 200), partial=True))
    stage.step()
    assert refused(stage) == [(2, "not_your_unit"), (1, "not_capable")] and stage[2]["idle"]


def test_partial_training_goes_as_far_as_the_money():
    stage = Stage(
        [thing("town_hall", x, 600, 0) for x in (400, 1000, 1600)], players=[{"gold": 160}]
    )
    stage.order("train", [1, 2, 3], kind="peasant", partial=True)
    stage.step()
    assert stage.sim.entities()["idle"].tolist() == [False, False, True]
    assert stock(stage)[0] == 10


@pytest.mark.usefixtures("each_model")
@pytest.mark.parametrize(("source", "resource"), [("gold_mine", "gold"), ("tree", "lumber")])
def test_new_workers_harvest_what_the_rally_is_on(source, resource):
    stage = base(thing(source, 1280, 640))
    stage.sim.submit(0, Rally((1,), target=2))
    stage.order("train", 1, kind="peasant")
    stage.until(lambda: stage.of("deposited"), 250)
    assert stage.reasons("deposited", 3) == [resource]


def test_a_rally_on_a_fallen_tree_leads_to_the_next():
    stage = base(thing("tree", 1280, 640), thing("tree", 1280, 900))
    stage.order("rally", 1, target=2)
    stage.script("remove", target=2)
    stage.order("train", 1, kind="peasant")
    stage.step(15)
    assert (stage[4]["order"], stage[4]["target"]) == (OrderType.HARVEST, 3)


def test_a_rally_on_a_unit_is_followed_and_is_a_point_once_it_is_gone():
    stage = base(peasant(1500, 600))
    stage.order("rally", 1, target=2)
    stage.order("train", 1, kind="peasant")
    stage.step(12)
    assert (stage[3]["order"], stage[3]["target"]) == (OrderType.FOLLOW, 2)
    stage.script("remove", target=2)
    stage.order("train", 1, kind="peasant")
    stage.settle(90)
    assert stage.at(4) == (1500, 600)


def test_a_soldier_walks_to_a_mine_that_the_rally_is_on():
    stage = base(thing("barracks", 600, 1200, 0), thing("gold_mine", 1400, 1200))
    stage.order("rally", 2, target=3)
    stage.order("train", 2, kind="footman")
    stage.settle(70)
    assert stage.reasons("order_done", 4) == ["closest_reachable"]


def test_a_rally_takes_one_known_place():
    stage = base(peasant(2000, 1500, 1), fog=True)
    for fields in ({}, {"to": [900, 900], "target": 2}):
        with pytest.raises(ValueError, match="either `to` or `target`"):
            stage.order("rally", 1, **fields)
    for target in (0, 2, 99):
        stage.order("rally", 1, target=target)
    stage.step()
    assert refused(stage) == [(1, "no_such_target")] * 3


@pytest.mark.parametrize(
    ("index", "left"), [(0, "archer footman"), (1, "footman footman"), (2, "footman archer")]
)
def test_cancel_refunds_one_entry_of_the_queue(index, left):
    stage = base(thing("barracks", 600, 1200, 0))
    for kind in ("footman", "archer", "footman"):
        stage.order("train", 2, kind=kind)
    stage.step(3)
    stage.sim.submit(0, Cancel((2,), index))
    stage.step()
    assert stage.sim.queues()["kind"].tolist() == left.split()
    price = sum(stage.sim.scenario.kinds[kind].gold for kind in left.split())
    assert stock(stage)[0] == 2000 - price and stage.reasons("order_failed") == ["cancelled"]


def test_cancel_removes_an_unfinished_building_and_refunds_it():
    stage = base(peasant(1200, 600))
    stage.order("build", 2, kind="farm", at=[1400, 600])
    stage.until(lambda: stage.of("build_started"), 30)
    assert stock(stage) != (2000, 2000)
    stage.order("cancel", 3)
    stage.step()
    assert stock(stage) == (2000, 2000) and stage.reasons("died", 3) == ["cancelled"]
    assert stage.reasons("order_failed", 2) == ["target_gone"]
    assert stage.sim.fits("peasant", 1400, 600)


def test_cancel_needs_something_to_cancel():
    stage = base(peasant(1200, 600))
    stage.order("cancel", 1)
    stage.order("cancel", 2, index=0)
    stage.order("cancel", 1, index=0)
    stage.order("train", 1, kind="peasant")
    for index in (1, -1, 1 << 62):
        stage.order("cancel", 1, index=index)
    stage.step()
    assert refused(stage) == [(1, "not_capable"), (2, "not_capable"), *[(1, "bad_value")] * 4]


@pytest.mark.usefixtures("each_model")
@pytest.mark.parametrize(
    ("worker", "source"), [("peasant", "gold_mine"), ("peasant", "tree"), ("wisp", "tree")]
)
def test_an_order_queued_behind_harvest_starts_after_the_present_trip(worker, source):
    stage = base(thing(worker, 900, 600, 0), thing(source, 1280, 640))
    stage.order("harvest", 2, target=3)
    stage.step(5)
    if worker == "wisp":
        stage.order("move", 2, to=[900, 1200], queue=True)
    else:
        stage.order("build", 2, kind="farm", at=[900, 1200], queue=True)
    stage.until(lambda: stage.at(2)[1] > 1000, 250)
    (delivery,), (done,) = stage.of("deposited"), stage.of("order_done")
    assert (done.order, done.tick) == ("harvest", delivery.tick)


def test_a_worker_with_no_depot_goes_on_to_build_the_one_that_is_queued():
    stage = Stage([peasant(900, 600), thing("gold_mine", 1280, 640)], players=RICH)
    stage.order("harvest", 1, target=2)
    stage.order("build", 1, kind="town_hall", at=[500, 600], queue=True)
    stage.until(lambda: stage.of("build_started"), 90)
    assert stage[1]["amount"] == 10


@pytest.mark.usefixtures("each_model")
@pytest.mark.parametrize(("facing", "shown"), [(0, 0), (180, 180), (-90, 270), (450.0, 90)])
def test_a_move_ends_with_the_facing_that_it_gives(facing, shown):
    stage = Stage([peasant(200, 200), peasant(200, 260)])
    stage.order("move", [1, 2], to=[600, 400], facing=facing)
    stage.settle(50)
    assert stage.sim.entities()["facing"].tolist() == [shown] * 2
    assert stage.reasons("order_done") == ["arrived"] * 2


def test_a_facing_must_be_finite_and_a_new_one_is_no_repeat():
    stage = Stage([peasant(200, 200)])
    for facing in (90, 180, math.nan):
        stage.order("move", 1, to=[300, 200], facing=facing)
    stage.settle(20)
    assert refused(stage) == [(1, "bad_value")] and stage[1]["facing"] == 180


@pytest.mark.parametrize("fog", [False, True])
def test_only_the_owner_sees_cooldown_queues_progress_and_rally(fog):
    stage = base(thing("footman", 1000, 600, 0), peasant(1070, 600, 1), fog=fog)
    stage.order("rally", 1, to=[900, 900])
    for _ in range(2):
        stage.order("train", 1, kind="peasant")
    stage.order("attack", 2, target=3)
    stage.order("move", 2, to=[300, 200], queue=True)
    stage.step(5)
    columns = ["reload_tick", "queued", "product", "progress"]
    hall, footman = stage.sim.observe(0)[columns][:2].tolist()
    kinds = stage.sim.scenario.kinds
    assert hall == (0, 1, list(kinds).index("peasant"), 50)
    assert 5 < footman[0] <= 5 + kinds["footman"].cooldown and footman[1:] == (1, 0, 0)
    assert stage.sim.queues(0).tolist() == [
        (1, 0, OrderType.TRAIN, 0, "peasant", 0, 0, ""),
        (1, 1, OrderType.TRAIN, 0, "peasant", 0, 0, ""),
        (1, RALLY_PLACE, OrderType.RALLY, 0, "", 900, 900, ""),
        (2, 1, OrderType.MOVE, 0, "", 300, 200, ""),
    ]
    assert stage.sim.observe(1)[columns][:2].tolist() == [(0, 0, 0, 0)] * 2
    assert not len(stage.sim.queues(1))


def test_the_queue_table_is_never_out_of_date():
    stage = base(peasant(1000, 600))
    given = {
        1: ("train", 1, {"kind": "peasant"}),
        2: ("train", 1, {"kind": "peasant"}),
        3: ("move", 2, {"to": [1100, 600]}),
        4: ("move", 2, {"to": [1200, 600], "queue": True}),
        14: ("hold", 2, {"queue": True}),
        15: ("move", 2, {"to": [1200, 600]}),
        25: ("rally", 1, {"target": 2}),
        27: ("remove", None, {"target": 1}),
    }
    for tick in range(30):
        if tick in given:
            stage.script(*given[tick][:2], **given[tick][2])
        stage.step()
        fresh = type(stage.sim).restore(stage.sim.save())
        assert stage.sim.queues().tolist() == fresh.queues().tolist(), tick
