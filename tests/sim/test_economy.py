"""A game's own resources and requirements, in play and in the tools."""

import csv
import dataclasses
import io

import pytest
from msgspec.structs import replace

import wayfield
from tests.sim.stage import Stage, thing
from wayfield_lab.doctor.diagnosis import diagnose
from wayfield_lab.replays.export import export
from wayfield_lab.replays.frames import FrameCapture
from wayfield_lab.why.rts import explain

GAME = {"resources": ["gold", "lumber", "stone", "berries"]}
KINDS = {
    "quarry": {"extends": "gold_mine", "resource": "stone"},
    "bush": {"extends": "tree", "resource": "berries", "amount": 3},
    "peasant": {"loads": {"stone": 7, "berries": 4}, "chop_ticks": 2, "build_ticks": 5},
    "wisp": {"loads": {"berries": 2}, "chop_ticks": 3, "cost": {"stone": 20}, "requires": ["farm"]},
    "town_hall": {"accepts": GAME["resources"]},
    "farm": {"cost": {"stone": 5}, "build_ticks": 10},
    "tower": {"requires": ["farm"]},
}
RICH = [{"gold": 900, "lumber": 900, "stock": {"stone": 30}}]
WORKER, HALL = 1, 2


def camp(*more, players=RICH, worker="peasant", owner=0):
    own = [thing(worker, 560, 400, owner), thing("town_hall", 256, 384, owner)]
    return Stage([*own, *more], players=players, kinds=KINDS, game=GAME)


def deposits(stage):
    return [(event.reason, event.amount) for event in stage.of("deposited")]


def test_a_quarry_is_worked_as_a_mine_and_its_worker_still_carries_gold():
    stage = camp(thing("quarry", 800, 384), thing("gold_mine", 800, 900))
    stage.order("harvest", WORKER, target=3)
    stage.until(lambda: stage[WORKER]["amount"], 40)
    assert stage[WORKER]["carrying"] == 3 and wayfield.Phase.IN_MINE in stage.history(1, "phase")
    stage.order("harvest", WORKER, target=4)
    stage.until(lambda: len(deposits(stage)) == 2, 150)
    assert deposits(stage) == [("stone", 7), ("gold", 10)]
    stock = {"gold": 910, "lumber": 900, "stone": 37, "berries": 0}
    assert stage.sim.stock(0) == stage.sim.view(0).stock == stock


def test_a_bush_is_worked_as_a_tree_and_gives_way_to_another_bush_only():
    stage = camp(thing("bush", 704, 384), thing("tree", 704, 512), thing("bush", 704, 128))
    stage.order("harvest", WORKER, target=3)
    stage.until(lambda: stage.of("deposited"), 100)
    assert deposits(stage) == [("berries", 4)]
    assert (stage.alive(3), stage[4]["amount"], stage[5]["amount"]) == (False, 50, 2)


def test_a_wisp_yields_what_its_tree_gives_and_only_what_it_has_a_load_for():
    stage = camp(thing("bush", 704, 384), thing("quarry", 800, 900), worker="wisp")
    stage.order("harvest", WORKER, target=4)
    stage.order("harvest", WORKER, target=3)
    stage.until(lambda: stage.of("deposited"), 40)
    assert (stage.reasons("order_refused"), deposits(stage)) == (["wrong_target"], [("berries", 2)])


def test_a_neutral_workers_load_goes_to_no_player():
    stage = camp(thing("quarry", 800, 384), owner=None)
    stage.script("harvest", WORKER, target=3)
    assert "deposited" in [event.type for event in stage.sim.run(80)]
    assert stage.sim.stock(0)["stone"] == 30 and stage.sim.world.stocks[1, 3].amount > 0


def test_a_mine_cannot_be_attacked_whatever_it_gives():
    stage = camp(thing("quarry", 800, 384), thing("bush", 704, 900))
    for target in (3, 4):
        stage.order("attack", WORKER, target=target)
    stage.step()
    assert stage.sim.refusals == ["wrong_target", None]


def test_every_resource_of_a_price_is_charged_refused_and_refunded():
    stage = camp(thing("farm", 900, 900, 0))
    for _ in range(2):
        stage.order("train", HALL, kind="wisp")
    stage.step()
    assert stage.sim.refusals == [None, "not_enough_stone"]
    assert stage.reasons("order_refused") == ["not_enough_stone"]
    assert stage.sim.resources(0).figures()["stone_spent"] == 20
    stage.order("cancel", HALL, index=0)
    stage.step()
    assert stage.sim.stock(0) == {"gold": 900, "lumber": 900, "stone": 30, "berries": 0}


def test_a_requirement_is_a_finished_entity_of_ones_own_and_survives_a_save():
    stage = camp(thing("farm", 1500, 900, 1))

    def refusal(sim):
        sim = wayfield.Simulation.restore(sim.save())
        sim.submit(0, {"type": "train", "units": [HALL], "kind": "wisp"})
        sim.step()
        assert sim.check() == []
        return sim.refusals[0]

    stage.order("build", WORKER, kind="farm", at=[704, 384])
    stage.until(lambda: stage.of("build_started"), 30)
    assert refusal(stage.sim) == "missing_requirement"
    stage.until(lambda: stage.of("build_done"), 30)
    assert refusal(stage.sim) is None
    stage.order("build", WORKER, kind="tower", at=[704, 900])
    stage.script("remove", target=4)
    stage.settle(60)
    assert stage.reasons("order_failed") == ["missing_requirement"]


def test_eight_resources_need_not_include_gold_or_lumber():
    names = [f"ore{number}" for number in range(8)]
    kinds = {
        "replace": True,
        "drone": {"movement": "ground", "speed": 300, "radius": 16, "loads": {"ore7": 5}},
        "hive": {"footprint": ["##", "##"], "accepts": names},
        "vein": {"footprint": ["##", "##"], "resource": "ore7", "amount": 5},
    }
    entities = [thing("drone", 300, 320, 0), thing("hive", 192, 320, 0), thing("vein", 448, 320)]
    stage = Stage(entities, kinds=kinds, game={"resources": names})
    stage.order("harvest", 1, target=3)
    stage.settle(60)
    assert stage.sim.stock(0) == dict.fromkeys(names, 0) | {"ore7": 5}


@pytest.fixture(scope="module")
def picking():
    sim = camp(thing("bush", 704, 384, amount=50)).sim
    sim.submit(0, {"type": "harvest", "units": [WORKER], "target": 3})
    capture = FrameCapture(sim, sim.scenario)
    return sim.scenario, [capture.frame(), *(capture.frame(sim.step()) for _ in range(40))]


def test_the_ledger_accounts_for_a_games_own_resource(picking):
    scenario, frames = picking
    assert diagnose(scenario, frames) == []
    (own,) = frames[5].resources
    richer = replace(own, others=(replace(own.others[0], amount=31), own.others[1]))
    (finding,) = diagnose(
        scenario, [*frames[:5], dataclasses.replace(frames[5], resources=(richer,))]
    )
    assert finding.kind == "lost_resources" and "0 stone" in finding.detail
    rows = frames[5].rows.copy()
    rows["amount"][2] -= 4
    (finding,) = diagnose(scenario, [*frames[:5], dataclasses.replace(frames[5], rows=rows)])
    assert "4 berries vanished" in finding.detail


def test_a_wisp_carries_a_load_from_a_mine_and_the_ledger_knows():
    kinds = KINDS | {"woodpile": {"extends": "gold_mine", "resource": "lumber"}}
    entities = [thing("wisp", 560, 400, 0), thing("town_hall", 256, 384, 0)]
    sim = Stage([*entities, thing("woodpile", 800, 384)], kinds=kinds, game=GAME).sim
    sim.submit(0, {"type": "harvest", "units": [WORKER], "target": 3})
    capture = FrameCapture(sim, sim.scenario)
    frames = [capture.frame(), *(capture.frame(sim.step()) for _ in range(40))]
    assert sim.stock(0)["lumber"] == 5 and diagnose(sim.scenario, frames) == []


def test_why_and_export_name_the_resource(picking):
    scenario, frames = picking
    busy = next(each.tick for each in frames if each.rows["amount"][0])
    said = " ".join(explain(scenario, frames[: busy + 1], WORKER).sentences)
    assert "carrying 1 berries" in said and "cutting berries from bush 3" in said

    def table(name):
        export(frames, name, "csv", out := io.StringIO())
        return list(csv.DictReader(out.getvalue().splitlines()))

    assert "berries" in {row["carrying"] for row in table("entities")}
    last = table("players")[-1]
    assert (last["stone"], last["berries_gathered"]) == ("30", "4")
