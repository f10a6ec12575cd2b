"""`wayfield soak`."""

import os
import shlex
import time
from pathlib import Path
from typing import Annotated

import typer

from wayfield.cli.output import (
    FINDING,
    INTERRUPTED,
    JsonFlag,
    SchedulerOption,
    ScriptOption,
    check_output,
    print_json,
    print_lines,
    progress,
    progress_bar,
)
from wayfield_protocol.errors import InputError
from wayfield_protocol.limits import TICKS_MAX
from wayfield_protocol.scenario import CrowdPolicy

_PLAIN_LINES = 10  # progress lines in all, where there is no terminal to redraw a bar
_DIED = "its process died, or was stopped after hanging; its own stderr says where"


def soak(
    matches: Annotated[int, typer.Option(min=1, max=10**9, help="One for each seed.")] = 20,
    ticks: Annotated[int, typer.Option(min=1, max=TICKS_MAX, help="In each match.")] = 3000,
    seed: Annotated[int, typer.Option(min=0, max=2**52, help="The first; the rest follow.")] = 0,
    maps: Annotated[
        list[str] | None,
        typer.Option("--map", help="Play this, not generated maps. Repeat it for several."),
    ] = None,
    crowd_policy: Annotated[
        CrowdPolicy | None,
        typer.Option(help="Every seed plays this, not flow and queue_pass_right in turn."),
    ] = None,
    script: ScriptOption = None,
    network: Annotated[
        bool, typer.Option("--network", help="Play through sockets and the fault proxy.")
    ] = False,
    check_every: Annotated[
        int, typer.Option(min=1, metavar="TICKS", help="How often to check the whole state.")
    ] = 100,
    shrink_seconds: Annotated[
        float, typer.Option(min=0, max=86_400, help="For each failure; 0 shrinks none.")
    ] = 20,
    out: Annotated[Path, typer.Option(help="The folder for failures.")] = Path("soak-failures"),
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="An .xml to write.")] = None,
    processes: Annotated[
        int | None, typer.Option(min=1, max=1024, help="By default, one for each core.")
    ] = None,
    scheduler: SchedulerOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Play seeded matches with bots and chaotic orders, and report whatever goes wrong."""
    _check_outputs(out, junit)

    from wayfield_lab.doctor.diagnosis import Finding
    from wayfield_lab.parallel import cores, run_jobs
    from wayfield_lab.soak.jobs import Job, Result
    from wayfield_lab.soak.match import run_job
    from wayfield_lab.soak.report import Report
    from wayfield_maps.loading import load_scenario
    from wayfield_protocol.user_code import read_code
    from wayfield_sim.rulesets import require_scripts
    from wayfield_sim.scripting.hooks import load_hooks

    supplied = [load_scenario(each) for each in maps] if maps else (None,)
    if code := read_code(script) if script else None:
        load_hooks(code)
        for scenario in filter(None, supplied):
            require_scripts(scenario)
    terms = network, check_every, shrink_seconds, crowd_policy, code
    jobs = (
        Job(each, ticks, supplied[each % len(supplied)], *terms)
        for each in range(seed, seed + matches)
    )
    again = ["wayfield", "soak", "--matches", "1", "--ticks", str(ticks)]
    again += (word for each in maps or () for word in ("--map", each))
    again += ["--crowd-policy", crowd_policy] if crowd_policy else []
    again += ["--script", script] if script else []
    report = Report(out, shlex.join(again + ["--network"] * network))
    finished = run_jobs(run_job, jobs, processes=processes or cores(), scheduler=scheduler)
    began, interrupted = time.monotonic(), False
    try:
        with progress_bar("soaking", 0, matches) as reached:
            for count, (job, result) in enumerate(finished, 1):
                result = result or Result(job.seed, "", findings=(Finding("crash", 0, 0, _DIED),))
                report.add(result)
                reached(count)
                if result.findings and not as_json:
                    print_lines(report.failure_lines(result))
                if not progress.is_terminal and count % -(-matches // _PLAIN_LINES) == 0:
                    progress.print(f"{count:,}/{matches:,} matches")
    except KeyboardInterrupt:
        interrupted = True
    if junit:
        junit.write_bytes(report.junit())
    if as_json:
        print_json(report.as_json())
    else:
        print_lines([report.summary(time.monotonic() - began)])
    raise typer.Exit(FINDING if report.failures else INTERRUPTED * interrupted)


def _check_outputs(out: Path, junit: Path | None) -> None:
    """Now, rather than an hour into the run."""
    nearest = next(each for each in (out.absolute(), *out.absolute().parents) if each.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"{out}: cannot make or write this folder")
    if junit:
        check_output(junit, ".xml")
