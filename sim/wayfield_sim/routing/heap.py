"""A binary heap of integers, least first. Callers pack a priority and an item into each."""

import numpy as np

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import Vector


@kernel
def push(heap: Vector[np.int64], size: int, key: int) -> None:
    """Add a key to a heap that held `size`."""
    while size > 0:
        above = (size - 1) >> 1
        if heap[above] <= key:
            break
        heap[size] = heap[above]
        size = above
    heap[size] = key


@kernel
def pop(heap: Vector[np.int64], size: int) -> int:
    """Remove the least key from a heap that held `size`.

    The hole sinks to the bottom before it is filled, which leaves no branch to mispredict.
    """
    assert size > 0, "pop: the heap is not empty"
    least, hole, child = heap[0], 0, 1
    while child < size - 1:
        child += heap[child + 1] < heap[child]
        heap[hole] = heap[child]
        hole, child = child, 2 * child + 1
    push(heap, hole, heap[size - 1])
    return least
