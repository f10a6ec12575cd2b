"""What a tick reports, and what a player owns."""

from typing import Any

import msgspec

from wayfield_protocol.fields import Point


class Event(msgspec.Struct, frozen=True, omit_defaults=True):
    """One thing that happened in the step that ended at `tick`.

    `type` and `reason` are the lower-case names in `codes`. They are plain strings so that a
    program written today still reads the events of a later release. docs/protocol.md says
    what each field holds for each type.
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


class Outcome(msgspec.Struct, frozen=True):
    """How a match ended. `winners` holds players, and is empty for a draw."""

    winners: tuple[int, ...]
