"""What a failed match leaves behind: its replay, and a small scenario with the same fault."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from wayfield_lab.corpus import case_text
from wayfield_lab.doctor.diagnosis import Finding
from wayfield_lab.shrink.reductions import with_recorded_orders
from wayfield_lab.shrink.search import shrink
from wayfield_lab.soak.checked_game import SOAK_KINDS, CheckedGame
from wayfield_lab.soak.jobs import Given, Job
from wayfield_protocol.errors import InputError
from wayfield_protocol.replay_file import ReplayFile
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.scenario import Scenario
from wayfield_server.recording import Recorder
from wayfield_sim.rulesets import new_game


def write_replay(
    path: Path, scenario: AnyScenario, seed: int, steps: list[list[Given]], script: object = None
) -> None:
    """Play the same orders again, since recording every match would slow the soak by a third."""
    game = new_game(scenario, seed, script)
    recorder = Recorder.create(path, game, scenario, seed)
    with suppress(Exception):  # a crash is the finding, and the replay ends with its orders
        for given in steps:
            for player, order in given:
                recorder.order(player, order)
                game.submit(player, order)
            recorder.tick(game.step())
    recorder.close()


def shrunk_scenario(job: Job, replay: Path, finding: Finding) -> str:
    """A scenario file; empty if the ruleset cannot shrink, or orders alone do not cause it."""
    test = partial(_inspect, finding.kind, job.check_every) if finding.kind in SOAK_KINDS else None
    try:
        scenario = with_recorded_orders(ReplayFile(replay))
        return case_text(shrink(scenario, job.seed, finding, test=test, seconds=job.shrink_seconds))
    except InputError:
        return ""


def _inspect(
    kind: str, check_every: int, scenario: Scenario, seed: int, ticks: int
) -> Finding | None:
    steps: dict[int, list[Given]] = defaultdict(list)
    for timed in scenario.orders:
        steps[timed.tick].append((timed.player, timed.order))
    checked = CheckedGame(replace(scenario, orders=()), seed, check_every)
    findings: Sequence[Finding] = ()
    while not findings and checked.game.tick < ticks:
        findings = checked.step(steps[checked.game.tick])
    return next((each for each in (*findings, *checked.close()) if each.kind == kind), None)
