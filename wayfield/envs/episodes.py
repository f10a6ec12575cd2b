"""What all three environments are made of: a batch of matches, with episodes, floats and rewards.

Every array here has a row for each agent, which is one learning player in one match.
"""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from wayfield.envs.options import SLOTS_MAX, Options, checked_actions
from wayfield.envs.recording import Episode, save_replay
from wayfield.envs.rendering import Renderer
from wayfield.envs.rewards import Flags, Step
from wayfield_protocol.errors import InputError
from wayfield_protocol.scenario import Scenario
from wayfield_sim.batch.choices import slot_counts
from wayfield_sim.batch.matches import Matches, Setup
from wayfield_sim.batch.state import CHANNELS, ONE, Channel, Feature, Stage
from wayfield_sim.batch.stepping import SEEDS
from wayfield_sim.compiler.store import zeros

Observation = dict[str, NDArray[Any]]

_FOOD_SCALE, _STOCK_SCALE = 100, 1000
_PLAYER_MAX = float(1 << 25)  # above any stock that a kernel reports, once it is scaled
_COUNTS = ("damage_dealt", "damage_taken", "kills", "losses", "gathered", "won", "lost")


def _starting_hp(scenario: Scenario, player: int) -> tuple[int, int]:
    """The player's own, and its enemies'."""
    own = enemy = 0
    teams = scenario.teams
    for each in scenario.entities:
        hp = each.hp or scenario.kinds[each.kind].hp
        own += hp * (each.owner == player)
        enemy += hp * (each.owner is not None and teams[each.owner] != teams[player])
    return own, enemy


def _slots(scenario: Scenario, learners: Sequence[int], options: Options) -> tuple[int, int]:
    own, others = map(int, options.slots or slot_counts(scenario, learners))
    if max(own, others) > SLOTS_MAX:
        raise InputError(f"a unit list holds {SLOTS_MAX:,} a side at most: give `slots`")
    return own, others


class Episodes:
    """`count` matches, in each of which the same players learn."""

    def __init__(
        self, scenario: Scenario, count: int, learners: Sequence[int], options: Options
    ) -> None:
        self.scenario, self.options, self.learners = scenario, options, learners
        self.slots = _slots(scenario, learners, options)
        opposed = options.opponent == "attack"
        self._setup = Setup(scenario, learners, self.slots, options.frame_skip, opposed)
        self.matches = Matches(self._setup, count, options.grid)
        self._arrays = self.matches.arrays
        self._stages, self._seeds = (self._arrays["matches"][each] for each in ("stage", "seed"))
        self._match_of = np.arange(count).repeat(len(learners))  # for each agent
        self._hp = np.array([_starting_hp(scenario, player) for player in learners] * count).T
        self._hp.flags.writeable = False
        resources = len(self.matches.stock_names) - 2
        self._stock_scales = np.array([_FOOD_SCALE] * 2 + [_STOCK_SCALE] * resources, np.float32)
        self.seeded = np.zeros(count, bool)
        self._steps = np.zeros(count, np.int64)
        # The episode of each match's last step, which outlasts a reset so that it can be saved.
        self._played_seeds, self._played_steps = np.zeros((2, count), np.int64)
        self._played = zeros(np.int16, options.max_steps, count, len(learners), self.slots[0])

    @property
    def names(self) -> dict[str, list[str]]:
        """What each action is, and each column or channel of an observation."""
        return {
            "actions": [each.name for each in self.matches.choices],
            "units": [each.name.lower() for each in Feature]
            + [f"kind {name}" for name in self.matches.kinds],
            "player": ["time", *self.matches.stock_names],
            "grid": [each.name.lower() for each in Channel],
        }

    def observation_spaces(self) -> dict[str, spaces.Space[Any]]:
        """One agent's."""
        shown: dict[str, spaces.Space[Any]] = {
            "units": spaces.Box(-1, 1, self._arrays["features"].shape[1:], np.float32),
            "player": spaces.Box(0, _PLAYER_MAX, (len(self.names["player"]),), np.float32),
            "action_mask": spaces.MultiBinary(self._arrays["masks"].shape[1:]),
        }
        if self.options.grid:
            shown["grid"] = spaces.Box(0, 255, (CHANNELS, *self._arrays["ground"].shape), np.uint8)
        return shown

    def action_space(self) -> spaces.MultiDiscrete:
        return spaces.MultiDiscrete([len(self.matches.choices)] * self.slots[0])

    def seed(self, index: int, seed: int) -> None:
        """Give one match's next episode this seed. Those after it follow from it."""
        self._arrays["matches"]["next_seed"][index] = seed % SEEDS
        self.seeded[index] = True

    def reset(self, chosen: Flags | bool = True) -> None:
        self._stages[:] = np.where(chosen, Stage.RESET, Stage.NOTHING)
        self._steps[np.broadcast_to(chosen, self._steps.shape)] = 0
        self.matches.run()

    def step(self, actions: Any, restarting: Flags | bool = False) -> None:
        """Step every match, but for those that start a new episode instead."""
        choices = self._arrays["choices"]
        choices[:] = checked_actions(actions, choices.shape, len(self.matches.choices))
        self._stages[:] = np.where(restarting, Stage.RESET, Stage.ACT)
        stepped = np.flatnonzero(self._stages == Stage.ACT)
        by_match = choices.reshape(self._played.shape[1:])
        self._played[self._steps[stepped], stepped] = by_match[stepped]
        self._steps[:] = np.where(restarting, 0, self._steps + 1)
        self._played_seeds[stepped] = self._seeds[stepped]
        self._played_steps[stepped] = self._steps[stepped]
        self.matches.run()

    def masks(self) -> NDArray[np.int8]:
        return self._arrays["masks"].copy()

    def observation(self) -> Observation:
        """New arrays, which a caller may keep."""
        arrays = self._arrays
        player = np.empty((len(self._match_of), 1 + len(self._stock_scales)), np.float32)
        player[:, 0] = self._steps[self._match_of] / self.options.max_steps
        player[:, 1:] = arrays["stocks"] / self._stock_scales
        units = np.multiply(arrays["features"], 1 / ONE, dtype=np.float32)
        shown = {"units": units, "player": player, "action_mask": self.masks()}
        if self.options.grid:
            shown["grid"] = arrays["grids"].reshape(-1, CHANNELS, *arrays["ground"].shape).copy()
        return shown

    def ended(self) -> tuple[Flags, Flags]:
        """Whether each agent's episode is terminated, and whether it is truncated."""
        terminated = self._arrays["tallies"]["terminated"].copy()
        return terminated, ~terminated & (self._steps >= self.options.max_steps)[self._match_of]

    def info(self) -> dict[str, NDArray[Any]]:
        return {
            "won": self._arrays["tallies"]["won"].copy(),
            "tick": self._arrays["matches"]["tick"][self._match_of],
            "seed": self._seeds[self._match_of],
        }

    def rewards(self, observation: Observation) -> NDArray[np.float64]:
        tallies = self._arrays["tallies"].copy()
        step = Step(
            observation,
            **{name: tallies[name] for name in _COUNTS},
            tick=self._arrays["matches"]["tick"][self._match_of],
            own_hp=self._hp[0],
            enemy_hp=self._hp[1],
        )
        rewards = np.array(self.options.reward(step), np.float64)
        if rewards.shape not in ((), tallies.shape):
            raise InputError(f"reward must give shape {tallies.shape}, not {rewards.shape}")
        return rewards if rewards.shape else np.full(tallies.shape, rewards)

    @cached_property
    def _renderer(self) -> Renderer:
        return Renderer(self.scenario)

    def render(self, index: int, player: int | None) -> NDArray[np.uint8]:
        """One match as a player knows it; with None, all of it."""
        fogged = player is not None and self.scenario.rules.fog
        visible = self.matches.visible(index, player or 0) if fogged else None
        return self._renderer.draw(self.matches.rows(index, player), visible)

    def save_replay(self, index: int, path: str | os.PathLike[str]) -> None:
        if not self._played_steps[index]:
            raise InputError("there is no episode to save before the first step")
        choices = self._played[: self._played_steps[index], index]
        save_replay(Episode(self._setup, int(self._played_seeds[index]), choices), path)
