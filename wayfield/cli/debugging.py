"""`wayfield replay doctor`, `why` and `shrink`: finding a fault, explaining it and keeping it."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec.structs import asdict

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
from wayfield_protocol.user_code import UserCode, describe_error, read_code

if TYPE_CHECKING:
    from wayfield_lab.doctor.diagnosis import Diagnosis, Excuse, Finding
    from wayfield_lab.shrink.search import Case
    from wayfield_protocol.replay_file import ReplayFile

_SHOWN_OF_A_KIND = 5


def doctor(
    file: ReplayArgument,
    everything: Annotated[
        bool, typer.Option("--all", help="Print every finding and excuse.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Find stalls, orbits, jitter, long route waits, waste and broken rules."""
    from wayfield_protocol.replay_file import ReplayFile

    replay = ReplayFile(file)
    findings = _diagnose(replay)
    if as_json:
        facts: dict[str, object] = {"ticks": replay.last_tick, "truncated": replay.truncated}
        for key, found in (("findings", findings), ("excused", findings.excused)):
            facts[key] = [asdict(each) | {"why": _why_command(file, each)} for each in found]
        print_json(facts)
    else:
        print_lines(_report(file, replay, findings, everything))
    raise typer.Exit(FINDING if findings else 0)


def _report(
    file: Path, replay: "ReplayFile", findings: "Diagnosis", everything: bool
) -> Iterator[str]:
    from wayfield_lab.words import counted, listed

    counts: Counter[str] = Counter()
    causes: Counter[str] = Counter()
    for finding in findings:
        counts[finding.kind] += 1
        if everything or counts[finding.kind] <= _SHOWN_OF_A_KIND:
            yield str(finding)
            yield from [f"  {command}"] if (command := _why_command(file, finding)) else []
    for excuse in sorted(findings.excused, key=lambda each: each.since - each.tick):
        causes[excuse.cause] += 1
        if everything or causes[excuse.cause] <= _SHOWN_OF_A_KIND:
            yield str(excuse)
    summary = (
        f"{counted(len(findings), 'finding')} in ticks {replay.first_tick} to {replay.last_tick}"
    )
    if findings:
        summary += f": {listed(f'{count:,} {kind}' for kind, count in counts.items())}"
    if causes:
        summary += f"; {causes.total():,} excused"
    if not everything and max([0, *counts.values(), *causes.values()]) > _SHOWN_OF_A_KIND:
        summary += "; --all prints the rest"
    yield summary + ("; the file is cut short" if replay.truncated else "")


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
    unit: Annotated[int | None, typer.Option(help="Keep this entity's finding.")] = None,
    keep: Annotated[
        str | None,
        typer.Option(metavar="FILE:NAME", help="Keep what this function of the frames finds."),
    ] = None,
    test: Annotated[bool, typer.Option("--test", help="Write a pytest file as well.")] = False,
    seconds: Annotated[float, typer.Option(min=0, help="Stop looking after this long.")] = 50,
    as_json: JsonFlag = False,
) -> None:
    """Cut a match down to a small scenario with the first finding, or with a symptom of yours."""
    from wayfield_lab.corpus import case_text
    from wayfield_lab.shrink import pytest_file, replays
    from wayfield_protocol.replay_file import ReplayFile

    output = output or Path(f"{file.stem}-small.toml")
    check_output(output, ".toml")
    if keep and (kind or unit is not None):
        raise InputError("--keep goes without --kind and --unit")
    code = read_code(keep) if keep else None
    test_file, text = pytest_file.path_for(output), pytest_file.text_for(output, code).encode()
    if test and test_file.exists() and test_file.read_bytes() != text:
        raise InputError(f"{test_file}: it holds another test; remove it, or choose another -o")
    replay, was = ReplayFile(file), None
    with progress.status("shrinking") as status:

        def show(better: "Case") -> None:
            status.update(f"shrinking: {_size_line(better)}")

        if code:
            case = _shrink_symptom(replay, code, seconds, show)
        else:
            was = replays.chosen_finding(replay, kind, unit)
            case = replays.shrink_finding(replay, was, seconds, show, any_entity=unit is None)
    output.write_text(case_text(case), "utf-8")
    if test:
        test_file.write_bytes(text)
    if as_json:
        facts = {"file": printable(output), "seed": case.seed, "ticks": case.ticks}
        written = printable(test_file) if test else None
        print_json(facts | case.size() | {"finding": case.finding, "was": was, "test": written})
    else:
        print_lines(_shrunk_lines(output, case, was))
        print_lines([f"wrote {test_file}"] if test else [])


def _shrink_symptom(
    replay: "ReplayFile", code: UserCode, seconds: float, show: "Callable[[Case], object]"
) -> "Case":
    from wayfield_lab.shrink.replays import shrink_symptom

    if not code.name or not callable(keep := code.load()):
        raise InputError(f"{code}: --keep takes FILE:NAME, where NAME is a function of the frames")
    try:
        return shrink_symptom(replay, keep, seconds, show)
    except InputError:
        raise
    except Exception as error:
        raise InputError(describe_error(error, str(code.path))) from error


def _shrunk_lines(output: Path, case: "Case", was: "Finding | None") -> Iterator[str]:
    again = ["wayfield", "run", output, "--ticks", case.ticks, "--seed", case.seed]
    again += ["--record", output.with_suffix(".wfr")]
    yield f"wrote {output}: {_size_line(case)}"
    yield str(case.finding)
    if was and was.entity != case.finding.entity:
        yield f"  entity {case.finding.entity} stands for the replay's entity {was.entity}"
    yield f"  {shlex.join(map(str, again))}"


def _diagnose(replay: "ReplayFile") -> "Diagnosis":
    from wayfield_lab.doctor.diagnosis import diagnose
    from wayfield_lab.replays.frames import frames_of, reporting

    with progress_bar("examining", replay.first_tick, replay.last_tick) as reached:
        return diagnose(replay.header.scenario, reporting(frames_of(replay), reached))


def _why_command(file: Path, finding: "Finding | Excuse") -> str | None:
    command = f"wayfield replay why {shlex.quote(printable(file))} --unit {finding.entity}"
    return f"{command} --tick {finding.tick}" if finding.entity else None


def _size_line(case: "Case") -> str:
    from wayfield_lab.words import counted

    units, entities, orders = case.size().values()
    fixtures = counted(entities - units, "other entity", "other entities")
    return f"{counted(units, 'unit')}, {fixtures} and {counted(orders, 'order')}"
