"""`wayfield replay doctor`, `why` and `shrink`: finding a fault, explaining it and keeping it."""

import shlex
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from wayfield.cli.output import (
    FINDING,
    JsonFlag,
    check_output,
    print_json,
    print_lines,
    progress,
    progress_bar,
)
from wayfield.cli.replays import ReplayArgument
from wayfield_protocol.errors import InputError
from wayfield_protocol.text import printable

if TYPE_CHECKING:
    from wayfield_lab.doctor.diagnosis import Finding
    from wayfield_lab.shrink.search import Case
    from wayfield_protocol.replay_file import ReplayFile

_SHOWN_OF_A_KIND = 5


def doctor(
    file: ReplayArgument,
    everything: Annotated[bool, typer.Option("--all", help="Print every finding.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Find stalls, orbits, jitter, long route waits, starved workers and broken rules."""
    from wayfield_lab.words import counted, listed
    from wayfield_protocol.replay_file import ReplayFile

    replay = ReplayFile(file)
    findings = _diagnose(replay)
    if as_json:
        reports = [msgspec.structs.asdict(f) | {"why": _why_command(file, f)} for f in findings]
        print_json({"ticks": replay.last_tick, "truncated": replay.truncated, "findings": reports})
        raise typer.Exit(FINDING if findings else 0)
    counts: Counter[str] = Counter()
    for finding in findings:
        counts[finding.kind] += 1
        if everything or counts[finding.kind] <= _SHOWN_OF_A_KIND:
            print_lines([f"tick {finding.tick}, {finding.kind}: {finding.detail}"])
            print_lines([f"  {command}"] if (command := _why_command(file, finding)) else [])
    summary = (
        f"{counted(len(findings), 'finding')} in ticks {replay.first_tick} to {replay.last_tick}"
    )
    if findings:
        summary += f": {listed(f'{count:,} {kind}' for kind, count in counts.items())}"
    if not everything and max(counts.values(), default=0) > _SHOWN_OF_A_KIND:
        summary += "; --all prints the rest"
    print_lines([summary + ("; the file is cut short" if replay.truncated else "")])
    raise typer.Exit(FINDING if findings else 0)


def why(
    file: ReplayArgument,
    unit: Annotated[int, typer.Option(help="The entity's id.")],
    tick: Annotated[int | None, typer.Option(help="By default, the last.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Explain what a unit is doing at a tick, and what led to it."""
    from wayfield_lab.rulesets import tools_for
    from wayfield_protocol.replay_file import ReplayFile

    replay = ReplayFile(file)
    tools = tools_for(replay.header.scenario)
    explanation = tools.explain(replay, unit, replay.last_tick if tick is None else tick)
    if as_json:
        print_json(explanation)
    else:
        print_lines(explanation.lines())


def shrink(
    file: ReplayArgument,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The TOML to write. By default, FILE-small."),
    ] = None,
    kind: Annotated[str | None, typer.Option(help="Keep a finding of this kind.")] = None,
    unit: Annotated[int | None, typer.Option(help="Start from this entity's finding.")] = None,
    seconds: Annotated[float, typer.Option(min=0, help="Stop looking after this long.")] = 50,
    as_json: JsonFlag = False,
) -> None:
    """Cut a match down to a small scenario in which the first finding still happens."""
    from wayfield_lab.corpus import case_text
    from wayfield_lab.shrink.reductions import with_recorded_orders
    from wayfield_lab.shrink.search import shrink
    from wayfield_protocol.replay_file import ReplayFile

    output = output or Path(f"{file.stem}-small.toml")
    check_output(output, ".toml")
    replay = ReplayFile(file)
    scenario = with_recorded_orders(replay)
    wanted = [f for f in _diagnose(replay) if kind in (None, f.kind) and unit in (None, f.entity)]
    if not wanted:
        which = "no such finding" if kind or unit is not None else "no finding"
        raise InputError(f"{file}: the doctor makes {which}, so there is nothing to shrink")
    finding = msgspec.structs.replace(wanted[0], tick=wanted[0].tick - replay.first_tick)
    with progress.status("shrinking") as status:
        case = shrink(
            scenario,
            replay.header.seed,
            finding,
            seconds=seconds,
            progress=lambda better: status.update(f"shrinking: {_size_line(better)}"),
        )
    output.write_text(case_text(case), "utf-8")
    if as_json:
        facts = {"file": printable(output), "seed": case.seed, "ticks": case.ticks}
        print_json(facts | case.size() | {"finding": case.finding})
        return
    again = ["wayfield", "run", output, "--ticks", case.ticks, "--seed", case.seed]
    again += ["--record", output.with_suffix(".wfr")]
    print_lines(
        [
            f"wrote {output}: {_size_line(case)}",
            f"tick {case.finding.tick}, {case.finding.kind}: {case.finding.detail}",
            f"  {shlex.join(map(str, again))}",
        ]
    )


def _diagnose(replay: "ReplayFile") -> "list[Finding]":
    from wayfield_lab.doctor.diagnosis import diagnose
    from wayfield_lab.replays.frames import frames_of, reporting

    with progress_bar("examining", replay.first_tick, replay.last_tick) as reached:
        return diagnose(replay.header.scenario, reporting(frames_of(replay), reached))


def _why_command(file: Path, finding: "Finding") -> str | None:
    command = f"wayfield replay why {shlex.quote(printable(file))} --unit {finding.entity}"
    return f"{command} --tick {finding.tick}" if finding.entity else None


def _size_line(case: "Case") -> str:
    from wayfield_lab.words import counted

    units, entities, orders = case.size().values()
    fixtures = counted(entities - units, "other entity", "other entities")
    return f"{counted(units, 'unit')}, {fixtures} and {counted(orders, 'order')}"
