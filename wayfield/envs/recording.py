"""An episode as an ordinary replay, made afterwards from its seed and its actions."""

import os
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wayfield_lab.replays.replay import record
from wayfield_sim import declared
from wayfield_sim.batch.matches import Matches, Setup
from wayfield_sim.batch.state import Stage
from wayfield_sim.simulation import Simulation


class Episode(NamedTuple):
    setup: Setup
    seed: int
    choices: NDArray[np.int16]  # [step, learner, own slot]


def save_replay(episode: Episode, path: str | os.PathLike[str]) -> None:
    """Play it again in a batch of one, and give the orders of each step to a recorded match."""
    matches = Matches(episode.setup, 1, grid=False)
    simulation = Simulation(episode.setup.scenario, episode.seed)
    match = matches.arrays["matches"]
    match["next_seed"] = episode.seed
    with record(simulation, path) as recording:
        for choices in (None, *episode.choices):
            match["stage"] = Stage.RESET if choices is None else Stage.ACT
            matches.arrays["choices"][:] = 0 if choices is None else choices
            matches.run()
            for player, order in matches.last_orders():
                recording.submit(player, order)
            recording.run(int(match["tick"][0]) - simulation.tick)
        for member, field, *_ in declared.differences(simulation.world, matches.worlds[0]):
            raise RuntimeError(f"the replay differs from its episode in {member}.{field}")
