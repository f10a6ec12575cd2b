"""A Python file that the operator named: a game's script, a bot, or a test for `shrink`.

This is the only place where a user's file is run. Nothing read from a scenario, a replay, a save
or a socket may reach it.
"""

import linecache
import sys
import traceback
from dataclasses import dataclass, field
from importlib.util import decode_source
from os import PathLike, fspath
from pathlib import Path
from types import ModuleType
from typing import Any

import xxhash

from wayfield_protocol.errors import InputError
from wayfield_protocol.mistakes import likely_fix
from wayfield_protocol.text import printable

SOURCE_BYTES_MAX = 4 << 20


@dataclass(frozen=True)
class UserCode:
    """A file's text as it was when read. It pickles, so a worker needs no copy of the file."""

    path: Path
    name: str | None  # what followed the colon in FILE:NAME
    source: str = field(repr=False)

    def __str__(self) -> str:
        return printable(f"{self.path.name}:{self.name}" if self.name else self.path.name)

    @property
    def digest(self) -> str:
        """Sixteen hex digits that change when the text or the name does."""
        return xxhash.xxh3_64_hexdigest(f"{self.name}\n{self.source}".encode())

    def load(self) -> Any:
        """Run the file as a new module, and return it or its member `name`.

        Two loads share no globals. The file may import its neighbours, where its folder exists.
        """
        module = ModuleType(f"wayfield_user_code_{self.digest}")
        module.__file__ = file = str(self.path)
        lines = [f"{line}\n" for line in self.source.split("\n")]
        linecache.cache[file] = len(self.source), None, lines, file  # for tracebacks
        sys.modules[module.__name__] = module  # dataclasses and pickle look a class's module up
        if str(self.path.parent) not in sys.path:
            sys.path.append(str(self.path.parent))
        try:
            exec(compile(self.source, file, "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:
            raise InputError(describe_error(error, file)) from error
        if self.name is None:
            return module
        if not hasattr(module, self.name):
            fix = likely_fix(self.name, [name for name in vars(module) if not name.startswith("_")])
            raise InputError(
                printable(f"{self.path.name} defines nothing called `{self.name}`{fix}")
            )
        return getattr(module, self.name)


def read_code(spec: str | Path) -> UserCode:
    """Read `FILE` or `FILE:NAME`, without running it."""
    file, colon, name = str(spec).rpartition(":")
    named = bool(colon) and name.isidentifier()
    path = Path(file if named else spec)
    try:
        with path.open("rb") as stream:
            data = stream.read(SOURCE_BYTES_MAX + 1)
    except OSError as error:
        raise InputError(printable(f"{path}: {error.strerror}")) from None
    if len(data) > SOURCE_BYTES_MAX:
        raise InputError(printable(f"{path}: a Python file may be {SOURCE_BYTES_MAX:,} bytes"))
    try:
        source = decode_source(data)
    except (SyntaxError, UnicodeError):
        raise InputError(printable(f"{path}: this is not UTF-8 text; save it as UTF-8")) from None
    return UserCode(path.resolve(), name if named else None, source)


def script_source(script: object) -> object:
    """A path becomes its text, so that every match that loads it runs the same."""
    return read_code(fspath(script)) if isinstance(script, str | PathLike) else script


def describe_error(error: BaseException, file: str | None) -> str:
    """One line for an exception, with the last line of `file` that it passed through."""
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    what = f"{type(error).__name__}: {message}" if message else type(error).__name__
    return error_place(error, file) + printable(what)


def error_place(error: BaseException, file: str | None) -> str:
    """Such as "game.py, line 3: ". It is empty with no file."""
    frames = traceback.extract_tb(error.__traceback__)
    line = next((each.lineno for each in reversed(frames) if each.filename == file), None)
    if isinstance(error, SyntaxError) and error.filename == file:
        line = error.lineno
    return printable(f"{Path(file).name}{f', line {line}' if line else ''}: ") if file else ""
