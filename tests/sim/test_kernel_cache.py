"""The cache of machine code never gives stale code, and never stops a start."""

import errno
import importlib
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import numba
import pytest

from wayfield_sim.compiler import cache, internals, linking
from wayfield_sim.compiler.jit import entry

HEADER = "import numpy as np\nfrom wayfield_sim.compiler.jit import kernel\n"
TOP = "from cached_middle import answer\ndef top() -> int:\n    return answer()\n"
NAMED = "from cached_leaf import VALUE\n@kernel\ndef answer() -> int:\n    return VALUE\n"
MIDDLES = {
    "a constant": NAMED,
    "through a module": (
        "import cached_leaf\n@kernel\ndef answer() -> int:\n    return cached_leaf.VALUE\n"
    ),
    "a table": (
        "from cached_leaf import VALUE\nTABLE = np.full(5000, 7)\nTABLE[2500] = VALUE\n"
        "@kernel\ndef answer() -> int:\n    return TABLE[2500]\n"
    ),
    "an inner function": (
        "from cached_leaf import VALUE\n@kernel\ndef answer() -> int:\n"
        "    def inner():\n        return VALUE\n    return inner()\n"
    ),
}


class Project:
    """Three modules in a folder, imported afresh as a new process would."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.cache, self.translated = folder, folder / "cache", []
        monkeypatch.syspath_prepend(folder)
        monkeypatch.setattr(sys, "dont_write_bytecode", True)
        monkeypatch.setenv("WAYFIELD_CACHE_DIR", str(self.cache))
        translate = linking._translate
        monkeypatch.setattr(
            linking, "_translate", lambda each: self.translated.append(each) or translate(each)
        )

    def write(self, value, middle=NAMED):
        for name, text in (("top", TOP), ("middle", middle), ("leaf", f"VALUE = {value}\n")):
            (self.folder / f"cached_{name}.py").write_text(HEADER + text)

    def imported(self):
        importlib.invalidate_caches()
        for name in ("top", "middle", "leaf"):
            sys.modules.pop(f"cached_{name}", None)
        return entry(importlib.import_module("cached_top").top)

    def run(self):
        """The answer, and whether anything was translated for it."""
        self.translated.clear()
        return self.imported()(), bool(self.translated)


@pytest.fixture
def project(tmp_path, monkeypatch):
    return Project(tmp_path, monkeypatch)


@pytest.mark.parametrize("middle", MIDDLES.values(), ids=MIDDLES)
def test_an_edit_to_an_imported_value_is_noticed(project, middle):
    runs = []
    for value in (1, 2, 1):
        project.write(value, middle)
        runs.append(project.run())
    assert runs == [(1, True), (2, True), (1, False)]


def test_a_comment_costs_no_compile(project):
    project.write(1)
    project.run()
    project.write(1, "# A comment.\n" + NAMED)
    assert project.run() == (1, False)


def test_an_edit_after_the_import_does_not_poison_the_cache(project):
    project.write(1)
    old = project.imported()
    project.write(2, NAMED.replace("return VALUE", "return 10 * VALUE"))
    new = project.imported()
    assert (old(), new()) == (1, 20)
    assert project.run() == (20, False)
    project.write(1)
    assert project.run() == (1, False)


DAMAGES = {
    "cut short": lambda code: code[:-9],
    "emptied": lambda code: b"",
    "partly zeroed": lambda code: code[:200] + bytes(400) + code[600:],
}


@pytest.mark.parametrize("damage", DAMAGES.values(), ids=DAMAGES)
def test_damaged_files_are_compiled_again(project, damage):
    project.write(1)
    project.run()
    for path in project.cache.rglob("*-*"):
        path.write_bytes(damage(path.read_bytes()))
    assert [project.run(), project.run()] == [(1, True), (1, False)]


def test_a_read_only_cache_is_read_and_what_it_lacks_is_compiled(project, monkeypatch, capsys):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    project.write(1)
    project.run()
    for owner, name in ((Path, "write_bytes"), (os, "utime"), (cache.FileLock, "acquire")):
        monkeypatch.setattr(owner, name, refuse)
    assert project.run() == (1, False)
    project.write(2)
    assert project.run() == (2, True)
    assert "cannot keep kernels" in capsys.readouterr().err


def test_of_several_cold_starts_one_builds(project):
    together, builds = Barrier(4), []

    def start(_):
        together.wait()
        return cache.cached_program("top", "key", lambda: builds.append(1) or b"code" * 100_000)

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(start, range(4))) == {b"code" * 100_000}
    assert len(builds) == 1


def test_a_kernel_that_another_process_is_translating_is_put_off(project):
    def translate():
        others.append(cache.cached_fragment("key", lambda: b"again", wait=False))
        return b"code"

    others = []
    assert cache.cached_fragment("key", translate, wait=False) == b"code" and others == [None]


ASSERTS = """@kernel
def remainder(value: int) -> int:
    return (value + 12_331) % 12_347
@kernel
def successor(value: int) -> int:
    assert value % 2 or (value and remainder(value)), "odd, or neither 0 nor 16"
    assert 0 <= value < 100, "in range"
    return value + 1
def top(value: int) -> int:
    return successor(value)
"""


def test_assertions_hold_under_bounds_checks_and_are_free_otherwise(project, monkeypatch):
    project.write(0)
    (project.folder / "cached_top.py").write_text(HEADER + ASSERTS)
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 0)
    free = project.imported()
    assert [free(value) for value in (-1, 100, 16, 0, 3)] == [0, 101, 17, 1, 4]
    assert "12347" not in internals.llvm_text(free.load())
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 1)
    checked = project.imported()
    assert checked(3) == 4
    assert "12347" in internals.llvm_text(checked.load())
    for value, message in ((-1, "in range"), (100, "in range"), (16, "odd"), (0, "odd")):
        with pytest.raises(AssertionError, match=message):
            checked(value)
