"""The on-disk cache: a file for each entry's machine code, and one for each kernel's bitcode.

A file is a checksum and then the code, so a damaged one is only a miss. A cache that cannot be
written is still read, and whatever it lacks is compiled for this process alone.
"""

import os
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

import platformdirs
import xxhash
from filelock import FileLock, Timeout

_CHECKSUM_BYTES = 8
_UNUSED_SECONDS_MAX = 14 * 24 * 3600


def cache_root() -> Path:
    """Where compiled kernels are kept."""
    chosen = os.environ.get("WAYFIELD_CACHE_DIR")
    return Path(chosen or platformdirs.user_cache_dir("wayfield")) / "kernels"


def cached_fragment(key: str, translate: Callable[[], bytes], wait: bool) -> bytes | None:
    """One kernel's bitcode, which is translated if the cache has no sound copy.

    While another process is translating it, this waits or else gives None.
    """
    path = cache_root() / f"fragment-{key}"
    return _read(path) or _built_once(path, translate, wait)


def cached_program(name: str, key: str, build: Callable[[], bytes]) -> bytes:
    """One entry's machine code. Of several cold starts at once, one builds it and the rest wait."""
    path = cache_root() / f"{name}-{key}"
    if code := _read(path):
        return code
    _say("compiling kernels for their first use; this can take two minutes")
    _prune()
    return _built_once(path, build, wait=True) or b""


def _built_once(path: Path, build: Callable[[], bytes], wait: bool) -> bytes | None:
    with ExitStack() as held:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(path.with_suffix(".lock"), blocking=wait))
        except Timeout:
            return None
        except OSError:
            pass  # where there can be no lock, there can be no writer
        return _read(path) or _write(path, build())


def _read(path: Path) -> bytes | None:
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    if checksum != xxhash.xxh3_64_digest(code):
        return None
    with suppress(OSError):
        os.utime(path)  # so that it is not pruned
    return code


def _write(path: Path, code: bytes) -> bytes:
    """Writers of one name write the same code, and a reader that comes between sees a miss."""
    try:
        path.write_bytes(xxhash.xxh3_64_digest(code) + code)
    except OSError as error:
        _say(f"cannot keep kernels in {path.parent}: {error.strerror}; set WAYFIELD_CACHE_DIR")
    return code


@cache
def _say(message: str) -> None:
    """Print a message once."""
    print(f"wayfield: {message}", file=sys.stderr)


def _prune() -> None:
    for path in cache_root().glob("*-*"):
        with suppress(OSError):  # another process may be pruning too
            if time.time() - path.stat().st_mtime > _UNUSED_SECONDS_MAX:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
