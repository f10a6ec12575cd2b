"""Reinforcement learning environments for any real-time scenario. They need the `rl` extra."""

from typing import Any

try:
    import gymnasium
    import pettingzoo  # noqa: F401
except ModuleNotFoundError as error:
    message = f'wayfield.envs needs {error.name}: run pip install ".[rl]" in Wayfield\'s folder'
    raise ModuleNotFoundError(message, name=error.name) from None

from wayfield.envs.options import ScenarioSource
from wayfield.envs.parallel import WayfieldParallelEnv
from wayfield.envs.rewards import Step, damage_reward, win_reward
from wayfield.envs.single import WayfieldEnv
from wayfield.envs.vector import WayfieldVectorEnv

__all__ = [
    "Step",
    "WayfieldEnv",
    "WayfieldParallelEnv",
    "WayfieldVectorEnv",
    "damage_reward",
    "make",
    "make_vec",
    "parallel_env",
    "win_reward",
]

gymnasium.register(
    "Wayfield-v0",
    entry_point="wayfield.envs.single:WayfieldEnv",
    vector_entry_point="wayfield.envs.vector:WayfieldVectorEnv",
    kwargs={"scenario": "skirmish-5v6"},
)


def make(scenario: ScenarioSource, **options: Any) -> WayfieldEnv:
    """A Gymnasium `Env`: one player against the built-in opponent."""
    return WayfieldEnv(scenario, **options)


def make_vec(scenario: ScenarioSource, num_envs: int, **options: Any) -> WayfieldVectorEnv:
    """A Gymnasium `VectorEnv` of `num_envs` such matches, all stepped in one compiled call."""
    return WayfieldVectorEnv(scenario, num_envs, **options)


def parallel_env(scenario: ScenarioSource, **options: Any) -> WayfieldParallelEnv:
    """A PettingZoo `ParallelEnv`, with an agent for each player or for each unit."""
    return WayfieldParallelEnv(scenario, **options)
