"""The rows in which one entity table differs from the one before, for any ruleset."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from wayfield_protocol.entities import Rows
from wayfield_protocol.snapshots import as_words, no_rows


@dataclass(slots=True)
class Changes:
    """Pairs of rows, in id order. A row that a table lacks has an id of 0. A pair may be alike."""

    before: Any  # int64 [pair, word]
    after: Any
    numbers: Any  # int64: where each row of `after` is in the new table
    count: int = 0  # of pairs. The arrays may be longer
    length: int = 0  # of the new table
    regrouped: bool = False  # some row came or went


class Watch(Protocol):
    def changes(self) -> Changes:
        """Since the last call, or since an empty table. The next call may write over it."""


def changes_between(old: Rows, new: Rows) -> Changes:
    """Found by comparing every row."""
    before, after = as_words(old).view(np.int64), as_words(new).view(np.int64)
    numbers = np.arange(len(new))
    regrouped = not np.array_equal(old["id"], new["id"])
    if regrouped:
        ids = np.union1d(old["id"], new["id"])
        before, after = _spread(before, old["id"], ids), _spread(after, new["id"], ids)
        numbers = np.searchsorted(new["id"], ids)
    differing = np.unique(np.flatnonzero(before != after) // before.shape[1])
    pairs = before[differing], after[differing], numbers[differing]
    return Changes(*pairs, len(differing), len(new), regrouped)


def _spread(words: Any, own_ids: Any, ids: Any) -> Any:
    spread = np.zeros((len(ids), words.shape[1]), np.int64)
    spread[np.searchsorted(ids, own_ids)] = words
    return spread


class ComparingWatch:
    """A `Watch` for an engine that can only give whole tables."""

    def __init__(self, observe: Callable[[], Rows]) -> None:
        self._observe = observe
        self._rows = no_rows()

    def changes(self) -> Changes:
        old, self._rows = self._rows, self._observe()
        return changes_between(old, self._rows)
