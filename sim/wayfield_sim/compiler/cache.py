"""The on-disk cache of machine code, keyed so that it cannot go stale.

numba's own key covers only the entry's file. Ours covers every project module that the entry
imports, however indirectly, and no path or time, so checkouts and installs share their work.
"""

import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
import xxhash
from filelock import FileLock
from numba.core.caching import CompileResultCacheImpl, FunctionCache

_IMPORT = re.compile(rb"^(?:from|import) (wayfield_[\w.]+)(?: import ([\w, ]+|\([^)]*\)))?", re.M)
_UNUSED_SECONDS_MAX = 14 * 24 * 3600
_announced = False


def cache_root() -> Path:
    """Where compiled kernels are kept."""
    chosen = os.environ.get("WAYFIELD_CACHE_DIR")
    return Path(chosen or platformdirs.user_cache_dir("wayfield")) / "kernels"


@cache
def _source(path: str) -> bytes:
    return Path(path).read_bytes()


def _imported(source: bytes) -> Iterator[str]:
    """The files of the project modules that this source names, as `from p import m` may too."""
    for module, names in _IMPORT.findall(source):
        for suffix in (b"", *(b"." + name for name in re.findall(rb"\w+", names))):
            if path := getattr(sys.modules.get((module + suffix).decode()), "__file__", None):
                yield path


def source_key(function: Callable[..., Any]) -> str:
    """A digest of all that the function's machine code depends on."""
    paths = [function.__code__.co_filename]
    for path in paths:
        paths += [new for new in dict.fromkeys(_imported(_source(path))) if new not in paths]
    config = numba.config
    settings = (numba.__version__, sys.version, config.BOUNDSCHECK, config.CPU_NAME, config.OPT)
    return xxhash.xxh3_64_hexdigest(b"\0".join([repr(settings).encode(), *map(_source, paths)]))


class _Locator:
    """Tells numba which folder holds one entry's code."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.folder = cache_root() / f"{function.__name__}-{source_key(function)}"

    @classmethod
    def from_function(cls, function: Callable[..., Any], _: str) -> "_Locator":
        return cls(function)

    def get_cache_path(self) -> str:
        return str(self.folder)

    def ensure_cache_path(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)

    def get_source_stamp(self) -> str:
        return self.folder.name

    def get_disambiguator(self) -> str:
        return "entry"


class _Files(CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class SourceKeyedCache(FunctionCache):  # type: ignore[misc]
    """One entry's cache."""

    _impl_class = _Files

    @contextmanager
    def sole_writer(self) -> Iterator[None]:
        """Wrap a load: of several cold starts at once, one compiles and the others wait for it."""
        folder = Path(self.cache_path)
        if any(folder.glob("*.nbc")):
            if os.access(folder, os.W_OK):
                os.utime(folder)
            yield
            return
        _announce()
        _prune()
        with FileLock(folder / "lock"):
            yield


def _announce() -> None:
    global _announced
    if not _announced:
        _announced = True
        print(
            "wayfield: compiling kernels; this happens once and takes a minute or so",
            file=sys.stderr,
        )


def _prune() -> None:
    for folder in cache_root().glob("*-*"):
        if time.time() - folder.stat().st_mtime > _UNUSED_SECONDS_MAX:
            shutil.rmtree(folder, ignore_errors=True)
