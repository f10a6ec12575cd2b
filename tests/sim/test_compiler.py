"""The rules that hold for every kernel, and the cache of their machine code."""

import ast
import math
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numba.core.errors import TypingError

import wayfield_sim
from wayfield_sim import geometry
from wayfield_sim.compiler.jit import entry, kernel
from wayfield_sim.compiler.store import Vector
from wayfield_sim.tick import advance


@kernel
def _halves(value: int) -> int:
    return int(value / 2)


@kernel
def _mixes_signs(words: Vector[np.uint64], value: int) -> int:
    return words[0] if value else value


@entry
def _calls_halves(value: int) -> int:
    return _halves(value)


@pytest.mark.parametrize("function", [_calls_halves, entry(_mixes_signs)])
def test_a_kernel_with_a_float_in_it_does_not_compile(function):
    with pytest.raises(TypingError, match="integer-only"):
        function.load()


def test_the_compiled_tick_holds_no_floating_point_arithmetic():
    (compiled,) = advance.load().overloads.values()
    code = str(compiled.library._get_module_for_linking())
    assert len(re.findall(r"= (?:add|mul) ", code)) > 1000
    assert not re.findall(r"= (?:fadd|fsub|fmul|fdiv|fcmp|[su]itofp|fpto[su]i) ", code)


def test_the_sim_imports_no_clock_chance_or_io():
    banned = {"time", "datetime", "random", "secrets", "os", "pathlib", "logging"}
    root = Path(wayfield_sim.__file__).parent
    for path in set(root.rglob("*.py")) - {root / "compiler" / "cache.py"}:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = {getattr(node, "module", None), *(alias.name for alias in node.names)}
                assert not names & banned, path


def test_the_cache_notices_an_edit_to_an_imported_module(tmp_path):
    (tmp_path / "wayfield_top.py").write_text(
        "from wayfield_middle import answer\n"
        "from wayfield_sim.compiler.jit import entry\n"
        "@entry\ndef top() -> int:\n    return answer()\n"
        "print(top())\n"
    )
    (tmp_path / "wayfield_middle.py").write_text(
        "from wayfield_leaf import VALUE\n"
        "from wayfield_sim.compiler.jit import kernel\n"
        "@kernel\ndef answer() -> int:\n    return VALUE\n"
    )

    def run(value):
        (tmp_path / "wayfield_leaf.py").write_text(f"VALUE = {value}\n")
        command = [sys.executable, "-B", tmp_path / "wayfield_top.py"]
        environment = os.environ | {"WAYFIELD_CACHE_DIR": str(tmp_path / "cache")}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        return int(done.stdout), "compiling" in done.stderr

    assert [run(1), run(2), run(1)] == [(1, True), (2, True), (1, False)]


def test_the_square_root_is_exact():
    rng, isqrt = random.Random(1), entry(geometry.isqrt)
    roots = [rng.getrandbits(rng.randint(1, 31)) + 1 for _ in range(5000)]
    for value in [*range(3000), *(root * root + near for root in roots for near in (-1, 0, 1))]:
        assert isqrt(value) == math.isqrt(value)


def test_table_trigonometry_matches_the_real_thing():
    sine, angle_of = entry(geometry.sine), entry(geometry.angle_of)
    for angle in range(-100, geometry.TURN + 100):
        radians = angle * math.tau / geometry.TURN
        assert abs(sine(angle) - math.sin(radians) * geometry.UNIT) <= 0.5001
        found = angle_of(round(math.cos(radians) * 1e6), round(math.sin(radians) * 1e6))
        assert abs(geometry.turn_between(found, angle)) <= 1
