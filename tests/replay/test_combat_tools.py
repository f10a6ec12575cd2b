"""Research, casts and projectiles as clients, replays, `why` and the doctor see them."""

import msgspec
import pytest

import wayfield
from tests.replay.hand_made import found, scene, unit
from tests.sim.armoury import TABLES, battle_scenario
from wayfield_client.views import Inbox
from wayfield_lab.doctor.diagnosis import diagnose
from wayfield_lab.replays.frames import simulated
from wayfield_lab.why.rts import explain
from wayfield_protocol.messages import Update
from wayfield_server.recorded_game import RecordedGame, ViewKey


def shown(view):
    tables = view.entities(), view.queues(), view.projectiles()
    return [table.tolist() for table in tables], view.resources, view.events


def test_a_client_and_a_replay_are_shown_what_the_simulation_shows(tmp_path):
    scenario, inbox, shots = battle_scenario(fog=True), Inbox(), []
    recorded = RecordedGame.create(tmp_path / "match.wfr", scenario, 1, True, {})
    for tick in range(1, 90):
        recorded.step([])
        view = recorded.view(ViewKey(0, keyframe=tick in (1, 40)))
        inbox.add(msgspec.msgpack.decode(msgspec.msgpack.encode(view), type=Update), scenario, 0)
        assert shown(inbox.unread.pop()) == shown(recorded.game.view(0))
        shots.append(recorded.game.projectiles().tolist())
    recorded.recorder.close()
    frames = list(wayfield.open_replay(tmp_path / "match.wfr").frames(1))
    assert [frame.projectiles().tolist() for frame in frames] == shots and any(shots)
    assert frames[-1].resources[1].research == ("steel", "drill")
    assert diagnose(scenario, frames) == []


def test_why_tells_of_research_buffs_and_what_an_ability_lacks():
    def why(entity, tick):
        scenario = battle_scenario()
        return "\n".join(explain(scenario, simulated(scenario, 0, tick), entity).lines())

    assert "steel is 50% researched" in why(1, 5) and "finished researching steel" in why(1, 11)
    assert "Research has changed its stats: steel." in why(6, 11)
    assert "Its rage is cooling down." in why(2, 10) and "under the effect of rage" in why(2, 10)
    assert "Its storm needs 60 energy" in why(2, 60)


@pytest.mark.parametrize(
    ("extra", "step", "jumps"), [(30, 30, False), (0, 30, True), (300, 57, True)]
)
def test_the_doctor_believes_only_a_speed_that_the_game_can_give(extra, step, jumps):
    def script(stage, tick):
        stage.set(1, x=500 + step * tick, extra_speed=extra)

    scenario = scene(unit(500, 400, 0, "footman"), **TABLES)
    assert found(script, 1, scenario) == [("jump", 1)] * jumps


def test_the_ledger_finds_a_cast_that_was_not_paid_for():
    def script(stage, tick):
        stage.report("cast", 1, player=0, name="storm")

    assert found(script, 1, scene(unit(500, 400, 0, "priest"), **TABLES)) == [("lost_resources", 1)]
