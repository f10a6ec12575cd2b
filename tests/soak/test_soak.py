import json
import random
import shlex
from collections import Counter
from typing import get_args
from xml.etree import ElementTree

import pytest

import wayfield as api
from wayfield_lab.corpus import read_golden
from wayfield_lab.doctor.diagnosis import diagnose
from wayfield_lab.parallel import run_jobs
from wayfield_lab.replays.frames import simulated
from wayfield_lab.soak.chaos import Chaos
from wayfield_lab.soak.jobs import Job
from wayfield_lab.soak.match import run_job
from wayfield_lab.soak.order_source import OrderMode, OrderSource
from wayfield_protocol import orders
from wayfield_server.recorded_game import RecordedGame
from wayfield_sim.simulation import Simulation

# Under direct_wait two units that meet in a corridor one unit wide stand for ever.
# Seed 4 has no storms, and bots leave neutral units alone.
JAM = """
terrain = '''
############
............
############
'''
rules = { crowd_policy = "direct_wait" }
entity = [
    { kind = "wisp", at = [16, 48] },
    { kind = "wisp", at = [368, 48] },
]
order = [
    { tick = 0, type = "move", units = [1], to = [360, 48] },
    { tick = 0, type = "move", units = [2], to = [20, 48] },
]
"""


def test_a_short_soak_finds_nothing(wayfield, tmp_path):
    done = wayfield("soak", "--matches", 20, "--json", "--junit", "soak.xml")
    report = json.loads(done.stdout)
    assert (done.returncode, report["matches"], report["findings"]) == (0, 20, [])
    sorts = {each["name"].rsplit(" ", 1)[0] for each in report["results"]}
    assert sorts == {"generated", "random battle"}
    assert sum(each["ticks"] for each in report["results"]) > 40_000
    assert ElementTree.parse(tmp_path / "soak.xml").getroot().get("tests") == "20"
    assert not (tmp_path / "soak-failures").exists()


@pytest.mark.parametrize("seed", [1, 2, 19])
def test_a_soak_through_the_fault_proxy_finds_nothing(seed):
    result = run_job(Job(seed, 400, network=True))
    assert result.findings == ()
    assert result.orders > 5


def test_a_real_map_soaks(data):
    result = run_job(Job(2, 1000, api.load_scenario(data / "wc3" / "ponds.w3x")))
    assert (result.findings, result.ticks) == ((), 1000)


def test_checking_more_often_changes_nothing():
    assert run_job(Job(2, 200, check_every=1)).hash == run_job(Job(2, 200)).hash


def test_chaos_gives_every_order_and_earns_every_refusal():
    """Some are rare, and any change of rules moves them, so it plays until it has seen all."""
    reasons = "not_your_unit no_such_target wrong_target not_capable off_map unknown_kind "
    reasons += "no_such_player script_only bad_value not_enough_gold not_enough_lumber "
    reasons += "not_enough_food site_blocked no_cargo queue_full out_of_game "
    reasons += "not_enough_stone missing_requirement unknown_name already_researched "
    reasons += "cooling_down not_enough_energy out_of_range"
    every_type = {each.__struct_config__.tag for each in get_args(orders.Order)}
    every_type -= {"hex_move", "wait", "defend"}
    accepted, refused, spawned, kinds = Counter(), Counter(), set(), set()
    for seed in range(60):
        if (
            set(accepted) >= every_type
            and set(refused) >= set(reasons.split())
            and spawned == kinds
        ):
            break
        scenario = Job(seed, 0, crowd_policy="flow").scenario()
        sim, chaos = Simulation(scenario, seed), Chaos(scenario, random.Random(seed))
        kinds |= set(scenario.kinds)
        for _ in range(1500):
            given = chaos.move(sim.observe())
            for player, order in given:
                sim.submit(player, order)
            sim.step()
            for (_, order), why in zip(given, sim.refusals, strict=True):
                (refused if why else accepted)[why or order.type] += 1
                if order.type == "spawn" and not why:
                    spawned.add(order.kind)
    assert set(accepted) == every_type
    assert spawned == kinds
    assert set(refused) - {"not_enough_berries"} == set(reasons.split())


def test_every_storm_is_followed_by_a_silence_in_which_a_stall_can_show():
    storms = 0
    for seed in range(8):
        source = OrderSource(Job(seed, 0).scenario(), seed)
        modes = [source.mode(tick) for tick in range(3300)]
        for tick in range(1, 3000):
            if modes[tick - 1] is OrderMode.STORM and modes[tick] is not OrderMode.STORM:
                storms += 1
                assert set(modes[tick : tick + 300]) == {OrderMode.QUIET}
    assert storms > 8


def test_seeds_vary_the_rules_and_take_turns_at_two_crowd_policies():
    scenarios = [Job(seed, 0).scenario() for seed in range(29) if seed % 10 != 9]
    for rule in ("routing", "path_work_budget", "victory", "worker_collision", "fog"):
        assert len({getattr(each.rules, rule) for each in scenarios}) > 1
    assert len({each.teams for each in scenarios}) > 2
    assert [each.rules.crowd_policy for each in scenarios[:8]] == ["flow", "queue_pass_right"] * 4


def test_every_seed_and_map_plays_a_crowd_policy_that_is_named(wayfield, tmp_path):
    jobs = [Job(seed, 0, crowd_policy="flow") for seed in (8, 9, 11)]
    assert {job.scenario().rules.crowd_policy for job in jobs} == {"flow"}
    (tmp_path / "jam.toml").write_text(JAM)
    words = "soak", "--map", "jam.toml", "--matches", 1, "--seed", 4, "--shrink-seconds", 0
    assert wayfield(*words, "--crowd-policy", "flow").returncode == 0
    jammed = wayfield(*words, "--crowd-policy", "direct_wait")
    assert jammed.returncode == 1 and "--crowd-policy direct_wait" in jammed.stdout
    assert wayfield(*words, "--crowd-policy", "fluid").returncode == 2


def test_a_failure_leaves_its_seed_replay_and_shrunk_scenario(wayfield, tmp_path):
    (tmp_path / "a jam.toml").write_text(JAM)
    done = wayfield("soak", "--map", "a jam.toml", "--matches", 1, "--seed", 4, "--junit", "j.xml")
    assert done.returncode == 1
    assert done.stdout.startswith("seed 4: stall at tick ")
    assert done.stdout.endswith("1 failed (1 stall)\n")
    failure = ElementTree.parse(tmp_path / "j.xml").find("testcase[@name='seed 4']/failure")
    assert failure.get("type") == "stall"

    again = shlex.split(done.stdout.split("again:")[1].splitlines()[0])
    (finding, *_) = json.loads(wayfield(*again[1:], "--json").stdout)["findings"]
    assert finding["detail"] in done.stdout.splitlines()[0]
    replay = api.open_replay(tmp_path / finding["replay"])
    assert diagnose(replay.scenario, replay)[0].tick == finding["tick"]
    scenario, ticks, seed = read_golden(tmp_path / finding["scenario"])
    assert diagnose(scenario, simulated(scenario, seed, ticks))[0].kind == "stall"


def first_kind(**settings):
    result = run_job(Job(2, 300, shrink_seconds=0, **settings))
    assert result.replay
    return result.findings[0].kind


def plant(monkeypatch, owner, method, fault):
    """Call `fault` with the object and the result, after every call of one of its methods."""
    real = getattr(owner, method)

    def faulty(self, *arguments):
        fault(self, result := real(self, *arguments))
        return result

    monkeypatch.setattr(owner, method, faulty)


def roll_a_die(sim):
    sim.world.teams[0].rolls += 1


def test_it_catches_state_that_a_save_forgets(monkeypatch):
    plant(monkeypatch, Simulation, "save", lambda sim, _: roll_a_die(sim))
    assert first_kind() == "desync"


def test_it_catches_a_view_that_changes_state(monkeypatch):
    plant(monkeypatch, Simulation, "observe", lambda sim, _: roll_a_die(sim))
    assert first_kind() == "desync"


def test_it_catches_and_shrinks_a_refused_order_that_changes_state(monkeypatch, tmp_path):
    plant(monkeypatch, Simulation, "step", lambda sim, _: any(sim.refusals) and roll_a_die(sim))
    result = run_job(Job(2, 3000, shrink_seconds=60))
    assert result.findings[0].kind == "desync"
    (tmp_path / "case.toml").write_text(result.shrunk)
    assert len(read_golden(tmp_path / "case.toml").scenario.orders) == 1


@pytest.mark.parametrize(
    ("field", "kind"), [("amount", "lost_resources"), ("food_used", "invariant")]
)
def test_it_catches_a_miscount(monkeypatch, field, kind):
    def miscount(sim, _):
        purse = sim.world.stocks[0, 1] if field == "amount" else sim.world.players[0]
        setattr(purse, field, getattr(purse, field) + (sim.tick == 50))

    plant(monkeypatch, Simulation, "step", miscount)
    assert first_kind() == kind


def test_it_catches_an_exception(monkeypatch):
    plant(monkeypatch, Simulation, "step", lambda sim, _: 1 // (50 - sim.tick))
    assert first_kind() == "crash"


def test_it_catches_a_server_that_shows_a_wrong_view(monkeypatch):
    def lose_the_moves(recorded, view):
        if recorded.game.tick == 50:
            view.entities.moved = b""

    plant(monkeypatch, RecordedGame, "view", lose_the_moves)
    assert first_kind(network=True) == "network"


def test_it_catches_a_server_that_runs_an_order_twice(monkeypatch):
    real = RecordedGame.step

    def step(recorded, entries):
        return real(recorded, [*entries, *entries])[: len(entries)]

    monkeypatch.setattr(RecordedGame, "step", step)
    assert first_kind(network=True) == "network"


def test_a_job_that_kills_its_process_costs_only_itself():
    jobs = ["1", "__import__('os')._exit(9)", "3", "4"]
    assert dict(run_jobs(eval, jobs, processes=2)) == dict(zip(jobs, [1, None, 3, 4], strict=True))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--map", "absent.toml"], "absent.toml"),
        (["--junit", "notes.txt"], "must end in .xml"),
        (["--junit", "absent/j.xml"], "no folder"),
        (["--out", "notes.txt/failures"], "cannot make"),
    ],
)
def test_bad_input_is_refused_before_any_match(wayfield, tmp_path, words, cause):
    (tmp_path / "notes.txt").write_text("mine")
    done = wayfield("soak", *words)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr
    assert (tmp_path / "notes.txt").read_text() == "mine"
