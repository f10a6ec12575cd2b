"""The published crowd study, on the production steering kernel."""

import pytest

from benchmarks.crowds import CASES, DEFAULT, POLICIES, matches_or_beats, reproduces
from benchmarks.study import load_study, play


@pytest.fixture(scope="module")
def study(data):
    return load_study(data)


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("case", CASES)
def test_each_policy_reproduces_its_published_row(study, case, policy):
    assert reproduces(play(study, study[case], policy, True), study[case]["results"][policy])


@pytest.mark.parametrize("case", CASES)
def test_the_default_matches_or_beats_queue_and_pass_right(study, case):
    result = play(study, study[case], DEFAULT, False)
    assert matches_or_beats(result, study[case]["results"][DEFAULT])
