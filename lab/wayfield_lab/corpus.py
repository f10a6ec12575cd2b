"""The regression corpus: scenario files that say how to run them, each with a recorded replay.

`python -m wayfield_lab.corpus FOLDER` records every one again.
"""

import re
import sys
from pathlib import Path
from typing import NamedTuple

from wayfield_lab.replays.replay import record
from wayfield_lab.shrink.search import Case
from wayfield_maps.loading import load_scenario
from wayfield_maps.writing import scenario_toml
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.text import printable
from wayfield_sim.rulesets import new_game

DEFAULT_TICKS = 1000


class Golden(NamedTuple):
    scenario: AnyScenario
    ticks: int
    seed: int


def case_text(case: Case) -> str:
    """A scenario file for the corpus."""
    finding = case.finding
    fault = printable(f"Shrunk from this {finding.kind}, at tick {finding.tick}: {finding.detail}")
    opening = f"# {fault}\n# run: --ticks {case.ticks} --seed {case.seed}\n\n"
    return opening + scenario_toml(case.scenario)


def read_golden(path: Path) -> Golden:
    """A comment such as `# run: --ticks 400 --seed 3` sets either figure."""
    scenario = load_scenario(path)
    comments = " ".join(re.findall(r"#\s*run:(.*)", path.read_text("utf-8-sig")))
    flags = dict(re.findall(r"--(ticks|seed)[\s=]+(-?\d+)", comments))
    return Golden(scenario, int(flags.get("ticks", DEFAULT_TICKS)), int(flags.get("seed", 0)))


def record_golden(path: Path) -> str:
    """Write the replay beside its scenario, and return its last hash."""
    scenario, ticks, seed = read_golden(path)
    game = new_game(scenario, seed)
    with record(game, path.with_suffix(".wfr")) as recording:
        while game.tick < ticks and game.outcome is None:
            recording.step()
    return game.state_hash()


if __name__ == "__main__":
    for each in sorted(Path(sys.argv[1]).glob("*.toml")):
        print(record_golden(each), each.with_suffix(".wfr"))
