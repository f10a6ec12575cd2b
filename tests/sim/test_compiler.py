"""The rules that hold for every kernel."""

import ast
import math
import random
import re
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest

import wayfield_sim
from wayfield_sim import geometry
from wayfield_sim.compiler import internals
from wayfield_sim.compiler.internals import TypingError
from wayfield_sim.compiler.interpreter import interpreted
from wayfield_sim.compiler.jit import entry, kernel, switch
from wayfield_sim.compiler.store import WRAPS, Store, Vector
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
    code = internals.llvm_text(advance.load())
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


def test_only_one_module_reaches_into_numba():
    folder = Path(wayfield_sim.__file__).parent / "compiler"
    for path in set(folder.glob("*.py")) - {folder / "internals.py"}:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                assert not node.module.startswith(("numba.core", "numba.np")), path
            if isinstance(node, ast.Attribute) and re.match("_[a-z]", node.attr):
                assert ast.unparse(node.value) == "self", path


@pytest.mark.parametrize("override", ["_optimize_functions", "_optimize_final_module"])
def test_an_override_that_numba_no_longer_calls_fails_the_compile(override, monkeypatch, tmp_path):
    monkeypatch.setenv("WAYFIELD_CACHE_DIR", str(tmp_path))
    monkeypatch.delattr(internals.Library, override)
    with pytest.raises(internals.UnsupportedNumbaError, match=override):
        entry(geometry.cosine).load()


@kernel
def _negated(value: int) -> int:
    return -value


_APPLY = switch({1: geometry.isqrt, 4: _negated, 5: _negated}, default=geometry.cell_of)
_MISMATCHED = switch({1: geometry.squared}, default=_negated)


def test_a_switch_calls_the_case_for_its_code():
    def apply(code: int, value: int) -> int:
        return _APPLY(code, value)

    def mismatched(code: int) -> int:
        return _MISMATCHED(code, 1)

    for function in (apply, entry(apply)):
        assert [function(code, 1 << 14) for code in (0, 1, 4, 5)] == [2, 128, -16384, -16384]
    with pytest.raises((TypeError, TypingError), match="squared is not a kernel like _negated"):
        entry(mismatched).load()


_HUGE = np.ones(1 << 20, np.int64)


def test_a_table_that_would_be_cached_as_an_address_is_refused():
    def look_up(index: int) -> int:
        return _HUGE[index]

    with pytest.raises(TypingError, match="under 1 MB"):
        entry(look_up).load()


def test_two_kernels_of_one_name_are_not_taken_for_each_other():
    def make(amount):
        def constant() -> int:
            return amount

        return kernel(constant)

    one, two = make(1), make(2)

    def total() -> int:
        return one() + two()

    with pytest.raises(TypeError, match="two kernels are called"):
        entry(total).load()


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


class _Rows(Store):
    plain: Vector[np.int64]
    wrapping: Annotated[Vector[np.int64], WRAPS]


def _read_both(rows: _Rows, plain: int, wrapping: int) -> int:
    return rows.plain[plain] + rows.wrapping[wrapping]


def test_only_a_marked_array_takes_a_negative_index():
    rows = _Rows(plain=np.array([1, 2]), wrapping=np.array([10, 20]))
    assert entry(_read_both)(rows, 0, -1) == interpreted(_read_both)(rows, 0, -1) == 21
    with pytest.raises(IndexError, match="negative"):
        interpreted(_read_both)(rows, -1, 0)
