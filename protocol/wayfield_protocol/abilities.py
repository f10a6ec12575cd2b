"""Abilities: what a unit or building can cast, as a target, a cost and a few effects."""

from typing import Annotated, Literal

from msgspec import Meta, field

from wayfield_protocol.fields import KindName, MetaTable, Schema
from wayfield_protocol.game_data import check_meta
from wayfield_protocol.kinds import Requires
from wayfield_protocol.limits import REACH_MAX
from wayfield_protocol.resources import Amounts
from wayfield_protocol.stats import Stats, check_changes

ABILITIES_MAX = 256
BUFFS_MAX = 32  # abilities that change stats; each has a bit of the `buffs` column
EFFECTS_MAX = 8
SUMMONS_MAX = 16

_Count = Annotated[int, Meta(ge=0, le=1_000_000)]
_Reach = Annotated[int, Meta(ge=0, le=REACH_MAX)]


class Effect(Schema, frozen=True):
    """One of: `damage`, `heal`, `add` and `scale` for `ticks`, or `summon`."""

    damage: _Count = 0
    damage_type: KindName | None = None  # left out, the damage table does not apply
    heal: _Count = 0
    add: Stats = Stats()
    scale: Stats = Stats()
    summon: KindName | None = None
    count: Annotated[int, Meta(ge=1, le=SUMMONS_MAX)] = 1
    ticks: _Count = 0  # for which a change or a summoned unit lasts; a unit with 0 stays
    affects: Literal["friends", "enemies", "all"] | None = None  # within the ability's area

    @property
    def is_buff(self) -> bool:
        return bool(self.add.given or self.scale.given)

    def __post_init__(self) -> None:
        check_changes(self.add, self.scale)
        if sum(map(bool, (self.damage, self.heal, self.is_buff, self.summon))) != 1:
            raise ValueError("an effect is just one of `damage`, `heal`, `add`/`scale` or `summon`")
        if self.is_buff and not self.ticks:
            raise ValueError("`ticks` is missing: say how long the change lasts")
        if self.ticks and (self.damage or self.heal):
            raise ValueError("`damage` and `heal` take no `ticks`; add to `regen` for a slow one")
        if self.damage_type and not self.damage:
            raise ValueError("`damage_type` goes with `damage`")
        if self.count > 1 and not self.summon:
            raise ValueError("`count` goes with `summon`")


class Ability(Schema, frozen=True):
    target: Literal["friend", "enemy", "point", "self"]
    effects: Annotated[tuple[Effect, ...], Meta(min_length=1, max_length=EFFECTS_MAX)]
    range: _Reach = 0
    cooldown: _Count = 0
    energy: _Count = 0
    cost: Amounts = field(default_factory=dict)
    area: _Reach = 0  # a radius; with 0, only the target is affected
    autocast: bool = False  # it can be cast unbidden, and that starts switched on
    hits_air: bool = True
    buildings: bool | None = None  # left out, it affects them only if it does damage
    requires: Requires = ()
    meta: MetaTable = field(default_factory=dict)

    @property
    def is_buff(self) -> bool:
        return any(effect.is_buff for effect in self.effects)

    @property
    def hits_buildings(self) -> bool:
        does_damage = any(effect.damage for effect in self.effects)
        return does_damage if self.buildings is None else self.buildings

    def affects(self, effect: Effect) -> str:
        """Whom an effect reaches within the area."""
        if effect.affects:
            return effect.affects
        friendly = effect.heal or (not effect.damage and self.target in ("friend", "self"))
        return "friends" if friendly else "enemies"

    def __post_init__(self) -> None:
        check_meta(self.meta)
        if sum(effect.is_buff for effect in self.effects) > 1:
            raise ValueError("only one effect may change stats; join their `add` and `scale`")
        if self.target == "point" and not self.area and not all(e.summon for e in self.effects):
            raise ValueError("`area` is missing: at a bare point, only `summon` does anything")


Abilities = Annotated[dict[KindName, Ability], Meta(max_length=ABILITIES_MAX)]
"""Abilities by name. Snapshots name one by its place in this table."""


def buff_names(abilities: Abilities) -> list[str]:
    """What each bit of the `buffs` column stands for, from the lowest."""
    return [name for name, ability in abilities.items() if ability.is_buff]
