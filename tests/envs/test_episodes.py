"""What agents see and do, checked against ordinary matches."""

import numpy as np
import pytest

import wayfield
from tests.envs.scenes import (
    SKIRMISH,
    action,
    column,
    duel,
    legal,
    magic,
    open_to,
    unit,
    village,
    walled,
)
from wayfield import InputError, envs
from wayfield_lab.verify.hashes import verify
from wayfield_maps.picture import GROUND, PLAYERS
from wayfield_protocol.replay_file import ReplayFile
from wayfield_sim.batch import matches

MOVES = {f"move {way}" for way in ("east", "north", "west", "south")}


def play(env, steps, seed=None):
    """Random play. The last observation, and every step's rewards."""
    dice, (observation, _) = np.random.default_rng(0), env.reset(seed=seed)
    rewards = []
    for _ in range(steps):
        observation, reward, *_ = env.step(legal(observation["action_mask"], dice))
        rewards.append(reward)
    return observation, np.array(rewards)


@pytest.mark.parametrize(
    "scenario",
    [
        SKIRMISH,
        village(),
        village("queue_pass_right"),
        walled("sectors"),
        walled("field"),
        magic(),
        "two-fords",
    ],
    ids=["skirmish", "village", "solid village", "sectors", "fields", "magic", "two-fords"],
)
def test_an_episode_after_others_is_an_ordinary_match(scenario, tmp_path):
    """Its world has been reset, and perhaps has grown; the replay's is new."""
    env = envs.make_vec(scenario, 2, max_steps=60)
    play(env, 175, seed=1)
    env.save_replay(tmp_path / "a.wfr", index=1)
    replay, world = ReplayFile(tmp_path / "a.wfr"), env._episodes.matches.worlds[1]
    fresh = wayfield.Simulation(env.scenario, replay.header.seed)
    fresh._adopt(fresh._fixed, world)
    verdict = verify(replay)
    assert (verdict.ok, verdict.ticks, verdict.hash) == (True, fresh.tick, fresh.state_hash())
    assert fresh.tick > 8
    assert fresh.check() == []


def test_a_grown_match_resets_to_a_new_ones_state():
    used, new = (
        envs.make_vec(village(), 1, frame_skip=20),
        envs.make_vec(village(), 1, frame_skip=20),
    )
    play(used, 40, seed=1)
    assert len(used._episodes.matches.worlds[0].entities) > len(
        new._episodes.matches.worlds[0].entities
    )
    (ours, rewards), (theirs, expected) = play(used, 40, seed=2), play(new, 40, seed=2)
    assert (ours["units"] == theirs["units"]).all()
    assert (rewards == expected).all()


def test_an_ended_episode_is_saved_though_the_next_has_begun(tmp_path):
    env = envs.make_vec(SKIRMISH, 1, autoreset_mode="SameStep")
    _, info = env.reset(seed=4)
    with pytest.raises(InputError, match="no episode"):
        env.save_replay(tmp_path / "a.wfr")
    while "final_obs" not in info:
        *_, info = env.step(np.zeros((1, 5), int))
    env.save_replay(tmp_path / "a.wfr")
    replay = wayfield.open_replay(tmp_path / "a.wfr")
    assert (replay.seed, replay.last_tick) == (4, info["final_info"]["tick"][0])
    assert "match_over" in [event.type for frame in replay for event in frame.events]


def test_the_counts_that_rewards_get_are_those_of_the_replay(tmp_path):
    steps = []
    env = envs.parallel_env(SKIRMISH, reward=lambda step: steps.append(step) or 0)
    dice, (observations, _) = np.random.default_rng(0), env.reset(seed=3)
    while env.agents:
        masks = {name: np.array(each["action_mask"]) for name, each in observations.items()}
        observations, *_, infos = env.step({name: legal(masks[name], dice) for name in masks})
    env.save_replay(tmp_path / "a.wfr")
    events = [event for frame in wayfield.open_replay(tmp_path / "a.wfr") for event in frame.events]
    taken, dead = (
        [sum(worth(e) for e in events if e.type == what and e.player == side) for side in (0, 1)]
        for what, worth in (("damaged", lambda e: e.amount), ("died", lambda e: 1))
    )
    totals = [
        sum(getattr(step, name) for step in steps).tolist()
        for name in ("damage_taken", "damage_dealt", "losses", "kills")
    ]
    assert totals == [taken, taken[::-1], dead, dead[::-1]]
    assert [infos["player_0"]["won"], infos["player_1"]["won"]] == [dead[1] == 6, dead[0] == 5]
    assert steps[-1].won.tolist() == steps[-1].lost.tolist()[::-1] != [False, False]


def test_a_win_is_worth_two_by_default():
    env = envs.make(duel(unit("knight", 0, 200, 200), unit("peasant", 1, 400, 200)))
    env.reset(seed=0)
    total, terminated = 0, False
    while not terminated:
        _, reward, terminated, truncated, info = env.step(action(env, "attack 1"))
        total += reward
    assert (total, truncated, info["won"]) == (pytest.approx(2), False, True)


def test_a_reward_can_read_the_observation_and_must_have_the_right_shape():
    env = envs.make_vec(SKIRMISH, 2, reward=lambda step: step.observation["units"][:, 0, 4])
    observation, rewards = play(env, 1, seed=0)
    assert (rewards[0] == column(env, observation, "x")[:, 0]).all()
    with pytest.raises(InputError, match=r"shape \(2,\), not \(3,\)"):
        play(envs.make_vec(SKIRMISH, 2, reward=lambda step: [1, 2, 3]), 1)


@pytest.mark.parametrize(("way", "east", "north"), [("east", 1, 0), ("south", 0, -1)])
def test_a_move_goes_its_way_for_the_frame_skip(way, east, north):
    env = envs.make(duel(unit("archer", 0, 1536, 512)), frame_skip=5)
    env.reset(seed=0)
    for _ in range(2):
        observation, *_, info = env.step(action(env, f"move {way}"))
    moved = [column(env, observation, axis)[0] - 0.5 for axis in "xy"]
    assert (info["tick"], np.sign(np.round(moved, 2)).tolist()) == (10, [east, north])


def test_the_unit_list_shows_each_side_and_each_kind():
    scene = duel(
        unit("archer", 0, 768, 256, hp=65, facing=90),
        unit("farm", 1, 1024, 512),
        unit("peasant", 2, 1536, 768),
        {"kind": "peasant", "at": [200, 800]},
        {"kind": "tree", "at": [512, 512]},
        player=[{"team": 0, "gold": 500}, {"team": 0}, {}],
    )
    env = envs.make(scene, opponent="idle")
    observation, _ = env.reset(seed=0)
    shown = [
        {
            name: round(value, 2)
            for name, value in zip(env.names["units"], row, strict=True)
            if value
        }
        for row in observation["units"][:4].tolist()
    ]
    common = {"present": 1, "health": 1}
    assert shown == [
        common
        | {
            "own": 1,
            "x": 0.25,
            "y": 0.25,
            "facing_y": 1,
            "health": 0.25,
            "idle": 1,
            "kind archer": 1,
        },
        common | {"ally": 1, "x": 0.33, "y": 0.5, "facing_y": -1, "idle": 1, "kind farm": 1},
        common | {"enemy": 1, "x": 0.5, "y": 0.75, "facing_x": 1, "kind peasant": 1},
        common | {"x": 0.07, "y": 0.78, "facing_x": 1, "kind peasant": 1},
    ]
    assert dict(zip(env.names["player"], observation["player"], strict=True))["gold"] == 0.5
    assert open_to(env, observation, 0) == {"none", "stop", "attack 2", "attack 3"} | MOVES
    assert column(env, env.step(action(env, "attack 2"))[0], "targeted")[:4].tolist() == [
        0,
        0,
        1,
        0,
    ]


def test_nothing_unseen_changes_an_observation_or_a_picture():
    def seen(*hidden, **rules):
        scene = duel(
            unit("archer", 0, 200, 500), *hidden, unit("archer", 1, 1100, 500), rules=rules
        )
        env = envs.make(scene, grid=True, opponent="idle", slots=(1, 3), render_mode="rgb_array")
        return [*env.reset(seed=0)[0].values(), env.render()]

    far = [unit("archer", 1, 2900, 100)], [unit("archer", 1, [2500, 900], [2600, 900], hp=9)]
    assert all(map(np.array_equal, seen(*far[0]), seen(*far[1])))
    assert not all(map(np.array_equal, seen(*far[0], fog=False), seen(*far[1], fog=False)))


def test_a_building_is_remembered_and_a_unit_forgotten():
    scene = duel(
        unit("archer", 0, 1500, 500), unit("farm", 1, 2500, 500), unit("wisp", 1, 2400, 800)
    )
    env = envs.make(scene, opponent="idle", frame_skip=50, slots=(1, 2))
    assert column(env, env.reset(seed=0)[0], "present").tolist() == [1, 1, 1]
    observation, *_ = env.step(action(env, "move west"))
    assert column(env, observation, "present").tolist() == [1, 1, 0]
    assert column(env, observation, "remembered").tolist() == [0, 1, 0]
    assert open_to(env, observation, 0) - MOVES == {"none", "stop", "attack 1"}


def test_the_grid_has_a_tile_for_each_128_units_with_the_south_first():
    env = envs.make(village(), grid=True)
    grid = dict(zip(env.names["grid"], env.reset(seed=0)[0]["grid"], strict=True))
    assert grid["ground"].shape == (12, 20)
    assert grid["ground"][0, 8:12].tolist() == [255, 127, 127, 255]
    assert (grid["own"][6, 4], grid["own"][3, 2], grid["own"][9, 17]) == (64, 64, 0)
    assert (grid["fixture"][3, 2], grid["fixture"][6, 4], grid["health"][6, 4]) == (255, 0, 255)
    assert (grid["resource"][8, 2], grid["visible"][3, 2], grid["visible"][9, 17]) == (255, 255, 0)
    assert not grid["enemy"].any()


def test_an_agent_can_harvest_train_and_build():
    env = envs.make(village(), opponent="idle", frame_skip=40, reward=lambda step: step.gathered)
    observation, _ = env.reset(seed=0)
    assert open_to(env, observation, 0) == {"none", "stop", "train peasant", "train wisp"}
    work = {"harvest gold_mine", "harvest tree", "build farm"}  # the mine is in a barracks' way
    assert open_to(env, observation, 1) == {"none", "stop"} | MOVES | work
    assert open_to(env, observation, 3) == {"none"}
    env.step(action(env, "train peasant", "harvest gold_mine", "build farm"))
    observation, gathered, *_ = env.step(action(env))
    own = column(env, observation, "own")
    counts = [
        own @ column(env, observation, f"kind {name}") for name in ("peasant", "farm", "archer")
    ]
    assert counts == [3, 1, 1]
    assert gathered > 0


def test_no_legal_action_is_refused_and_an_illegal_one_gives_no_order(tmp_path):
    env = envs.make(village(), opponent="idle", frame_skip=4)
    dice, (observation, _) = np.random.default_rng(2), env.reset(seed=0)
    ruled_out = 0
    for _ in range(120):
        chosen = np.zeros(env.action_space.shape, int)
        slot = dice.choice(np.flatnonzero(column(env, observation, "own")))
        chosen[slot] = dice.integers(-8, 12) % len(env.names["actions"])
        ruled_out += not observation["action_mask"][slot, chosen[slot]]
        observation, *_ = env.step(chosen)
    env.save_replay(tmp_path / "a.wfr")
    events = [
        event.type for frame in wayfield.open_replay(tmp_path / "a.wfr") for event in frame.events
    ]
    assert 20 < ruled_out < 100
    assert "order_refused" not in events


def test_units_past_the_slots_wait_for_one():
    scene = duel(
        unit("peasant", 0, 200, 200, hp=1),
        unit("archer", 0, 2900, 900),
        unit("knight", 1, 300, 200),
    )
    env = envs.make(scene, slots=(1, 0), frame_skip=30, opponent="idle")
    assert column(env, env.reset(seed=0)[0], "kind peasant").tolist() == [1]
    assert column(env, env.step([0])[0], "kind archer").tolist() == [1]


@pytest.mark.parametrize(("opponent", "lost"), [("attack", True), ("idle", False)])
def test_the_opponent_finds_an_enemy_in_the_fog(opponent, lost):
    scene = duel(unit("peasant", 1, 100, 100), unit("knight", 0, 2900, 900))
    env = envs.make(scene, player=1, opponent=opponent, frame_skip=50, max_steps=10)
    env.reset(seed=0)
    terminated = truncated = False
    while not (terminated or truncated):
        _, _, terminated, truncated, _ = env.step(action(env))
    assert (terminated, truncated) == (lost, not lost)


def test_the_opponent_runs_an_economy(tmp_path):
    env = envs.make(village(), frame_skip=10)
    env.reset(seed=0)
    for _ in range(30):
        env.step(action(env))
    env.save_replay(tmp_path / "a.wfr")
    frames = list(wayfield.open_replay(tmp_path / "a.wfr"))
    done = {event.type for frame in frames for event in frame.events if event.player == 1}
    assert {"deposited", "trained", "build_done"} <= done


def test_a_scenarios_own_resource_and_way_to_win_are_played():
    scene = duel(
        unit("town_hall", 0, 300, 500),
        unit("peasant", 0, 600, 500),
        {"kind": "quarry", "at": [1000, 500]},
        unit("peasant", 1, 2900, 900),
        resources=["stone"],
        kinds={
            "quarry": {"extends": "gold_mine", "resource": "stone"},
            "peasant": {"loads": {"stone": 10}},
            "town_hall": {"accepts": ["stone"]},
        },
        win=[{"type": "collect", "stock": {"stone": 20}}],
    )
    env = envs.parallel_env(scene, reward=envs.win_reward, max_steps=50)
    env.reset(seed=0)
    actions = {"player_0": np.zeros(env.action_space("player_0").shape, int)}
    actions["player_0"][1] = env.names["actions"].index("harvest quarry")
    while env.agents:
        observations, rewards, *_ = env.step(actions)
    assert rewards == {"player_0": 1, "player_1": -1}
    assert env.names["player"][-1] == "stone"
    assert observations["player_0"]["player"][-1] == pytest.approx(0.02)


def test_an_agent_can_cast_and_research():
    env = envs.make(magic(), opponent="idle", slots=(6, 2), frame_skip=4)
    observation, _ = env.reset(seed=0)
    casts = {name for name in open_to(env, observation, 0) if name.startswith("cast")}
    assert casts - {f"cast storm {slot}" for slot in (0, 1, 2, 6, 7)} == {
        *("cast heal 0", "cast heal 1", "cast bolt 6", "cast bolt 7", "cast haste", "cast call")
    }
    observation, *_ = env.step(action(env, "cast heal 1", "cast call"))
    assert column(env, observation, "health")[1] == pytest.approx(150 / 260, abs=0.001)
    assert 0.75 <= column(env, observation, "energy")[0] < column(env, observation, "energy")[1]
    assert column(env, observation, "kind footman").tolist() == [0, 0, 0, 1, 1, 1, 0, 0]
    assert "cast call" not in open_to(env, observation, 1)
    observation, *_ = env.step(action(env, "none", "none", "research hide"))
    assert column(env, observation, "health")[1] < 0.9
    assert "research hide" not in open_to(env, observation, 2)


def test_a_picture_shows_the_players_side_and_darkens_the_rest():
    env = envs.make_vec(SKIRMISH, 2, render_mode="rgb_array")
    observation, _ = env.reset(seed=0)
    frame = env.render()[1]
    assert (frame.shape, frame.dtype) == ((480, 640, 3), np.uint8)
    x, y = (column(env, observation, axis)[1, 0] for axis in "xy")
    assert tuple(frame[round(480 * (1 - y)) + 4, round(640 * x) - 3]) == PLAYERS[0]
    assert tuple(frame[240, 5]) == GROUND
    assert (frame[240, 635] < GROUND).all()


def test_a_step_with_resets_in_it_is_one_compiled_call(monkeypatch):
    env, calls, run = envs.make_vec(SKIRMISH, 4, max_steps=20), [], matches.run_batch
    monkeypatch.setattr(matches, "run_batch", lambda batch: calls.append(1) or run(batch))
    play(env, 50, seed=0)
    assert len(calls) == 1 + 50
