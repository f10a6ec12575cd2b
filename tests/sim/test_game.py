"""Fighting, building, training, victory, and the orders that are refused."""

import math

import numpy as np
import pytest

import wayfield
from tests.sim.stage import Stage, block, peasant, terrain, thing
from wayfield import Phase, Wait

pytestmark = pytest.mark.usefixtures("each_model")

RICH = [{"gold": 2000, "lumber": 1000}, {}]
QUICK = {name: {"build_ticks": 20} for name in ("farm", "peasant", "frigate", "footman")}


def test_an_attack_on_a_building_is_measured_to_its_footprint():
    stage = Stage([thing("footman", 200, 768, 0), thing("town_hall", 1024, 768, 0, hp=40)])
    stage.order("attack", 1, target=2)
    stage.settle(100)
    assert 832 - 31 - 60 <= stage.at(1)[0] <= 832 - 31
    assert stage.reasons("died") == stage.reasons("order_done") == ["killed"]


def test_a_chase_routes_with_the_attackers_radius():
    ground = terrain(64, 48, ("#", 30, 0, 34, 40), (".", 30, 10, 34, 11))
    stage = Stage([thing("footman", 800, 336, 0), peasant(1300, 336, 1, hp=10)], ground)
    stage.order("attack", 1, target=2)
    stage.settle(150)
    assert not stage.alive(2) and stage.track(1)[:, 1].max() > 1280


@pytest.mark.parametrize("target", [peasant(1300, 768, 1), thing("farm", 1344, 768, 1)])
@pytest.mark.parametrize(("kind", "hits"), [("footman", False), ("archer", True)])
def test_the_end_of_a_route_is_not_range(kind, hits, target):
    stage = Stage(
        [thing(kind, 200, 768, 0), target | {"hp": 30}], terrain(64, 48, ("~", 30, 0, 36, 48))
    )
    stage.order("attack", 1, target=2)
    stage.until(lambda: stage.of("order_done") or stage.of("order_failed"), 100)
    assert stage.alive(2) != hits
    assert stage.reasons("order_failed") == ([] if hits else ["route_unreachable"])


def test_a_pursuer_closes_on_a_slightly_slower_foe_without_stopping_and_starting():
    stage = Stage(
        [thing("footman", 100, 400, 0), peasant(215, 400, 1)],
        terrain(256, 24),
        kinds={"peasant": {"speed": 250}},
    )
    stage.order("move", 2, 1, to=[8000, 400])
    stage.order("attack", 1, target=2)
    stage.step(120)
    assert stage[2]["hp"] <= 220 - 6 * 12
    assert (np.diff(stage.track(1)[:, 0]) > 0).all()


def test_idle_fighters_and_towers_take_the_nearest_enemy_that_they_can_hit():
    ours = [thing("footman", 400, 400, 0), thing("tower", 1600, 1280, 0)]
    theirs = [peasant(800, 400, 1), peasant(400, 700, 1), thing("gryphon", 1600, 700, 1, hp=1)]
    stage = Stage(
        [*ours, *theirs, peasant(450, 480, None), peasant(350, 480, 2)],
        players=[{"team": 0}, {"team": 1}, {"team": 0}],
    )
    stage.until(lambda: not stage.alive(3), 800)
    assert [event.entity for event in stage.of("died")] == [5, 4, 3]
    stage.settle(30)
    assert stage.at(1) == (400, 400) and not stage.of("order_done")


def test_a_unit_on_hold_strikes_but_does_not_chase():
    stage = Stage(
        [thing("footman", 400, 400, 0), peasant(480, 400, 1, hp=20), peasant(700, 400, 1)]
    )
    stage.order("hold", 1)
    stage.step(60)
    assert (stage.alive(2), stage[3]["hp"], stage.at(1)) == (False, 220, (400, 400))


def test_attack_move_fights_on_the_way_and_a_plain_move_does_not():
    for order, survives in (("attack_move", False), ("move", True)):
        stage = Stage([thing("knight", 100, 400, 0), peasant(800, 700, 1, hp=60)])
        stage.order(order, 1, to=[1900, 400])
        stage.settle(150)
        assert stage.alive(2) == survives and stage.at(1) == (1900, 400)


def test_damage_comes_from_the_seed():
    def wounds(seed):
        stage = Stage([thing("knight", 400, 400, 0), thing("farm", 512, 384, 1)], seed=seed)
        stage.step(100)
        return stage.history(2, "hp")

    assert wounds(1) == wounds(1) != wounds(2)


def test_a_farm_is_paid_for_built_and_feeds():
    stage = Stage([peasant(200, 400)], players=RICH, kinds=QUICK)
    stage.order("build", 1, kind="farm", at=[650, 390])
    stage.until(lambda: stage.of("build_started"), 30)
    assert (
        stage[2]["unfinished"]
        and stage.at(2) == (640, 384)
        and stage.sim.resources(0).food_cap == 0
    )
    assert stage.settle(30) == 21
    purse = stage.sim.resources(0)
    assert (purse.gold, purse.lumber, purse.food_cap, stage[2]["hp"]) == (1920, 980, 6, 500)


def test_helpers_share_one_building_and_repair_finishes_an_abandoned_one():
    stage = Stage([peasant(500, 400), peasant(500, 340)], players=RICH, kinds=QUICK)
    stage.order("build", [1, 2], kind="farm", at=[640, 384])
    stage.step(8)
    stage.order("stop", [1, 2])
    stage.step(30)
    assert stage[3]["unfinished"] and stage.sim.resources(0).gold == 1920
    stage.order("repair", 1, target=3)
    stage.settle(30)
    assert stage.of("build_done") and stage[3]["hp"] == 500


def test_repair_restores_a_damaged_building():
    stage = Stage([peasant(200, 400), thing("farm", 640, 384, 0, hp=100)], kinds=QUICK)
    stage.order("repair", 1, target=2)
    stage.settle(60)
    assert stage[2]["hp"] == 500


def test_a_building_displaces_the_friends_under_it_and_they_resume():
    stage = Stage([peasant(740, 768), peasant(1010, 768), peasant(1024, 700)], players=RICH)
    stage.order("move", 2, to=[1800, 768])
    stage.order("build", 1, kind="town_hall", at=[1024, 768])
    stage.until(lambda: stage.of("build_started"), 10)
    stage.assert_nobody_in_a_wall()
    assert {event.entity for event in stage.of("displaced")} == {2, 3}
    stage.settle(100, [2])
    assert stage.at(2) == (1800, 768)


def test_a_builder_that_closes_its_own_pocket_ends_on_the_open_side():
    ground = terrain(64, 48, ("#", 0, 4, 12, 6))
    stage = Stage([peasant(60, 60)], ground, RICH, QUICK)
    stage.order("build", 1, kind="farm", at=[320, 64])
    stage.settle(60)
    assert stage.of("build_done") and stage.at(1)[0] >= 400


def test_a_builder_with_no_open_side_is_reported_enclosed():
    ground = terrain(64, 48, ("#", 0, 4, 64, 48), ("#", 7, 0, 64, 4))
    stage = Stage([peasant(40, 60)], ground, RICH, QUICK)
    stage.order("build", 1, kind="farm", at=[160, 64])
    stage.settle(60)
    assert len(stage.of("enclosed", 1)) == 1


def test_a_site_that_is_taken_on_the_way_fails_the_order_and_costs_nothing():
    stage = Stage([peasant(200, 400), peasant(1024, 800, 1)], players=RICH)
    stage.order("build", 1, kind="farm", at=[1024, 384])
    stage.order("move", 2, 1, to=[1024, 384])
    stage.settle(60)
    assert stage.reasons("order_failed") == ["site_blocked"] and stage.sim.resources(0).gold == 2000


def test_trained_units_come_out_in_turn_and_walk_to_the_rally_point():
    stage = Stage([thing("town_hall", 640, 768, 0)], players=RICH, kinds=QUICK)
    stage.order("rally", 1, to=[1400, 768])
    for _ in range(3):
        stage.order("train", 1, kind="peasant")
    stage.until(lambda: len(stage.of("trained")) == 3, 60)
    assert [event.tick for event in stage.of("trained")] == [20, 40, 60]
    stage.settle(80)
    assert all(stage.distance(unit, (1400, 768)) < 80 for unit in (2, 3, 4))
    assert stage.track(2)[0][0] > 832 and stage.sim.resources(0).food_used == 3


@pytest.mark.parametrize("water", [True, False])
def test_a_ship_comes_out_on_water_or_waits_for_some(water):
    ground = terrain(64, 48, *[("~", 30, 0, 64, 48)] * water)
    stage = Stage([thing("barracks", 640, 768, 0), thing("farm", 128, 128, 0)], ground, RICH, QUICK)
    stage.order("train", 1, kind="frigate")
    stage.step(40)
    stage.assert_nobody_in_a_wall()
    assert stage.alive(3) == water and (stage[1]["wait"] == Wait.EXIT) != water


def test_training_waits_for_food_and_stop_refunds_it():
    stage = Stage(
        [thing("barracks", 640, 768, 0), thing("farm", 128, 128, 0)], players=RICH, kinds=QUICK
    )
    for _ in range(5):
        stage.order("train", 1, kind="footman")
    stage.step(100)
    assert len(stage.of("trained")) == 3 and stage[1]["wait"] == Wait.FOOD
    stage.order("stop", 1)
    stage.step()
    assert stage.sim.resources(0).gold == 2000 - 3 * 135 and stage[1]["phase"] == Phase.NONE


def test_a_team_wins_when_the_last_enemy_building_falls():
    farms = [thing("farm", 128 + 512 * seat, 128, seat) for seat in range(3)]
    stage = Stage(
        [*farms, peasant(900, 900, 2)], players=[{"team": 5}, {"team": 5}, {}], victory=True
    )
    stage.script("remove", target=1)
    stage.step()
    assert stage.sim.outcome is None
    stage.script("remove", target=3)
    stage.step(3)
    assert stage.sim.outcome.winners == (0, 1) and len(stage.of("match_over")) == 1
    assert [event.player for event in stage.of("defeated")] == [2]


def test_resigning_ends_the_match_and_the_players_orders():
    stage = Stage([peasant(200, 400), peasant(900, 900, 1)])
    stage.order("resign", player=1)
    stage.order("move", 2, 1, to=[100, 100])
    stage.step()
    assert stage.sim.outcome.winners == (0,) and stage.reasons("order_refused") == ["out_of_game"]


def _town():
    ours = [peasant(200, 400), thing("footman", 300, 400, 0), thing("barracks", 640, 1152, 0)]
    others = [peasant(1800, 1300, 1), thing("gryphon", 1900, 200, 1), thing("gold_mine", 1280, 384)]
    stage = Stage([*ours, *others, peasant(100, 100)], players=[{"gold": 140, "lumber": 20}, {}])
    stage.script("remove", target=7)
    stage.step()
    return stage


@pytest.mark.parametrize(
    ("player", "order", "reason"),
    [
        (0, {"type": "move", "units": [4], "to": [5, 5]}, "not_your_unit"),
        (0, {"type": "move", "units": [1, 4], "to": [5, 5]}, "not_your_unit"),
        (0, {"type": "move", "units": [7], "to": [5, 5]}, "not_your_unit"),
        (0, {"type": "move", "units": [0, 2**32 - 1], "to": [5, 5]}, "not_your_unit"),
        (1, {"type": "rally", "units": [3], "to": [5, 5]}, "not_your_unit"),
        (0, {"type": "move", "units": [3], "to": [5, 5]}, "not_capable"),
        (0, {"type": "move", "units": [1], "to": [2048, 5]}, "off_map"),
        (0, {"type": "move", "units": [1], "to": [-0.001, 5]}, "off_map"),
        (0, {"type": "move", "units": [1], "to": [math.nan, 5]}, "off_map"),
        (0, {"type": "patrol", "units": [1], "to": [5, math.inf]}, "off_map"),
        (0, {"type": "attack", "units": [2], "target": 7}, "no_such_target"),
        (0, {"type": "attack", "units": [2], "target": 2**32 - 1}, "no_such_target"),
        (0, {"type": "attack", "units": [2], "target": 2}, "wrong_target"),
        (0, {"type": "attack", "units": [2], "target": 5}, "wrong_target"),
        (0, {"type": "harvest", "units": [1], "target": 3}, "wrong_target"),
        (0, {"type": "harvest", "units": [1, 2], "target": 6}, "not_capable"),
        (0, {"type": "repair", "units": [1], "target": 2}, "wrong_target"),
        (0, {"type": "use_gate", "units": [1], "target": 3}, "wrong_target"),
        (0, {"type": "return_resources", "units": [1]}, "no_cargo"),
        (
            0,
            {"type": "build", "units": [1], "kind": "barracks", "at": [900, 800]},
            "not_enough_gold",
        ),
        (
            0,
            {"type": "build", "units": [1], "kind": "tower", "at": [900, 800]},
            "not_enough_lumber",
        ),
        (0, {"type": "build", "units": [1], "kind": "farm", "at": [1056, 384]}, "site_blocked"),
        (0, {"type": "build", "units": [1], "kind": "farm", "at": [1800, 1300]}, "site_blocked"),
        (0, {"type": "build", "units": [1], "kind": "farm", "at": [10, 800]}, "site_blocked"),
        (0, {"type": "build", "units": [1], "kind": "tree", "at": [900, 800]}, "not_capable"),
        (0, {"type": "build", "units": [1], "kind": "castle", "at": [900, 800]}, "unknown_kind"),
        (0, {"type": "train", "units": [3], "kind": "footman"}, "not_enough_food"),
        (0, {"type": "train", "units": [3], "kind": "peasant"}, "not_capable"),
        (0, {"type": "defend", "units": [1]}, "not_capable"),
        (0, {"type": "remove", "target": 4}, "script_only"),
        (9, {"type": "stop", "units": [1]}, "no_such_player"),
        (-1, {"type": "remove", "target": 4}, "no_such_player"),
        (None, {"type": "spawn", "kind": "tree", "owner": 9, "at": [5, 5]}, "no_such_player"),
        (None, {"type": "set_elevator", "units": [3], "value": 4}, "bad_value"),
        (None, {"type": "set_prop_window", "units": [1], "value": math.nan}, "bad_value"),
    ],
)
def test_an_illegal_order_is_refused_with_its_reason_and_changes_nothing(player, order, reason):
    stage, untouched = _town(), _town()
    stage.sim.submit(player, order)
    stage.step(), untouched.step()
    assert stage.reasons("order_refused") == list(stage.sim.refusals) == [reason]
    assert stage.sim.state_hash() == untouched.sim.state_hash()


def test_the_seventeenth_queued_order_is_refused():
    stage = Stage(block("peasant", 200, 400, 1, 1, 0))
    for place in range(18):
        stage.order("move", 1, to=[300 + 20 * place, 400], queue=True)
    stage.settle(100)
    assert stage.reasons("order_refused") == ["queue_full"] and len(stage.of("order_done")) == 17


@pytest.mark.parametrize(
    "order",
    [
        {"type": "dance", "units": [1]},
        {"type": "move", "units": [1]},
        {"type": "move", "units": [], "to": [1, 1]},
        {"type": "move", "units": [1], "to": [1, 1], "speed": 3},
        {"type": "move", "units": ["1"], "to": [1, 1]},
        wayfield.orders.Move(units=(1,), to=(1, 2, 3)),
        "stop",
    ],
)
def test_a_malformed_order_raises(order):
    with pytest.raises(ValueError, match="malformed order"):
        _town().sim.submit(0, order)


def test_orders_take_typed_classes_and_numpy_values():
    stage = _town()
    ours = stage.sim.entities("peasant")[:1]
    stage.sim.submit(
        np.int64(0), wayfield.orders.Move(units=ours["id"], to=(ours["x"][0], np.float32(500)))
    )
    stage.settle(30)
    assert stage.at(1) == (200, 500)
