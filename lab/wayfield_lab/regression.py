"""A replay or a shrunk scenario as a test, whose failure says what went wrong and why."""

from collections import Counter
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec.structs import replace

from wayfield_client.bots import Bot, check_bot, orders_from
from wayfield_lab.corpus import read_golden
from wayfield_lab.doctor.diagnosis import Finding, diagnose
from wayfield_lab.replays.frames import frames_of
from wayfield_lab.replays.replay import record
from wayfield_lab.rulesets import tools_for
from wayfield_lab.shrink.symptoms import Frames, Keep
from wayfield_lab.verify.hashes import verify
from wayfield_lab.words import counted, listed
from wayfield_maps.loading import Source, load_scenario
from wayfield_protocol.errors import InputError
from wayfield_protocol.replay_file import ReplayFile
from wayfield_protocol.scenario import Rules
from wayfield_protocol.text import printable
from wayfield_protocol.user_code import read_code
from wayfield_sim.rulesets import new_game, rules_version

_EXPLAINED_MAX = 3


class CheckFailed(AssertionError):
    """The match has a finding, a desync or the symptom."""


def check(
    path: str | PathLike[str],
    *,
    symptom: Keep | str | None = None,
    rules: Source | None = None,
    bots: Sequence[Bot | None] = (),
    script: object = None,
) -> None:
    """Raise `AssertionError` unless the doctor finds nothing in a replay or a scenario.

    A replay must verify too. With a `symptom`, a function or `"FILE:NAME"`, that must be false
    instead. A scenario can be played with today's version of a game: the `[rules]` of the scenario
    `rules`, bot n in place of player n's orders, and `script` in place of the script's.
    """
    __tracebackhide__ = True
    path = Path(path)
    keep = read_code(symptom).load() if isinstance(symptom, str) else symptom
    if path.suffix.lower() == ".wfr":
        if rules is not None or bots or script is not None:
            raise InputError(f"{path}: `rules`, `bots` and `script` need a scenario, not a replay")
        faults = _desync(replay := ReplayFile(path)) or list(_faults(replay, keep))
    else:
        with TemporaryDirectory(prefix="wayfield-") as folder:
            _record(path, played := Path(folder, "case.wfr"), rules, bots, script)
            faults = list(_faults(ReplayFile(played), keep))
    if faults:
        raise CheckFailed("\n".join(map(printable, [f"{path.name}: {faults[0]}", *faults[1:]])))


def _record(
    case: Path, output: Path, rules: Source | None, bots: Sequence[Bot | None], script: object
) -> None:
    scenario, ticks, seed = read_golden(case)
    seated = {seat: bot for seat, bot in enumerate(bots) if bot is not None}
    for seat, bot in seated.items():
        check_bot(bot, f"bot {seat}")
    replaced = {*seated, *([] if script is None else [None])}
    if replaced:
        kept = tuple(each for each in scenario.orders if each.player not in replaced)
        scenario = replace(scenario, orders=kept)
    if rules is not None:
        scenario = replace(scenario, rules=_rules_for(scenario.rules, load_scenario(rules).rules))
    game = new_game(scenario, seed, script)
    with record(game, output):
        while game.tick < ticks and game.outcome is None:
            for seat, bot in seated.items():
                for order in orders_from(bot, game.view(seat)):
                    game.submit(seat, order)
            game.step()


def _rules_for(own: Any, wanted: Any) -> Any:
    """A case that has lost its buildings would end at once under the game's rule of victory."""
    if type(own) is not type(wanted):
        raise InputError("`rules` is a scenario of another ruleset")
    return replace(wanted, victory=own.victory) if isinstance(own, Rules) else wanted


def _desync(replay: ReplayFile) -> list[str]:
    """A replay of other rules cannot be simulated, so only its track is examined."""
    if replay.header.rules_version != rules_version(replay.header.scenario):
        return []
    mismatch = verify(replay).mismatch
    return [f"desync at {mismatch.sentence('recorded', 'simulated')}"] if mismatch else []


def _faults(replay: ReplayFile, keep: Keep | None) -> Iterator[str]:
    if keep is None:
        if findings := diagnose(replay.header.scenario, frames_of(replay)):
            kinds = Counter(each.kind for each in findings)
            counts = listed(f"{count:,} {kind}" for kind, count in kinds.items())
            yield f"{counted(len(findings), 'finding')}: {counts}"
        for finding in findings[:_EXPLAINED_MAX]:
            yield from ("", str(finding), *_why(replay, finding))
    elif keep(frames := Frames(lambda: frames_of(replay))):
        yield f"`{getattr(keep, '__name__', 'symptom')}` is true by tick {frames.last_read}"


def _why(replay: ReplayFile, finding: Finding) -> list[str]:
    try:
        told = tools_for(replay.header.scenario).explain(replay, finding.entity, finding.tick)
    except InputError:  # no entity is to blame, or it is long gone
        return []
    return [f"    {line}".rstrip() for line in told.lines()]
