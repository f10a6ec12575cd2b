"""What each kind is good for, read from the scenario so that no name is assumed."""

from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from wayfield_protocol.kinds import Kind
from wayfield_protocol.limits import CELL
from wayfield_protocol.scenario import Scenario

RANGED = 200  # a weapon that reaches this far strikes over the front rank
_RANGED_WORTH = 1.3


def is_worker(kind: Kind) -> bool:
    return bool(kind.movement and (kind.builds or kind.carries))


def is_soldier(kind: Kind) -> bool:
    """Ships are left out: they would seldom reach a target."""
    return kind.movement not in (None, "sea") and kind.damage > 0 and not is_worker(kind)


def total_price(kind: Kind) -> int:
    return sum(kind.price.values())


def worth(kind: Kind) -> float:
    """By Lanchester's square law, what an army bought with a fixed sum can beat."""
    strength = kind.hp * (kind.damage + kind.damage_spread / 2) / kind.cooldown
    dearest = max(kind.price.values(), default=1)
    return strength * (_RANGED_WORTH if kind.range >= RANGED else 1) / dearest**2


class Roles:
    def __init__(self, scenario: Scenario) -> None:
        self.kinds = kinds = scenario.kinds
        self.research = scenario.research
        self.by_number = list(kinds.items())
        self.moves = self._mask(lambda kind: kind.movement is not None)
        self.is_mine = self._mask(lambda kind: kind.is_mine)
        self.workers = {name for name, kind in kinds.items() if is_worker(kind)}
        self.soldiers = {name for name, kind in kinds.items() if is_soldier(kind)}
        self.recruits = {name: self._recruits(kind) for name, kind in kinds.items()}
        self.built = list(dict.fromkeys(name for kind in kinds.values() for name in kind.builds))
        self.trees_of = {name: self._trees_of(name) for name in scenario.resources}
        self._to_collect = [name for win in scenario.wins for name in getattr(win, "stock", ())]
        self._in_reach: set[str] = set()
        self.resources: list[str] = []  # those that it has a use for, the most needed first
        self.main_resource = ""

    def note_owned(self, names: set[str]) -> None:
        """Only what its own kinds can make, directly or not, decides which resources it needs."""
        if names <= self._in_reach:
            return
        while names := names - self._in_reach:
            self._in_reach |= names
            kinds = [self.kinds[name] for name in names]
            names = {made for kind in kinds for made in (*kind.builds, *kind.trains)}
        spent = Counter(self._to_collect)
        for name, kind in self.kinds.items():
            spent.update(kind.price if name in self._in_reach else {})
        for research in self.research.values():
            spent.update(research.cost if self._in_reach.intersection(research.buildings) else {})
        self.resources = [name for name, _ in spent.most_common() if name in self.trees_of]
        self.main_resource = self.resources[0] if self.resources else ""

    def _recruits(self, building: Kind) -> list[str]:
        """The soldiers worth training there: walkers, and only the slim ones if there are any."""
        soldiers = [name for name in building.trains if name in self.soldiers]
        walkers = [name for name in soldiers if self.kinds[name].movement != "air"] or soldiers
        return [name for name in walkers if self.kinds[name].radius <= CELL] or walkers

    def cheapest(self, names: Iterable[str]) -> str | None:
        return min(names, key=lambda name: total_price(self.kinds[name]), default=None)

    def _trees_of(self, resource: str) -> NDArray[np.bool_]:
        return self._mask(lambda kind: kind.is_tree and kind.resource == resource)

    def _mask(self, test: Callable[[Kind], bool]) -> NDArray[np.bool_]:
        """An array to index with the `kind` column."""
        return np.array([test(kind) for kind in self.kinds.values()])
