"""Following who blocks whom."""

from collections.abc import Callable

CHAIN_MAX = 256


def follow_blockers(unit: int, blocker_of: Callable[[int], int]) -> tuple[list[int], list[int]]:
    """The unit's blocker, that one's blocker and so on, and the cycle if the chain ends in one.

    `blocker_of` gives 0 for none. The unit is never in its own chain, but may be in the cycle.
    """
    seen = [unit]
    while len(seen) < CHAIN_MAX and (other := blocker_of(seen[-1])):
        if other in seen:
            return seen[1:], seen[seen.index(other) :]
        seen.append(other)
    return seen[1:], []
