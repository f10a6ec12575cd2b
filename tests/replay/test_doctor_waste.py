"""Detours, falls in income, and the list of what was excused."""

import pytest

import wayfield
from tests.replay.hand_made import A, Stage, walking_to
from tests.replay.helpers import ECONOMY, MINE, economy
from tests.replay.scenes import FENCED, HALL, NEAR, WORKER, fenced, order, recorded, sealed_in
from wayfield_lab.doctor.diagnosis import diagnose
from wayfield_lab.replays.frames import simulated
from wayfield_protocol.codes import OrderType, Phase


def examined(table, ticks):
    scenario = wayfield.load_scenario(table)
    return diagnose(scenario, simulated(scenario, 0, ticks))


def causes(found):
    return [(each.kind, each.cause) for each in found]


@pytest.mark.parametrize("policy", ["flow", "queue_pass_right"])
def test_a_tree_behind_a_fence_is_a_detour_once(policy):
    table = fenced(order("harvest", [WORKER], target=FENCED), rules={"crowd_policy": policy})
    (finding,) = examined(table, 1400)
    assert (finding.kind, finding.cause, finding.entity) == ("detour", "nearer_source", WORKER)
    assert "works tree 3" in finding.detail and "while tree 2" in finding.detail


def test_trips_that_lengthen_when_the_last_near_tree_falls_are_a_detour():
    table = fenced(order("harvest", [WORKER], target=NEAR), near={"amount": 40, "hp": 40})
    assert causes(examined(table, 2000)) == [("detour", "longer_trips")]


@pytest.mark.parametrize(
    "table",
    [
        fenced(order("harvest", [WORKER], target=FENCED), gap=True),
        fenced(order("harvest", [WORKER], target=FENCED), near={"kind": "gold_mine"}),
        fenced(order("harvest", [WORKER], target=NEAR), near={"at": [512, 2400]}, gap=True),
        fenced(order("move", [WORKER], to=[1000, 100])),
        fenced(order("patrol", [WORKER], to=[1000, 100])),
    ],
    ids=["a gap", "the only tree", "a far tree in the open", "the only way", "a patrol"],
)
def test_a_long_way_that_is_the_best_or_was_asked_for_is_no_detour(table):
    found = examined(table, 700)
    assert (found, found.excused) == ([], [])


def roundabout(**columns):
    """Unit A walks 600 east, 400 south and 600 west, over open ground."""
    steps = [(10, 0)] * 60 + [(0, -10)] * 30 + [(-10, 0)] * 60

    def script(stage, tick):
        x, y = (sum(each) for each in zip((640, 400), *steps[:tick], strict=True))
        stage.set(A, x=x, y=y - 20 * (tick > 0) + 20, **walking_to(640, 100))
        stage.set(A, **(columns if tick == 70 else dict.fromkeys(columns, 0)))
        if tick > len(steps):
            stage.set(A, order=OrderType.NONE, phase=Phase.NONE)

    scenario = economy(
        entity=[each | {"at": [each["at"][0], 900]} for each in ECONOMY["entity"][:4]]
        + ECONOMY["entity"][4:5]
    )
    return diagnose(scenario, Stage(scenario).frames(script, 160))


def test_a_walk_far_longer_than_the_shortest_is_a_detour_unless_units_were_in_the_way():
    assert causes(roundabout()) == [("detour", "long_route")]
    found = roundabout(wait=wayfield.Wait.UNIT)
    assert (found, causes(found.excused)) == ([], [("detour", "round_units")])


MINING = order("harvest", [5, 6], target=MINE)


@pytest.mark.parametrize(
    ("orders", "cause"),
    [
        ([order("stop", [5, 6], tick=700)], "new_orders"),
        ([{"tick": 700, "type": "remove", "target": n} for n in (5, 6)], "workers_lost"),
        ([{"tick": 700, "type": "remove", "target": MINE}], "ran_out"),
        ([{"tick": 700, "type": "remove", "target": HALL}], "depot_lost"),
    ],
)
def test_a_fall_in_income_with_a_plain_cause_is_excused(orders, cause):
    found = examined(ECONOMY | {"order": [MINING, *orders]}, 1400)
    assert found == []
    assert [each.cause for each in found.excused if each.kind == "income_drop"] == [cause]


@pytest.mark.parametrize(
    ("tick", "owner", "cause"),
    [(800, 0, "orders_failed"), (800, 1, "enemies"), (760, 0, "slower_trips")],
)
def test_a_fall_in_income_when_the_only_gap_is_held(tick, owner, cause):
    table = fenced(order("harvest", [WORKER], target=FENCED), near={"kind": "gold_mine"}, gap=True)
    table["terrain"] = table["terrain"].replace("." * 40, "." * 28 + "#" + "." * 11, 4)
    table["entity"][FENCED - 1] |= {"amount": 500, "hp": 500}
    holder = {"tick": tick, "type": "spawn", "kind": "wisp", "owner": owner, "at": [912, 240]}
    table["order"] += [holder, order("hold", [5], tick, owner)]
    if cause == "slower_trips":  # a return leg passes through units, unless the rules say not
        table["rules"] = {"worker_collision": True}
    found = examined(table, 1600)
    (fall,) = (each for each in found + found.excused if each.kind == "income_drop")
    assert (fall.cause, fall.entity, found) == (cause, WORKER, [] if owner else [fall])
    assert "player 0's lumber fell from" in fall.detail


def test_a_steady_income_is_left_alone():
    found = examined(ECONOMY | {"order": [MINING, order("harvest", [7], target=3)]}, 1300)
    assert (found, found.excused) == ([], [])


def test_the_doctor_lists_a_long_wait_that_it_excused(cli, tmp_path):
    path = recorded(tmp_path / "a.wfr", sealed_in(), 1500)
    (excuse,) = wayfield.doctor(path).excused
    assert (excuse.entity, excuse.cause) == (1, "barred") and excuse.tick - excuse.since > 1400
    result = cli("replay", "doctor", path)
    assert result.status == 0 and "first by peasant 2, a friend on hold" in result.out
    assert "0 findings in ticks 0 to 1500; 1 excused" in result.out
    assert cli("replay", "doctor", path, "--json").json["excused"][0]["cause"] == "barred"
