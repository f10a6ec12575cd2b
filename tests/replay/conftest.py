import json
import sys
from typing import NamedTuple

import pytest

from tests.replay.helpers import record_economy, with_header
from wayfield.cli.app import main


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["wayfield", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Result(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def match(tmp_path_factory):
    """700 ticks of a small economy, which is past its first checkpoint."""
    path = tmp_path_factory.mktemp("replay") / "match.wfr"
    record_economy(path, 700)
    return path


@pytest.fixture
def foreign(match, tmp_path):
    """The same match, as another rules version might have written it."""

    def change(header):
        header["rules_version"] += 40
        header["weather"] = header["scenario"]["kinds"]["peasant"]["mana"] = 3

    return with_header(match, tmp_path / "foreign.wfr", change)
