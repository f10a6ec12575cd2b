"""One player in one match, as a Gymnasium `Env`."""

import os
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.utils import EzPickle
from numpy.typing import NDArray

from wayfield.envs.episodes import Episodes, Observation
from wayfield.envs.options import (
    RENDER_MODES,
    Options,
    ScenarioSource,
    checked_actions,
    loaded,
    whole,
)
from wayfield_protocol.limits import TICKS_PER_SECOND
from wayfield_sim.batch.stepping import SEEDS


class WayfieldEnv(gymnasium.Env[Observation, NDArray[np.int64]], EzPickle):
    """docs/learning.md describes its observations, actions and options."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": TICKS_PER_SECOND}  # noqa: RUF012

    def __init__(self, scenario: ScenarioSource, player: int = 0, **options: Any) -> None:
        EzPickle.__init__(self, scenario, player, **options)
        settings, self.scenario = Options.read(options), loaded(scenario)
        self.player = whole(player, "player", 0, self.scenario.seats - 1)
        self._episodes = Episodes(self.scenario, 1, [self.player], settings)
        self._running = False
        self.names, self.render_mode = self._episodes.names, settings.render_mode
        self.metadata = self.metadata | {"render_fps": TICKS_PER_SECOND / settings.frame_skip}
        self.observation_space: spaces.Space[Any] = spaces.Dict(self._episodes.observation_spaces())
        self.action_space = self._episodes.action_space()

    def _info(self) -> dict[str, Any]:
        return {name: values.item() for name, values in self._episodes.info().items()}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None or not self._episodes.seeded[0]:
            self._episodes.seed(0, int(self.np_random.integers(SEEDS)) if seed is None else seed)
        self._episodes.reset()
        self._running = True
        return {key: rows[0] for key, rows in self._episodes.observation().items()}, self._info()

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self._running:
            raise ResetNeeded("call reset() before the first step, and after an episode ends")
        episodes = self._episodes
        action = checked_actions(action, episodes.slots[:1], len(self.names["actions"]))
        episodes.step(action[np.newaxis])
        observation = episodes.observation()
        terminated, truncated = (each.item() for each in episodes.ended())
        self._running = not (terminated or truncated)
        reward = episodes.rewards(observation).item()
        shown = {key: rows[0] for key, rows in observation.items()}
        return shown, reward, terminated, truncated, self._info()

    def action_masks(self) -> NDArray[np.bool_]:
        """The observation's mask in one row, as sb3-contrib's MaskablePPO asks for it."""
        return self._episodes.masks().reshape(-1).astype(bool)

    def render(self) -> Any:
        return self._episodes.render(0, self.player) if self.render_mode else None

    def save_replay(self, path: str | os.PathLike[str]) -> None:
        """Write the episode of the last step as a replay."""
        self._episodes.save_replay(0, path)
