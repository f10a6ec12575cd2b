"""Makes a test of each replay and scenario in a folder. pytest loads it by itself.

It collects only where it is pointed, and imports the simulation only when such a test runs.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from wayfield._unrewritten import come_before_pytest
from wayfield_protocol.errors import InputError

_FOLDERS = pytest.StashKey[list[Path]]()
_NAMED = pytest.StashKey[set[Path]]()
_SCENARIO_LINE = re.compile(rb"(?m)^\W*(?:run:\s*--|(?:size|terrain|map|ruleset)[\"']?\s*=)")
_HELP = "Run each replay and scenario under this folder as a test."


def pytest_addoption(parser: pytest.Parser) -> None:
    come_before_pytest()  # again, for a program that imported wayfield and then runs pytest
    group = parser.getgroup("wayfield")
    group.addoption("--wayfield", action="append", default=[], metavar="FOLDER", help=_HELP)
    parser.addini("wayfield_replays", _HELP, type="paths", default=[])


def pytest_configure(config: pytest.Config) -> None:
    here = config.invocation_params.dir
    given = [(here / each).resolve() for each in config.getoption("wayfield")]
    standing = [each.resolve() for each in config.getini("wayfield_replays")]
    for folder in (*given, *standing):
        if not folder.is_dir():
            raise pytest.UsageError(f"wayfield: there is no folder {folder}")
    config.stash[_FOLDERS] = given + standing
    arguments = [(here / each.split("::")[0]).resolve() for each in config.args]
    by_default = config.args_source == pytest.Config.ArgsSource.INVOCATION_DIR
    config.stash[_NAMED] = set() if by_default else set(filter(_holds_no_tests, arguments))
    if config.args_source != pytest.Config.ArgsSource.ARGS:
        given += standing
    config.args += (str(f) for f in given if not any(map(f.is_relative_to, arguments)))


def _holds_no_tests(path: Path) -> bool:
    """Replays beside Python tests are those tests' own data."""
    return not any(path.glob("test_*.py")) and not any(path.glob("*_test.py"))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    suffix, stash = file_path.suffix.lower(), parent.config.stash
    if suffix not in (".wfr", ".toml"):
        return None
    path = file_path.resolve()
    if not ({path, path.parent} & stash[_NAMED] or any(map(path.is_relative_to, stash[_FOLDERS]))):
        return None
    if suffix == ".toml" and not _is_a_case(path):
        return None
    return CaseFile.from_parent(parent, path=file_path)


def _is_a_case(path: Path) -> bool:
    """A scenario, unless `shrink --test` gave it a test of its own."""
    from wayfield_lab.shrink.pytest_file import path_for

    return bool(_SCENARIO_LINE.search(path.read_bytes())) and not path_for(path).exists()


class CaseFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield Case.from_parent(self, name="doctor")


class Case(pytest.Item):
    def runtest(self) -> None:
        from wayfield_lab.regression import check

        check(self.path)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        from wayfield_lab.regression import CheckFailed

        if isinstance(excinfo.value, CheckFailed | InputError):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name
