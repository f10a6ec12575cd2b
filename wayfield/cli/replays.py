"""`wayfield replay info`, `verify`, `diff` and `upgrade`: a replay, and whether it reproduces."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from wayfield.cli.output import (
    BAD_INPUT,
    FINDING,
    JsonFlag,
    SchedulerOption,
    ScriptOption,
    cause,
    check_output,
    print_json,
    print_lines,
    progress,
    progress_bar,
)
from wayfield_protocol.errors import InputError
from wayfield_protocol.text import printable

if TYPE_CHECKING:
    from wayfield_lab.verify.hashes import Verdict

ReplayArgument = Annotated[Path, typer.Argument(metavar="FILE", help="A .wfr replay.")]


def info(file: ReplayArgument, as_json: JsonFlag = False) -> None:
    """Print what a replay holds, and check its checksums."""
    from wayfield_lab.replays.summary import summarise
    from wayfield_protocol.replay_file import ReplayFile
    from wayfield_server.recording import upgrade_advice

    replay = ReplayFile(file)
    summary, release, advice = summarise(replay), replay.header.release, upgrade_advice(replay)
    if as_json:
        origin = {"release": release, "upgrade": advice and printable(advice)}
        print_json(msgspec.structs.asdict(summary) | origin)
    else:
        print_lines([*summary.lines(), f"release      {release}"])
        print_lines([f"upgrade      {advice}"] if advice else [])


def verify(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="One or more replays.")],
    scheduler: SchedulerOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Simulate replays again and check every tick's hash."""
    from wayfield_lab.verify.bulk import verify_on_cluster

    answers = _verify_here(files) if scheduler is None else verify_on_cluster(files, scheduler)
    status, reports = 0, {}
    for file, verdict in answers:
        report: dict[str, object] = {"file": printable(file), "ok": False}
        reports[file] = report
        if isinstance(verdict, Exception):
            if len(files) == 1:
                raise verdict
            progress.print(f"wayfield: {cause(verdict)}")
            report["error"], status = cause(verdict), BAD_INPUT
            continue
        report |= msgspec.structs.asdict(verdict)
        status = max(status, 0 if verdict.ok else FINDING)
        if not as_json:
            print_lines([f"{file}: {verdict_line(verdict)}"])
    if as_json:
        in_turn = [reports[file] for file in files]
        print_json(in_turn[0] if len(files) == 1 else {"ok": not status, "replays": in_turn})
    raise typer.Exit(status)


def _verify_here(files: list[Path]) -> Iterator[tuple[Path, "Verdict | InputError | OSError"]]:
    from wayfield_lab.verify.hashes import verify
    from wayfield_protocol.replay_file import ReplayFile

    for file in files:
        try:
            replay = ReplayFile(file)
            with progress_bar("verifying", replay.first_tick, replay.last_tick) as reached:
                verdict = verify(replay, reached)
            yield file, verdict
        except (InputError, OSError) as error:
            yield file, error


def verdict_line(verdict: "Verdict") -> str:
    if verdict.mismatch:
        detail = verdict.mismatch.sentence("recorded", "simulated")
        return f"desync at tick {verdict.ticks}; first seen at {detail}"
    cut = "; the file is cut short there" if verdict.truncated else ""
    return f"ok to tick {verdict.ticks}, hash {verdict.hash}{cut}"


def diff(
    file: ReplayArgument,
    other: Annotated[
        Path | None, typer.Argument(metavar="[OTHER]", help="A second replay.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Change the seed or one of the rules."),
    ] = None,
    scenario: Annotated[
        str | None, typer.Option(metavar="FILE", help="Give the orders to this scenario instead.")
    ] = None,
    script: ScriptOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Find the first tick, entity and field that differ.

    With one replay, compare it with what its orders do under today's rules, or with
    another script in place of the one that it recorded.
    """
    from wayfield_lab.verify.diff import diff_replays, diff_variant, variant
    from wayfield_lab.verify.script_diff import diff_script
    from wayfield_maps.loading import load_scenario
    from wayfield_protocol.replay_file import ReplayFile

    if other and (changes or scenario or script):
        raise InputError("--script, --set and --scenario go with one replay, not two")
    replay = ReplayFile(file)
    with progress_bar("comparing", replay.first_tick, replay.last_tick) as reached:
        if other:
            comparison = diff_replays(replay, ReplayFile(other), reached)
        else:
            header = variant(replay, changes or (), scenario and load_scenario(scenario))
            if script:
                comparison = diff_script(replay, header, script, reached)
            else:
                comparison = diff_variant(replay, header, reached)
    if as_json:
        print_json(comparison)
    else:
        print_lines(f"setting differs: {line}" for line in comparison.settings)
        sides = (f"in {file}", f"in {other}") if other else ("recorded", "simulated")
        if comparison.script:
            print_lines([f"first change after {comparison.script.sentence(*sides)}"])
        if comparison.mismatch:
            print_lines([f"first difference at {comparison.mismatch.sentence(*sides)}"])
        else:
            print_lines([f"no difference in play up to tick {comparison.ticks}"])
    raise typer.Exit(0 if comparison.same else FINDING)


def upgrade(
    file: ReplayArgument,
    python: Annotated[
        str, typer.Option(metavar="OLD", help="A Python that has the release that made FILE.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="NEW", help="The .wfr to write.")
    ],
    as_json: JsonFlag = False,
) -> None:
    """Add the track to a lean replay, so that it opens under any rules."""
    from wayfield_lab.replays.upgrade import upgrade
    from wayfield_protocol.replay_file import ReplayFile

    check_output(output, ".wfr")
    replay = ReplayFile(file)
    with progress_bar("upgrading", replay.first_tick, replay.last_tick) as reached:
        verdict = upgrade(replay, python, output, reached)
    if as_json:
        written = {"file": printable(output) if verdict.ok else None}
        print_json(written | msgspec.structs.asdict(verdict))
    else:
        done = f"wrote {output}" if verdict.ok else "wrote nothing"
        print_lines([f"{done}: {verdict_line(verdict)}"])
    raise typer.Exit(0 if verdict.ok else FINDING)
