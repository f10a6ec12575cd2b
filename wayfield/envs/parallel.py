"""Several agents in one match, as a PettingZoo `ParallelEnv`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.utils import EzPickle, seeding
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from wayfield.envs.episodes import Episodes, Observation
from wayfield.envs.options import (
    RENDER_MODES,
    Options,
    ScenarioSource,
    checked_actions,
    loaded,
    one_of,
    whole,
)
from wayfield_protocol.errors import InputError
from wayfield_protocol.limits import TICKS_PER_SECOND
from wayfield_protocol.scenario import Scenario
from wayfield_sim.batch.choices import slot_counts

ByAgent = dict[str, Any]


class _Agent(NamedTuple):
    row: int  # its player's, in the arrays of `Episodes`
    slot: int | None  # None for a whole player


def _learners(scenario: Scenario, players: Sequence[int] | None) -> list[int]:
    seats = scenario.seats
    chosen = [whole(each, "a player", 0, seats - 1) for each in players or ()]
    if players is not None and not 0 < len(chosen) == len(set(chosen)):
        raise InputError("players must name at least one player, and none twice")
    return chosen or [*range(seats)]


class WayfieldParallelEnv(ParallelEnv, EzPickle):  # type: ignore[misc]
    """`agents` is "players" or "units". The built-in opponent plays those not in `players`."""

    def __init__(
        self,
        scenario: ScenarioSource,
        agents: str = "players",
        players: Sequence[int] | None = None,
        **options: Any,
    ) -> None:
        EzPickle.__init__(self, scenario, agents, players, **options)
        one_of(agents, "agents", ("players", "units"))
        settings, self.scenario = Options.read(options), loaded(scenario)
        self._episodes = Episodes(self.scenario, 1, _learners(self.scenario, players), settings)
        self._agents = self._unit_agents() if agents == "units" else self._player_agents()
        self.possible_agents, self.agents = [*self._agents], list[str]()
        self.names, self.render_mode = self._episodes.names, settings.render_mode
        self.metadata = {
            "name": "wayfield_v0",
            "is_parallelizable": True,
            "render_modes": RENDER_MODES,
            "render_fps": TICKS_PER_SECOND / settings.frame_skip,
        }
        self.observation_spaces = {name: self._observation_space(name) for name in self._agents}
        self.action_spaces = {name: self._action_space(name) for name in self._agents}
        self.state_space = spaces.Box(-1, 1, self.state().shape, np.float32)

    def _player_agents(self) -> dict[str, _Agent]:
        learners = enumerate(self._episodes.learners)
        return {f"player_{player}": _Agent(row, None) for row, player in learners}

    def _unit_agents(self) -> dict[str, _Agent]:
        """One for each slot that the player can come to fill."""
        given = self._episodes.options.slots
        return {
            f"player_{player}_unit_{slot}": _Agent(row, slot)
            for row, player in enumerate(self._episodes.learners)
            for slot in range((given or slot_counts(self.scenario, [player]))[0])
        }

    def _observation_space(self, name: str) -> spaces.Dict:
        shown, own = self._episodes.observation_spaces(), self._episodes.slots[0]
        actions = len(self.names["actions"])
        if self._agents[name].slot is None:  # a tuple is what `MultiDiscrete.sample` takes
            shown["action_mask"] = spaces.Tuple(spaces.MultiBinary(actions) for _ in range(own))
        else:
            shown["action_mask"] = spaces.MultiBinary(actions)
            shown["self"] = spaces.MultiBinary(own)
        return spaces.Dict(shown)

    def _action_space(self, name: str) -> spaces.Space[Any]:
        if self._agents[name].slot is None:
            return self._episodes.action_space()
        return spaces.Discrete(len(self.names["actions"]))

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def _share_of(self, observation: Observation, agent: _Agent) -> dict[str, Any]:
        shown: dict[str, Any] = {key: rows[agent.row].copy() for key, rows in observation.items()}
        if agent.slot is None:
            return shown | {"action_mask": tuple(shown["action_mask"])}
        own = (np.arange(self._episodes.slots[0]) == agent.slot).astype(np.int8)
        return shown | {"action_mask": shown["action_mask"][agent.slot], "self": own}

    def _by_agent(self, values: NDArray[Any]) -> ByAgent:
        return {name: values[self._agents[name].row].item() for name in self.agents}

    def _observations_and_infos(self, observation: Observation) -> tuple[ByAgent, ByAgent]:
        info = {key: self._by_agent(values) for key, values in self._episodes.info().items()}
        return (
            {name: self._share_of(observation, self._agents[name]) for name in self.agents},
            {name: {key: info[key][name] for key in info} for name in self.agents},
        )

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        if seed is not None or not self._episodes.seeded[0]:
            self._episodes.seed(0, seeding.np_random(seed)[1])
        self._episodes.reset()
        self.agents = [*self.possible_agents]
        return self._observations_and_infos(self._episodes.observation())

    def _joined(self, actions: Mapping[str, Any]) -> NDArray[np.int64]:
        """An agent that is left out gives no orders."""
        own, count = self._episodes.slots[0], len(self.names["actions"])
        joined = np.zeros((len(self._episodes.learners), own), np.int64)
        for name, action in actions.items():
            if name not in self._agents:
                raise InputError(f"there is no agent {name!r}")
            row, slot = self._agents[name]
            if slot is None:
                joined[row] = checked_actions(action, (own,), count)
            else:
                joined[row, slot] = checked_actions(action, (), count)
        return joined

    def step(self, actions: Mapping[str, Any]) -> tuple[ByAgent, ...]:
        if not self.agents:
            raise ResetNeeded("call reset() before the first step, and after an episode ends")
        self._episodes.step(self._joined(actions))
        observation = self._episodes.observation()
        observations, infos = self._observations_and_infos(observation)
        rewards = self._by_agent(self._episodes.rewards(observation))
        terminated, truncated = map(self._by_agent, self._episodes.ended())
        self.agents = [name for name in self.agents if not (terminated[name] or truncated[name])]
        return observations, rewards, terminated, truncated, infos

    def state(self) -> NDArray[np.float32]:
        """Every learning player's unit list, in one row, for a centralised critic."""
        return self._episodes.observation()["units"].reshape(-1)

    def render(self) -> NDArray[np.uint8] | None:
        """The whole match, with no fog."""
        return self._episodes.render(0, None) if self.render_mode else None

    def save_replay(self, path: str | os.PathLike[str]) -> None:
        """Write the episode of the last step as a replay."""
        self._episodes.save_replay(0, path)
