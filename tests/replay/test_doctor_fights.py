"""A fighter that dies without answering is planted in frames made by hand."""

import pytest

from tests.replay.hand_made import found, scene, unit
from tests.sim.stage import terrain
from wayfield_lab.replays.frames import simulated
from wayfield_lab.why.rts import explain
from wayfield_protocol.codes import OrderType, Phase
from wayfield_protocol.entities import PASSIVE

VICTIM, KILLER, FARM = 1, 2, 3
ON_THE_FARM = {"order": OrderType.ATTACK, "phase": Phase.FIGHTING, "target": FARM}
RIVER = terrain(64, 48, ("~", 20, 0, 26, 48))


def killed(row, killer="archer", ticks=45, ordered=False, **keys):
    def script(stage, tick):
        stage.set(VICTIM, **row)
        if ordered and tick == 1:
            stage.order(0, type="attack", units=[VICTIM], target=FARM)
        if tick % 15 == 0:
            stage.report("damaged", VICTIM, player=0, target=KILLER, amount=16)
        if tick == ticks:
            stage.report("died", VICTIM, player=0, target=KILLER, reason="killed")
            stage.remove(VICTIM)

    entities = unit(500, 400, 0, "footman"), unit(950, 400, 1, killer), unit(384, 384, 1, "farm")
    return found(script, ticks, scene(*entities, **keys))


@pytest.mark.parametrize("policy", ["flow", "queue_pass_right"])
@pytest.mark.parametrize("row", [{}, ON_THE_FARM, ON_THE_FARM | {"order": OrderType.ATTACK_MOVE}])
def test_a_fighter_that_dies_without_answering_is_reported(row, policy):
    assert killed(row, policy=policy) == [("undefended", VICTIM)]


@pytest.mark.parametrize(
    ("row", "case"),
    [
        ({"flags": PASSIVE}, {}),
        ({"order": OrderType.HOLD}, {}),
        ({"order": OrderType.MOVE}, {}),
        ({"order": OrderType.ATTACK, "phase": Phase.CHASING, "target": KILLER}, {}),
        (ON_THE_FARM, {"ordered": True}),
        ({}, {"killer": "gryphon"}),
        ({}, {"terrain": RIVER}),
        ({}, {"ticks": 30}),
    ],
)
def test_one_that_could_not_or_need_not_answer_is_not(row, case):
    assert killed(row, **case) == []


def why(entities, tick, **keys):
    scenario = scene(*entities, **keys)
    return "\n".join(explain(scenario, simulated(scenario, 0, tick), 1).lines())


def test_why_tells_of_blows_and_of_leaving_an_attackers_range():
    entities = unit(500, 400, 0, "footman"), unit(960, 384, 1, "tower")
    told = why(entities, 16, terrain=RIVER)
    assert "it is leaving the range of tower 2" in told and "from tower 2" in told


def test_why_tells_of_a_return_to_the_post_and_of_a_stance():
    entities = unit(500, 400, 0, "footman"), unit(950, 400, 1) | {"hp": 1}
    assert "going back to its post" in why(entities, 40)
    order = {"tick": 0, "player": 0, "type": "stance", "units": [1], "value": "passive"}
    assert "Its stance is passive" in why(entities, 2, order=[order])


def test_why_names_the_killer():
    entities = unit(500, 400) | {"hp": 30}, unit(580, 400, 1, "footman")
    told = why(entities, 45)
    assert "took 30 damage in 3 blows from footman 2" in told and "killed by footman 2" in told
