"""One job, from its seed to its result."""

import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from wayfield_lab.doctor.diagnosis import Finding
from wayfield_lab.hex_chaos import Given
from wayfield_lab.soak.director import Director
from wayfield_lab.soak.evidence import shrunk_scenario, write_replay
from wayfield_lab.soak.inspector import Inspector, crash
from wayfield_lab.soak.jobs import Job, Result
from wayfield_lab.soak.network import play_over_network
from wayfield_protocol.rulesets import AnyScenario


def run_job(job: Job) -> Result:
    """Play the match, and gather the evidence if it goes wrong."""
    began, scenario = time.process_time(), job.scenario()
    with TemporaryDirectory(prefix="wayfield-soak-") as folder:
        replay = Path(folder, "match.wfr")
        play = play_over_network if job.network else _play_locally
        inspector, findings = play(job, scenario, replay)
        result = Result(
            job.seed,
            scenario.name,
            inspector.game.tick,
            inspector.game.state_hash(),
            inspector.orders,
            inspector.refused,
            time.process_time() - began,
            tuple(findings),
        )
        if not findings or not replay.exists():
            return result
        shrunk = shrunk_scenario(job, replay, findings[0]) if job.shrink_seconds else ""
        return replace(result, replay=replay.read_bytes(), shrunk=shrunk)


def _play_locally(job: Job, scenario: AnyScenario, replay: Path) -> tuple[Inspector, list[Finding]]:
    inspector = Inspector(scenario, job.seed, job.check_every)
    director, game = Director(scenario, job.seed), inspector.game
    steps: list[list[Given]] = []
    findings: list[Finding] = []
    try:
        while not findings and game.tick < job.ticks and game.outcome is None:
            steps.append(director.orders(game, inspector.frame.rows, inspector.frame.events))
            findings = inspector.step(steps[-1])
    except Exception as error:  # in a bot
        findings = [crash(error, game.tick)]
    last = inspector.close()
    if findings := findings or last:
        write_replay(replay, scenario, job.seed, steps)
    return inspector, findings
