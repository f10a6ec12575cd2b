"""Under NUMBA_DISABLE_JIT=1 kernels run as plain Python, and give the same results."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import wayfield
from tests.sim import every_entry
from wayfield_sim.compiler.interpreter import interpreted
from wayfield_sim.compiler.jit import entry
from wayfield_sim.compiler.store import Grid, Table, zeros
from wayfield_sim.world.lifecycle import move_to
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World

_NARROW = np.array([1 << 30], np.int32)


def test_every_part_agrees_and_nothing_is_compiled(tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "tests.sim.every_entry"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1", "WAYFIELD_CACHE_DIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.stderr, list(tmp_path.iterdir())) == ("", [])
    assert done.stdout.splitlines() == every_entry.lines()
    for sign in ("deposited", "build_started", "order_refused", "died", "overlap", "stall"):
        assert sign in done.stdout


def _mixes_widths(cells: Grid[np.uint8], units: Table[Entity]) -> tuple[int, int, int, int]:
    row, unit = cells[1], units[1]
    row[0] = 511
    unit.x, unit.alive = 1 << 30, True
    units[0] = unit
    unit.x += 1
    return cells[1, 0] + 1, cells[0, 1] - 5, units[0].x * 8 + unit.alive, _NARROW[0] * unit.x


@pytest.mark.parametrize("run", [entry, interpreted])
def test_reads_widen_and_writes_keep_the_low_bits(run):
    units = zeros(Entity, 2)
    found = run(_mixes_widths)(np.ones((2, 2), np.uint8), units)
    assert found == (256, -4, (1 << 33) + 1, (1 << 60) + (1 << 30))
    assert units["x"].tolist() == [1 << 30, (1 << 30) + 1]


def test_an_index_past_the_end_of_a_row_raises():
    def read(cells: Grid[np.uint8]) -> int:
        return cells[0, 2]

    with pytest.raises(IndexError):
        interpreted(read)(np.ones((2, 2), np.uint8))


def test_a_write_without_edit_fails_an_assertion_and_records_print_by_name():
    def stray(world: World) -> None:
        assert "id=4, " in repr(world.entities[4]) and "order=NONE" in repr(world.entities[4])
        move_to(world, world.entities[4], 0, 0)

    sim = wayfield.Simulation(every_entry.small_match("flow"))
    with pytest.raises(AssertionError, match="move_to: the unit is alive and edited"):
        interpreted(stray)(sim.world)
