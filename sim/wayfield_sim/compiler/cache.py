"""The on-disk cache: each entry's machine code, and the bitcode of each kernel in it."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs
import xxhash
from filelock import FileLock
from numba.core.caching import CompileResultCacheImpl, FunctionCache

from wayfield_sim.compiler.keys import program_key

_CHECKSUM_BYTES = 8
_UNUSED_SECONDS_MAX = 14 * 24 * 3600
_announced = False


def cache_root() -> Path:
    """Where compiled kernels are kept."""
    chosen = os.environ.get("WAYFIELD_CACHE_DIR")
    return Path(chosen or platformdirs.user_cache_dir("wayfield")) / "kernels"


def cached_fragment(key: str, translate: Callable[[], bytes]) -> bytes:
    """One kernel's bitcode, which is translated if the cache has no sound copy."""
    path = cache_root() / f"fragment-{key}"
    with suppress(OSError):
        stored = path.read_bytes()
        checksum, bitcode = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if checksum == xxhash.xxh3_64_digest(bitcode):
            path.touch()
            return bitcode
    bitcode = translate()
    path.write_bytes(xxhash.xxh3_64_digest(bitcode) + bitcode)
    return bitcode


class _Locator:
    """Tells numba which folder holds one entry's code."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.folder = cache_root() / f"{function.__name__}-{program_key(function)}"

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


class EntryCache(FunctionCache):  # type: ignore[misc]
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
    for path in cache_root().glob("*-*"):
        with suppress(OSError):  # another process may be pruning too
            if time.time() - path.stat().st_mtime > _UNUSED_SECONDS_MAX:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
