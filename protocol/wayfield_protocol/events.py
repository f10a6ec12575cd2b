"""What a tick reports, and what a player owns."""

from collections.abc import Iterable
from typing import Any

import msgspec

from wayfield_protocol.fields import Point


class Event(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One thing that happened in the step that ended at `tick`.

    `type` and `reason` are the lower-case names in `codes`, or a resource's. They are plain
    strings so that a program written today still reads the events of a later release.
    docs/protocol.md says what each field holds for each type.
    """

    type: str
    tick: int
    entity: int = 0
    reason: str | None = None
    player: int | None = None  # the entity's owner, or who gave the order
    order: str | None = None  # the type of the order that was refused, done or failed
    target: int = 0  # the other entity: a depot, a tree given up, a trained unit, an attacker
    amount: int = 0
    at: Point | None = None  # a route's goal, or where the entity was
    ticks: int = 0  # how long a route wait lasted
    job: Point | None = None  # the goal of the field being built during a route wait
    depth: int = 0  # the fields in the team's route queue
    text: str | None = None  # a line of chat
    data: Any = None  # a game's own message, to or from its script
    name: str | None = None  # of the ability cast, or the research done


class Account(msgspec.Struct, frozen=True, omit_defaults=True):
    """A player's stock of one resource, and the totals that account for it."""

    name: str
    amount: int = 0
    gathered: int = 0  # as delivered
    spent: int = 0


class Resources(msgspec.Struct, frozen=True, omit_defaults=True):
    """A player's stock, and the totals that account for it."""

    gold: int = 0
    lumber: int = 0
    food_used: int = 0
    food_cap: int = 0
    gold_mined: int = 0  # as delivered
    lumber_cut: int = 0
    gold_spent: int = 0
    lumber_spent: int = 0
    others: tuple[Account, ...] = ()  # the game's own resources, in the order of their codes
    win_ticks: tuple[int, ...] = ()  # for each of the scenario's `wins`, if any counts ticks
    research: tuple[str, ...] = ()  # that which is finished, in the order of its table

    def accounts(self) -> tuple[Account, ...]:
        """Every resource's figures, in the order of their codes from 1."""
        gold = Account("gold", self.gold, self.gold_mined, self.gold_spent)
        lumber = Account("lumber", self.lumber, self.lumber_cut, self.lumber_spent)
        return gold, lumber, *self.others

    def stock(self, names: Iterable[str]) -> dict[str, int]:
        """The amount of each of a scenario's `resources`."""
        amounts = {"gold": self.gold, "lumber": self.lumber}
        amounts.update((each.name, each.amount) for each in self.others)
        return {name: amounts.get(name, 0) for name in names}

    def figures(self) -> dict[str, int]:
        """Every number of the economy by name, as reports give them."""
        own = msgspec.structs.asdict(self)
        figures = {name: each for name, each in own.items() if isinstance(each, int)}
        for name, amount, gathered, spent in map(msgspec.structs.astuple, self.others):
            figures |= {name: amount, f"{name}_gathered": gathered, f"{name}_spent": spent}
        return figures


class Outcome(msgspec.Struct, frozen=True):
    """How a match ended. `winners` holds players, and is empty for a draw."""

    winners: tuple[int, ...]
