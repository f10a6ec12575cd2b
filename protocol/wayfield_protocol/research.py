"""Research: bought once at a building, it changes some kinds' stats for one player."""

from typing import Annotated

from msgspec import Meta, field

from wayfield_protocol.fields import KindName, MetaTable, Schema
from wayfield_protocol.game_data import check_meta
from wayfield_protocol.kinds import Requires
from wayfield_protocol.limits import KINDS_MAX
from wayfield_protocol.resources import Amounts
from wayfield_protocol.stats import Stats, check_changes

RESEARCH_MAX = 256

_Kinds = Annotated[tuple[KindName, ...], Meta(max_length=KINDS_MAX)]


class ResearchItem(Schema, frozen=True):
    """One that changes nothing may still be required by others."""

    at: KindName | _Kinds  # the buildings that offer it
    cost: Amounts = field(default_factory=dict)
    ticks: Annotated[int, Meta(ge=1, le=1_000_000)] = 1
    kinds: _Kinds = ()
    add: Stats = Stats()
    scale: Stats = Stats()
    requires: Requires = ()
    meta: MetaTable = field(default_factory=dict)

    @property
    def buildings(self) -> tuple[str, ...]:
        return (self.at,) if isinstance(self.at, str) else self.at

    def __post_init__(self) -> None:
        check_meta(self.meta)
        check_changes(self.add, self.scale)
        if not self.at:
            raise ValueError("`at` needs a kind of building")
        if (self.add.given or self.scale.given) and not self.kinds:
            raise ValueError("`kinds` is missing: list the kinds whose stats it changes")


ResearchTable = Annotated[dict[KindName, ResearchItem], Meta(max_length=RESEARCH_MAX)]
"""Research by name. Snapshots name one by its place in this table."""
