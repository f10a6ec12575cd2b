"""The options that every environment takes, and the checks of a user's numbers."""

import dataclasses
import operator
import os
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from wayfield.envs.rewards import Reward, damage_reward
from wayfield_maps.loading import Source, load_scenario
from wayfield_protocol.errors import InputError
from wayfield_protocol.scenario import Scenario
from wayfield_sim.batch.matches import real_time

ScenarioSource = Source | Scenario

ENVS_MAX = 16_384
FRAME_SKIP_MAX = 1000
STEPS_MAX = 1_000_000
SLOTS_MAX = 2048
RENDER_MODES = ["rgb_array"]
OPPONENTS = ("attack", "idle")


def whole(value: Any, name: str, low: int, high: int) -> int:
    """An integer from `low` to `high`, numpy's included."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or not low <= value <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}")
    return operator.index(value)


def one_of(value: Any, name: str, allowed: tuple[Any, ...]) -> None:
    if value not in allowed:
        raise InputError(f"{name} must be {' or '.join(map(repr, allowed))}, not {value!r}")


def checked_actions(actions: Any, shape: tuple[int, ...], count: int) -> NDArray[np.integer[Any]]:
    """Kernels have no bounds checks, so every action passes through here."""
    given: NDArray[Any] = np.asarray(actions)
    if given.shape != shape or given.dtype.kind not in "iu":
        raise InputError(
            f"actions must be integers of shape {shape}, not {given.dtype} of shape {given.shape}"
        )
    if given.min() < 0 or given.max() >= count:
        raise InputError(f"an action must be from 0 to {count - 1}")
    return given


def loaded(source: ScenarioSource) -> Scenario:
    """The scenario, with fog on unless its rules turn it off, as on a server."""
    is_source = isinstance(source, str | os.PathLike | Mapping | np.ndarray)
    scenario = real_time(load_scenario(source) if is_source else source)  # type: ignore[arg-type]
    if not scenario.seats:
        raise InputError("the scenario has no players: give its units an `owner`")
    return replace(scenario, rules=replace(scenario.rules, fog=scenario.rules.fog is not False))


@dataclasses.dataclass(frozen=True)
class Options:
    """docs/learning.md explains each."""

    frame_skip: int = 8
    max_steps: int = 1000
    reward: Reward = damage_reward
    grid: bool = False
    slots: tuple[int, int] | None = None
    opponent: str = "attack"
    render_mode: str | None = None

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Self:
        if "script" in given:
            raise InputError(
                "the learning environments cannot run a script, since a step is one compiled call: "
                "put its rules in the scenario, and its scoring in `reward`"
            )
        known = [each.name for each in dataclasses.fields(cls)]
        if unknown := given.keys() - set(known):
            raise TypeError(f"unknown option `{min(unknown)}`; every env takes {', '.join(known)}")
        return cls(**given)

    def __post_init__(self) -> None:
        whole(self.frame_skip, "frame_skip", 1, FRAME_SKIP_MAX)
        whole(self.max_steps, "max_steps", 1, STEPS_MAX)
        one_of(self.grid, "grid", (False, True))
        one_of(self.opponent, "opponent", OPPONENTS)
        one_of(self.render_mode, "render_mode", (None, *RENDER_MODES))
        if not callable(self.reward):
            raise InputError("reward must be a function of a `Step`")
        if self.slots is not None:
            if not isinstance(self.slots, tuple | list) or len(self.slots) != 2:
                raise InputError("slots must be a pair: (own, others)")
            whole(self.slots[0], "own slots", 1, SLOTS_MAX)
            whole(self.slots[1], "other slots", 0, SLOTS_MAX)
