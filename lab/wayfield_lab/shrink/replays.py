"""From a replay to a small case."""

from collections.abc import Callable

from msgspec.structs import replace

from wayfield_lab.doctor.diagnosis import Finding, diagnose
from wayfield_lab.replays.frames import frames_of
from wayfield_lab.shrink import reductions
from wayfield_lab.shrink.search import Case, reduced, shrink
from wayfield_lab.shrink.symptoms import Keep, forgiving, own_symptom
from wayfield_protocol.errors import InputError
from wayfield_protocol.replay_file import ReplayFile

Progress = Callable[[Case], object]


def chosen_finding(replay: ReplayFile, kind: str | None, unit: int | None) -> Finding:
    """The first that fits."""
    for finding in diagnose(reductions.shrinkable(replay), frames_of(replay)):
        if kind in (None, finding.kind) and unit in (None, finding.entity):
            return finding
    which = "no such finding" if kind or unit is not None else "no finding"
    raise InputError(
        f"{replay.path}: the doctor makes {which}, so there is nothing to shrink; "
        "`keep` can name a symptom of your own"
    )


def shrink_finding(
    replay: ReplayFile,
    finding: Finding,
    seconds: float,
    progress: Progress | None = None,
    *,
    any_entity: bool = False,
) -> Case:
    """With `any_entity`, another may stand in if the finding's own no longer shows the fault."""
    scenario, seed = reductions.with_recorded_orders(replay), replay.header.seed
    if replay.first_tick:
        entity = reductions.id_from_frame(next(frames_of(replay)), 0, finding.entity)
        finding = replace(finding, tick=finding.tick - replay.first_tick, entity=entity)
    try:
        return shrink(scenario, seed, finding, seconds=seconds, progress=progress)
    except InputError:
        if not any_entity:
            raise
    return shrink(scenario, seed, replace(finding, entity=0), seconds=seconds, progress=progress)


def shrink_symptom(
    replay: ReplayFile, keep: Keep, seconds: float, progress: Progress | None = None
) -> Case:
    """Whatever `keep` raises on the whole match is passed on."""
    frames_of(replay)  # refuses a lean replay of other rules, with the steps that upgrade it
    scenario, seed = reductions.with_recorded_orders(replay), replay.header.seed
    ticks = replay.last_tick - replay.first_tick
    test = own_symptom(keep, ticks)
    if not (found := test(scenario, seed, ticks)):
        raise InputError(f"{replay.path}: `keep` is false of the whole match, when played again")
    return reduced(Case(scenario, seed, found, ticks), forgiving(test), seconds, progress)
