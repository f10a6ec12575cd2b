"""One player in each of many matches, as a Gymnasium `VectorEnv`."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.utils import EzPickle
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from wayfield.envs.episodes import Episodes, Observation
from wayfield.envs.options import ENVS_MAX, RENDER_MODES, Options, ScenarioSource, loaded, whole
from wayfield.envs.rewards import Flags
from wayfield_protocol.errors import InputError
from wayfield_protocol.limits import TICKS_PER_SECOND
from wayfield_sim.batch.stepping import SEEDS

Seeds = int | Sequence[int | None] | None
_SEED_MAX = (1 << 128) - 1


def _masked(info: dict[str, NDArray[Any]], present: Flags) -> dict[str, Any]:
    """Gymnasium's form: beside each key, `_key` says which sub-environments have it."""
    values = {key: np.where(present, each, each.dtype.type(0)) for key, each in info.items()}
    return values | {f"_{key}": present.copy() for key in info}


class WayfieldVectorEnv(VectorEnv[Observation, NDArray[np.int64], NDArray[Any]], EzPickle):
    """It gives what a `SyncVectorEnv` of `WayfieldEnv`s would, in each autoreset mode."""

    def __init__(
        self,
        scenario: ScenarioSource,
        num_envs: int = 1,
        player: int = 0,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        EzPickle.__init__(self, scenario, num_envs, player, autoreset_mode, **options)
        settings, self.scenario = Options.read(options), loaded(scenario)
        self.num_envs = whole(num_envs, "num_envs", 1, ENVS_MAX)
        self.player = whole(player, "player", 0, self.scenario.seats - 1)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self._episodes = Episodes(self.scenario, self.num_envs, [self.player], settings)
        self._all = np.ones(self.num_envs, bool)
        self._ended = self._all.copy()
        self.names, self.render_mode = self._episodes.names, settings.render_mode
        self.metadata = {
            "autoreset_mode": self.autoreset_mode,
            "render_modes": RENDER_MODES,
            "render_fps": TICKS_PER_SECOND / settings.frame_skip,
        }
        self.single_observation_space = spaces.Dict(self._episodes.observation_spaces())
        self.single_action_space = self._episodes.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def _each_seed(self, seed: Any) -> list[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if np.ndim(seed) == 0:
            first = whole(seed, "seed", 0, _SEED_MAX)
            return [*range(first, first + self.num_envs)]
        if len(seed) != self.num_envs:
            raise InputError(f"a list of seeds needs {self.num_envs} of them, not {len(seed)}")
        return [None if each is None else whole(each, "seed", 0, _SEED_MAX) for each in seed]

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """An integer seeds the matches with itself and those after it.

        `options["reset_mask"]` chooses which to reset.
        """
        seeds = self._each_seed(seed)
        chosen = np.asarray((options or {}).get("reset_mask", self._all))
        if chosen.shape != self._all.shape or chosen.dtype != bool:
            raise InputError(f"reset_mask must be booleans of shape {self._all.shape}")
        if not (chosen | self._episodes.seeded).all():
            raise ResetNeeded("the first reset() must reset every match")
        super().reset(seed=seeds[0])
        for index in np.flatnonzero(chosen).tolist():
            if (given := seeds[index]) is not None:
                self._episodes.seed(index, given)
            elif not self._episodes.seeded[index]:
                self._episodes.seed(index, int(self.np_random.integers(SEEDS)))
        self._episodes.reset(chosen)
        self._ended &= ~chosen
        return self._episodes.observation(), _masked(self._episodes.info(), chosen)

    def step(
        self, actions: Any
    ) -> tuple[Observation, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        episodes, restarting = self._episodes, self._ended
        if not episodes.seeded.all():
            raise ResetNeeded("call reset() before the first step")
        if self.autoreset_mode == AutoresetMode.DISABLED and restarting.any():
            raise ResetNeeded("autoreset is disabled: reset the ended matches with `reset_mask`")
        episodes.step(actions, restarting)
        observation, (terminated, truncated) = episodes.observation(), episodes.ended()
        terminated &= ~restarting
        self._ended = terminated | truncated
        rewards = episodes.rewards(observation)
        rewards[restarting] = 0
        final = {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and self._ended.any():
            final = self._restart(observation)
            observation = episodes.observation()
        info = final | _masked(episodes.info(), self._all)
        return observation, rewards, terminated, truncated, info

    def _restart(self, observation: Observation) -> dict[str, Any]:
        """Reset the matches that have ended, and return what they ended with."""
        ended, last = self._ended, np.full(self.num_envs, None, object)
        for index in np.flatnonzero(ended):
            last[index] = {key: rows[index] for key, rows in observation.items()}
        final = {"final_obs": last, "final_info": _masked(self._episodes.info(), ended)}
        self._episodes.reset(ended)
        self._ended = ~self._all
        return final | {f"_{key}": ended.copy() for key in final}

    def action_masks(self) -> NDArray[np.bool_]:
        """Each match's mask in one row."""
        return self._episodes.masks().reshape(self.num_envs, -1).astype(bool)

    def render(self) -> Any:
        if not self.render_mode:
            return None
        return tuple(self._episodes.render(index, self.player) for index in range(self.num_envs))

    def save_replay(self, path: str | os.PathLike[str], index: int = 0) -> None:
        """Write the episode of one match's last step as a replay."""
        self._episodes.save_replay(whole(index, "index", 0, self.num_envs - 1), path)
