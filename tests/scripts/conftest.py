import sys

import pytest

from tests.server.conftest import bounded, compiled  # noqa: F401
from wayfield.cli.app import main


@pytest.fixture(autouse=True)
def _own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs `wayfield ...` in this process and `tmp_path`, for its status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["wayfield", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run
