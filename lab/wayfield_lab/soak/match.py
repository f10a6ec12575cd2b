"""One job, from its seed to its result."""

import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from wayfield_lab.doctor.diagnosis import Finding
from wayfield_lab.soak.checked_game import CheckedGame, crash
from wayfield_lab.soak.evidence import shrunk_scenario, write_replay
from wayfield_lab.soak.jobs import Given, Job, Result
from wayfield_lab.soak.network import play_over_network
from wayfield_lab.soak.order_source import OrderSource
from wayfield_protocol.errors import ScriptError
from wayfield_protocol.rulesets import AnyScenario


def run_job(job: Job) -> Result:
    """Play the match, and gather the evidence if it goes wrong."""
    began, scenario = time.process_time(), job.scenario()
    with TemporaryDirectory(prefix="wayfield-soak-") as folder:
        replay = Path(folder, "match.wfr")
        play = play_over_network if job.network else _play_locally
        try:
            checked, findings = play(job, scenario, replay)
        except ScriptError as error:  # in `on_start`
            return Result(job.seed, scenario.name, findings=(crash(error, 0),))
        result = Result(
            job.seed,
            scenario.name,
            checked.game.tick,
            checked.game.state_hash(),
            checked.orders,
            checked.refused,
            time.process_time() - began,
            tuple(findings),
        )
        if not findings or not replay.exists():
            return result
        shrunk = shrunk_scenario(job, replay, findings[0]) if job.shrink_seconds else ""
        return replace(result, replay=replay.read_bytes(), shrunk=shrunk)


def _play_locally(
    job: Job, scenario: AnyScenario, replay: Path
) -> tuple[CheckedGame, list[Finding]]:
    checked = CheckedGame(scenario, job.seed, job.check_every, job.script)
    source, game = OrderSource(scenario, job.seed, job.script is not None), checked.game
    steps: list[list[Given]] = []
    findings: list[Finding] = []
    try:
        while not findings and game.tick < job.ticks and game.outcome is None:
            steps.append(source.orders(game, checked.frame.rows, checked.frame.events))
            findings = checked.step(steps[-1])
    except Exception as error:  # in a bot
        findings = [crash(error, game.tick)]
    last = checked.close()
    if findings := findings or last:
        write_replay(replay, scenario, job.seed, steps, job.script)
    return checked, findings
