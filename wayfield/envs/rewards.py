"""What a reward function is told, and the two that are built in."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Counts = NDArray[np.int64]
Flags = NDArray[np.bool_]


class Step(NamedTuple):
    """One step, for many players at once: each array has a row for each. Fog hides no count."""

    observation: dict[str, NDArray[Any]]  # after the step
    damage_dealt: Counts
    damage_taken: Counts
    kills: Counts
    losses: Counts
    gathered: Counts
    won: Flags
    lost: Flags
    tick: Counts
    own_hp: Counts  # in all, at the start of the episode
    enemy_hp: Counts


Reward = Callable[[Step], ArrayLike]


def damage_reward(step: Step) -> NDArray[np.float64]:
    """The damage dealt, as a share of the enemies' starting hit points, and 1 for a win."""
    scale = np.where(step.enemy_hp, step.enemy_hp, np.maximum(step.own_hp, 1))
    return step.damage_dealt / scale + step.won


def win_reward(step: Step) -> NDArray[np.float64]:
    """1 for a win, and -1 for a loss."""
    return step.won.astype(np.float64) - step.lost
