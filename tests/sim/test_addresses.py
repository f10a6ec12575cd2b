"""Kernels that reach entries, stores and bytes by address."""

import numpy as np
import pytest

from wayfield_sim.compiler import addresses
from wayfield_sim.compiler.interpreter import interpreted
from wayfield_sim.compiler.jit import entry
from wayfield_sim.compiler.keys import reached
from wayfield_sim.compiler.store import Store, Vector


class Numbers(Store):
    values: Vector[np.int64]


@entry
def _total(numbers: Numbers, weights: Vector[np.int64]) -> int:
    total = 0
    for place in range(len(weights)):
        total += numbers.values[place] * weights[place]
    return total


_total_at = addresses.by_address(_total)
_numbers_at = addresses.store_at(Numbers)


def _edit_and_add(code: int, store: int, values: int, weights: Vector[np.int64]) -> int:
    addresses.copy_bytes(values, values + 16, 8)
    addresses.zero_bytes(values + 8, 8)
    return _total_at(code, _numbers_at(store), weights[:3])


@pytest.mark.parametrize("run", [entry, interpreted])
def test_a_kernel_calls_an_entry_on_a_store_by_their_addresses(run):
    numbers = Numbers(values=np.array([1, 2, 3, 4]))
    where = addresses.entry_address(_total), addresses.store_address(numbers)
    total = run(_edit_and_add)(*where, numbers.values.ctypes.data, np.array([100, 10, 1, 1000]))
    assert (total, numbers.values.tolist()) == (303, [3, 0, 3, 4])
    assert list(reached(_edit_and_add).values()) == [_edit_and_add]
