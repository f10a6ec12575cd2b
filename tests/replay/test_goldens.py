"""Every scenario in replays/ must be healthy, and every replay there must still verify."""

from pathlib import Path

import pytest

from wayfield_lab.corpus import read_golden, record_golden
from wayfield_lab.doctor.diagnosis import diagnose
from wayfield_lab.replays.frames import simulated
from wayfield_lab.verify.hashes import verify
from wayfield_protocol.replay_file import ReplayFile

CORPUS = Path(__file__).parents[2] / "replays"


# A soak's random orders send workers to trees that really are a long way round.
ORDERED_DETOURS = {"slow-ship-behind-the-leader"}


def faults(path, scenario, frames):
    ordered = "nearer_source" if path.stem in ORDERED_DETOURS else None
    return [each for each in diagnose(scenario, frames) if each.cause != ordered]


def each(pattern):
    return pytest.mark.parametrize("path", sorted(CORPUS.glob(pattern)), ids=lambda path: path.stem)


@each("*.toml")
def test_the_doctor_finds_nothing_in_the_scenario(path):
    scenario, ticks, seed = read_golden(path)
    assert faults(path, scenario, simulated(scenario, seed, ticks)) == []


@each("*.wfr")
def test_the_replay_verifies_and_is_of_its_scenario(path):
    """If a change of rules is meant, raise the rules version and run `make goldens`."""
    replay, golden = ReplayFile(path), read_golden(path.with_suffix(".toml"))
    verdict = verify(replay)
    assert (verdict.mismatch, verdict.truncated) == (None, False)
    assert (replay.header.scenario, replay.header.seed) == (golden.scenario, golden.seed)
    assert faults(path, golden.scenario, replay.frames()) == []


def test_recording_a_golden_follows_its_comment_and_gives_the_same_bytes(tmp_path):
    text = "\ufeff# run: --seed 5  --ticks=30\r\nsize = [8, 8]\r\n"
    (path := tmp_path / "case.toml").write_bytes(text.encode())
    record_golden(path)
    first, replay = (tmp_path / "case.wfr").read_bytes(), ReplayFile(tmp_path / "case.wfr")
    assert (replay.last_tick, replay.header.seed) == (30, 5)
    record_golden(path)
    assert (tmp_path / "case.wfr").read_bytes() == first
