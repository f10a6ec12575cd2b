"""The environments against Gymnasium's and PettingZoo's own checks, and against bad input."""

import pickle
import re
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test
from pettingzoo.utils import parallel_to_aec

import wayfield
from tests.envs.scenes import SKIRMISH, duel, legal, unit, village
from wayfield import InputError, envs

_NO_WARNINGS = pytest.mark.filterwarnings("error::UserWarning")


@_NO_WARNINGS
@pytest.mark.parametrize("scenario", [SKIRMISH, village()], ids=["skirmish", "village"])
def test_gymnasium_accepts_the_env(scenario):
    check_env(gymnasium.make("wayfield.envs:Wayfield-v0", scenario=scenario, grid=True).unwrapped)


@pytest.mark.parametrize("agents", ["players", "units"])
@_NO_WARNINGS
@pytest.mark.parametrize("scenario", [SKIRMISH, village()], ids=["skirmish", "village"])
def test_pettingzoo_accepts_the_parallel_env(scenario, agents):
    make = partial(envs.parallel_env, scenario, agents=agents, max_steps=10, grid=True)
    parallel_api_test(make())
    parallel_seed_test(make)
    env = make()
    observations, _ = env.reset(seed=1)
    assert all(observations[name] in env.observation_space(name) for name in env.agents)
    assert env.state() in env.state_space


@pytest.mark.filterwarnings("ignore::UserWarning")  # it prefers observations that are arrays
@pytest.mark.parametrize("agents", ["players", "units"])
def test_pettingzoo_accepts_it_as_an_aec_env(agents):
    api_test(parallel_to_aec(envs.parallel_env(SKIRMISH, agents=agents, max_steps=5)), 5)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_vector_env_gives_what_gymnasiums_own_gives(mode):
    options = {"max_steps": 28, "grid": True}
    ours = envs.make_vec(SKIRMISH, 3, autoreset_mode=mode, **options)
    theirs = SyncVectorEnv([partial(envs.make, SKIRMISH, **options)] * 3, autoreset_mode=mode)
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    result, dice, endings = ours.reset(seed=5), np.random.default_rng(0), np.zeros(2, int)
    assert data_equivalence(result, theirs.reset(seed=5), exact=True)
    for _ in range(100):
        actions = legal(result[0]["action_mask"], dice)
        actions[0] = 0  # these stand and fight, so their episodes last longer
        result = ours.step(actions)
        assert data_equivalence(result, theirs.step(actions), exact=True)
        assert result[0] in ours.observation_space
        endings += result[2].sum(), result[3].sum()
        if mode == AutoresetMode.DISABLED and (ended := result[2] | result[3]).any():
            with pytest.raises(ResetNeeded):
                ours.step(actions)
            result = ours.reset(options={"reset_mask": ended})
            assert data_equivalence(result, theirs.reset(options={"reset_mask": ended}), exact=True)
    assert endings.all()


def test_gymnasium_makes_and_wraps_the_vector_env():
    env = RecordEpisodeStatistics(gymnasium.make_vec("Wayfield-v0", 2, max_steps=2))
    assert isinstance(env.unwrapped, envs.WayfieldVectorEnv)
    env.reset(seed=[3, None])
    infos = [env.step(env.action_space.sample())[4] for _ in range(5)]
    assert [info["episode"]["l"].tolist() for info in infos if "episode" in info] == [[2, 2]] * 2


def test_seeds_decide_the_episodes():
    env = envs.make_vec(SKIRMISH, 3)
    first, info = env.reset(seed=[7, 8, 7])
    assert info["seed"].tolist() == [7, 8, 7]
    assert (first["units"][0] == first["units"][2]).all()
    assert (first["units"][0] != first["units"][1]).any()
    following = env.reset()[1]["seed"]
    assert following[0] == following[2] not in (7, 8, following[1])
    assert len({*envs.make_vec(SKIRMISH, 3).reset()[1]["seed"], *following}) == 5


@pytest.mark.parametrize("make", [envs.make, envs.parallel_env, partial(envs.make_vec, num_envs=2)])
def test_a_pickled_env_is_a_new_one_with_the_same_options(make):
    env = make(SKIRMISH, grid=True)
    twin = pickle.loads(pickle.dumps(env))
    assert data_equivalence(env.reset(seed=1), twin.reset(seed=1))


@pytest.mark.parametrize(
    ("scenario", "options", "complaint"),
    [
        ("hex-skirmish", {}, "real-time scenarios only"),
        ("nowhere", {}, "no such file"),
        ({"size": [8, 8]}, {}, "has no players"),
        (SKIRMISH, {"script": object()}, "cannot run a script"),
        (SKIRMISH, {"num_envs": 0}, "num_envs must be a whole number from 1 to 16,384, not 0"),
        (SKIRMISH, {"player": 2}, "player must be a whole number from 0 to 1"),
        (SKIRMISH, {"frame_skip": 2.5}, "frame_skip must be a whole number"),
        (SKIRMISH, {"max_steps": 0}, "max_steps must be"),
        (SKIRMISH, {"slots": (0, 4)}, "own slots must be"),
        (SKIRMISH, {"slots": 4}, "slots must be a pair"),
        (SKIRMISH, {"opponent": "hard"}, "opponent must be 'attack' or 'idle', not 'hard'"),
        (SKIRMISH, {"render_mode": "human"}, "render_mode must be None or 'rgb_array'"),
        (SKIRMISH, {"reward": "win"}, "reward must be a function"),
    ],
)
def test_what_is_not_supported_is_refused(scenario, options, complaint):
    with pytest.raises(InputError, match=complaint):
        envs.make_vec(scenario, **{"num_envs": 1} | options)


def test_a_misspelt_option_is_named():
    with pytest.raises(TypeError, match=r"`frameskip`.*frame_skip"):
        envs.make(SKIRMISH, frameskip=4)


@pytest.mark.parametrize(
    "actions",
    [[[0] * 5], [[0] * 4] * 2, [[0.0] * 5] * 2, [[-1] * 5] * 2, [[1 << 32] * 5] * 2, None],
)
def test_bad_actions_are_refused_and_change_nothing(actions):
    env = envs.make_vec(SKIRMISH, 2)
    env.reset(seed=0)
    with pytest.raises(InputError, match="action"):
        env.step(actions)
    assert env.step(np.zeros((2, 5), np.uint8))[4]["tick"].tolist() == [9, 9]


def test_a_step_needs_a_running_episode():
    single, parallel = envs.make(SKIRMISH, max_steps=1), envs.parallel_env(SKIRMISH, max_steps=1)
    for env, action in ((single, [0] * 5), (parallel, {})):
        with pytest.raises(ResetNeeded):
            env.step(action)
        env.reset()
        env.step(action)
        with pytest.raises(ResetNeeded):
            env.step(action)
    with pytest.raises(ResetNeeded):
        envs.make_vec(SKIRMISH, 1).step([[0] * 5])


def test_a_beaten_player_leaves_while_the_others_play_on():
    sides = unit("knight", 0, 200, 200), unit("peasant", 1, 300, 200, hp=1)
    env = envs.parallel_env(duel(*sides, unit("peasant", 2, 2900, 900)), reward=envs.win_reward)
    env.reset(seed=0)
    while len(env.agents) == 3:
        _, rewards, terminated, _, _ = env.step({})
    assert rewards == {"player_0": 0, "player_1": -1, "player_2": 0}
    assert terminated == {"player_0": False, "player_1": True, "player_2": False}
    assert list(env.step({})[0]) == env.agents == ["player_0", "player_2"]


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    page = Path(wayfield.__file__).parents[1] / "docs" / "learning.md"
    examples = re.findall(r"```python\n(.*?)```", page.read_text(), re.S)
    monkeypatch.chdir(tmp_path)
    scope = {}
    for example in examples:
        exec(example, scope)
    assert wayfield.open_replay("episode.wfr").last_tick > 0
