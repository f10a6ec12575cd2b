"""What each kind is good for, read from the table of kinds so that no name is assumed."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from wayfield_protocol.kinds import Kind, Kinds
from wayfield_protocol.limits import CELL


def is_worker(kind: Kind) -> bool:
    return bool(kind.movement and (kind.gold_load or kind.lumber_load or kind.builds))


def is_soldier(kind: Kind) -> bool:
    """Ships are left out: they would seldom reach a target."""
    return kind.movement not in (None, "sea") and kind.damage > 0 and not is_worker(kind)


class Roles:
    def __init__(self, kinds: Kinds) -> None:
        self.kinds = kinds
        self.by_number = list(kinds.items())
        self.moves = self._mask(lambda kind: kind.movement is not None)
        self.is_mine = self._mask(lambda kind: kind.resource == "gold")
        self.is_tree = self._mask(lambda kind: kind.resource == "lumber")

        built = dict.fromkeys(name for kind in kinds.values() for name in kind.builds)
        self.hall = self._cheapest(name for name in built if "gold" in kinds[name].accepts)
        self.farm = self._cheapest(name for name in built if kinds[name].feeds)
        self.barracks = self._cheapest(name for name in built if self.recruits(kinds[name]))

    def recruits(self, building: Kind) -> list[str]:
        """The soldiers worth training there: walkers, and only the slim ones if there are any."""
        soldiers = [name for name in building.trains if is_soldier(self.kinds[name])]
        walkers = [name for name in soldiers if self.kinds[name].movement != "air"] or soldiers
        return [name for name in walkers if self.kinds[name].radius <= CELL] or walkers

    def miner(self, building: Kind) -> str | None:
        """The worker to train there."""
        return self._cheapest(name for name in building.trains if self.kinds[name].gold_load)

    def _cheapest(self, names: Iterable[str]) -> str | None:
        return min(names, key=lambda name: self.kinds[name].gold, default=None)

    def _mask(self, test: Callable[[Kind], bool]) -> NDArray[np.bool_]:
        """An array to index with the `kind` column."""
        return np.array([test(kind) for kind in self.kinds.values()])
