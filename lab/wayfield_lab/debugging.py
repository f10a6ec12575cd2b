"""The replay tools as public functions."""

from os import PathLike
from pathlib import Path

from wayfield_lab.corpus import case_text
from wayfield_lab.doctor.diagnosis import Diagnosis, diagnose
from wayfield_lab.replays.frames import frames_of
from wayfield_lab.rulesets import tools_for
from wayfield_lab.shrink.replays import chosen_finding, shrink_finding, shrink_symptom
from wayfield_lab.shrink.symptoms import Keep
from wayfield_lab.verify import hashes
from wayfield_protocol.errors import InputError
from wayfield_protocol.replay_file import ReplayFile
from wayfield_protocol.scenario import Scenario

FilePath = str | PathLike[str]


def verify(path: FilePath) -> hashes.Verdict:
    """Simulate a replay again. The result has `ok`, `ticks`, `hash`, `truncated` and `mismatch`.

    A corrupt file raises `InputError`, and so does one of another rules version.
    """
    return hashes.verify(ReplayFile(path))


def doctor(path: FilePath) -> Diagnosis:
    """A list of a replay's findings, earliest first. Its `excused` lists what is no fault."""
    replay = ReplayFile(path)
    return diagnose(replay.header.scenario, frames_of(replay))


def why(path: FilePath, unit: int, tick: int | None = None) -> str:
    """What `wayfield replay why` prints. The default tick is the last."""
    replay = ReplayFile(path)
    tools = tools_for(replay.header.scenario)
    told = tools.explain(replay, unit, replay.last_tick if tick is None else tick)
    return "\n".join(told.lines())


def shrink(
    path: FilePath,
    keep: Keep | None = None,
    seconds: float = 50,
    *,
    kind: str | None = None,
    unit: int | None = None,
    output: FilePath | None = None,
) -> Scenario:
    """A small scenario that, left to run with the replay's seed, still shows the symptom.

    That is `keep(frames)`, or else the doctor's first finding of this `kind` and `unit`.
    `output` names a `.toml` to write it to, with its seed and ticks.
    """
    if not seconds >= 0:
        raise InputError(f"seconds must be 0 or more, not {seconds!r}")
    if keep is not None and (not callable(keep) or kind or unit is not None):
        raise InputError("`keep` is a function of the frames, and goes without `kind` or `unit`")
    if output is not None and (Path(output).suffix != ".toml" or not Path(output).parent.is_dir()):
        raise InputError(f"{output}: the name must end in .toml, and its folder must exist")
    replay = ReplayFile(path)
    if keep is None:
        finding = chosen_finding(replay, kind, unit)
        case = shrink_finding(replay, finding, seconds, any_entity=unit is None)
    else:
        case = shrink_symptom(replay, keep, seconds)
    if output is not None:
        Path(output).write_text(case_text(case), "utf-8")
    return case.scenario
