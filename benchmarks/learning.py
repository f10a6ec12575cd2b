"""The vector environment beside JaxMARL's SMAX, in steps a CPU second.

The peer is left out unless `jaxmarl` is installed. It needs jax, so no extra brings it in.
"""

import statistics
import time
from collections.abc import Callable
from importlib.util import find_spec

import numpy as np

from benchmarks.report import Row, show, spread
from wayfield import envs

ENVS = 256
STEPS = 100  # in one round
ROUNDS = 7
TARGET, AIM = 2, 5

Round = Callable[[], tuple[int, int]]  # plays, and returns how many steps and episodes that was


def wayfield_round(grid: bool = False) -> Round:
    env = envs.make_vec("skirmish-5v6", ENVS, frame_skip=8, max_steps=100, grid=grid)
    dice, (observation, _) = np.random.default_rng(0), env.reset(seed=900_000)
    ended = np.zeros(ENVS, bool)

    def play() -> tuple[int, int]:
        nonlocal observation, ended
        steps = episodes = 0
        for _ in range(STEPS):
            mask = observation["action_mask"]
            actions = (mask + dice.random(mask.shape, np.float32)).argmax(axis=-1)
            steps += ENVS - int(ended.sum())  # a call that only resets a match is no step
            observation, _, terminated, truncated, _ = env.step(actions)
            ended = terminated | truncated
            episodes += int(ended.sum())
        return steps, episodes

    return play


def smax_round() -> Round:
    """The whole round is one compiled scan, as JaxMARL's own training loops are."""
    import jax
    import jax.numpy as jnp
    from jaxmarl import make
    from jaxmarl.environments.smax import map_name_to_scenario

    env = make("HeuristicEnemySMAX", scenario=map_name_to_scenario("5m_vs_6m"))

    def step(carried, key):
        _, state = carried
        masks = jax.vmap(env.get_avail_actions)(state)
        keys = jax.random.split(key, len(env.agents) + 1)
        actions = {
            agent: jax.random.categorical(own, jnp.where(masks[agent], 0.0, -jnp.inf))
            for agent, own in zip(env.agents, keys[1:], strict=True)
        }
        each = jax.random.split(keys[0], ENVS)
        observation, state, rewards, dones, _ = jax.vmap(env.step)(each, state, actions)
        # What is not returned is optimised away. The observation is carried for that reason.
        return (observation, state), (dones["__all__"].sum(), rewards[env.agents[0]].sum())

    scan = jax.jit(lambda carried, key: jax.lax.scan(step, carried, jax.random.split(key, STEPS)))
    key = jax.random.key(0)
    carried = jax.vmap(env.reset)(jax.random.split(key, ENVS))

    def play() -> tuple[int, int]:
        nonlocal carried, key
        key, own = jax.random.split(key)
        carried, (episodes, _) = jax.block_until_ready(scan(carried, own))
        return ENVS * STEPS, int(episodes.sum())

    return play


def measure() -> list[Row]:
    rounds = {"skirmish-5v6": wayfield_round(), "With grids too": wayfield_round(grid=True)}
    if find_spec("jaxmarl"):
        rounds["SMAX 5m_vs_6m"] = smax_round()
    rates = {name: [] for name in rounds}
    lengths = {}
    for _ in range(2):  # each compiles here, and its episodes fall out of step
        for play in rounds.values():
            play()
    for _ in range(ROUNDS):
        for name, play in rounds.items():
            start = time.process_time()
            steps, episodes = play()
            rates[name].append(steps / (time.process_time() - start))
            lengths[name] = steps / episodes
    rows = [
        Row(name, f"{spread(rates[name], 'steps a CPU second')}, {lengths[name]:.0f} an episode")
        for name in rounds
    ]
    if "SMAX 5m_vs_6m" not in rates:
        return [*rows, Row("Against SMAX", "not measured: jaxmarl is not installed")]
    ratio = statistics.median(rates["skirmish-5v6"]) / statistics.median(rates["SMAX 5m_vs_6m"])
    return [*rows, Row("Against SMAX", f"{ratio:.1f}x", f"{TARGET}x; aim {AIM}x", ratio >= TARGET)]


if __name__ == "__main__":
    show(measure())
