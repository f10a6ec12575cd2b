"""Turning a scenario's damage table, research and abilities into the tables that kernels read."""

from collections.abc import Callable, Iterable, Mapping
from itertools import accumulate
from typing import Any

import numpy as np

from wayfield_protocol.abilities import Ability, Effect, buff_names
from wayfield_protocol.kinds import Kind
from wayfield_protocol.limits import FINE, REACH_MAX, SPEED_MAX, SPEED_MIN, TICKS_PER_SECOND
from wayfield_protocol.research import ResearchItem
from wayfield_protocol.scenario import Scenario
from wayfield_protocol.stats import ADD_MAX, PLAIN_TYPE, Stats
from wayfield_sim.compiler.store import dtype_of
from wayfield_sim.setup.economy import Prices
from wayfield_sim.world.combat_tables import (
    WHOLE,
    AbilityTraits,
    Aim,
    Bounds,
    CombatTables,
    EffectTraits,
    EffectType,
    Modifier,
    ResearchTraits,
    Stat,
)
from wayfield_sim.world.vision import sight_in_tiles


def _fine(distance: float) -> int:
    return int(distance) * FINE


def _step(speed: float) -> int:
    return int(speed) * FINE // TICKS_PER_SECOND


def _tiles(sight: float) -> int:
    return sight_in_tiles(int(sight)) if sight >= 0 else -sight_in_tiles(int(-sight))


def _thousandths(value: float) -> int:
    return round(value * WHOLE)


# For each stat: how a scenario's number becomes a kernel's, and the least and most that it can be.
_STATS: dict[Stat, tuple[Callable[[float], int], int, int]] = {
    Stat.HP: (int, 1, ADD_MAX),
    Stat.SPEED: (_step, SPEED_MIN, SPEED_MAX),
    Stat.SIGHT: (_tiles, 0, REACH_MAX),
    Stat.DAMAGE: (int, 1, ADD_MAX),
    Stat.DAMAGE_SPREAD: (int, 0, ADD_MAX),
    Stat.RANGE: (_fine, 0, REACH_MAX),
    Stat.MIN_RANGE: (_fine, 0, REACH_MAX),
    Stat.SPLASH: (_fine, 0, REACH_MAX),
    Stat.COOLDOWN: (int, 1, ADD_MAX),
    Stat.ACQUIRE: (_fine, 0, REACH_MAX),
    Stat.ARMOUR: (int, -ADD_MAX, ADD_MAX),
    Stat.REGEN: (_thousandths, -ADD_MAX, ADD_MAX),
    Stat.ENERGY: (int, 0, ADD_MAX),
    Stat.ENERGY_REGEN: (_thousandths, -ADD_MAX, ADD_MAX),
}
_BOUNDS = [(convert(low), convert(high)) for convert, low, high in map(_STATS.__getitem__, Stat)]


def _modifiers(add: Stats, scale: Stats) -> list[tuple[int, int]]:
    adds, scales = add.given, scale.given
    return [
        (_STATS[stat][0](adds.get(name, 0)), _thousandths(scales.get(name, 1)))
        for stat in Stat
        for name in [stat.name.lower()]
    ]


def _table(record: Any, rows: Iterable[Mapping[str, Any]]) -> Any:
    dtype = dtype_of(record)
    return np.array([tuple(row[name] for name in dtype.names) for row in rows], dtype)


class CombatNumbers:
    """Numbers the names in a scenario's combat tables."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        table = scenario.damage_table
        self._damage_types = [None, *dict.fromkeys([PLAIN_TYPE, *table])]  # the first is UNTYPED
        self._armour_types = list(
            dict.fromkeys([PLAIN_TYPE, *(a for r in table.values() for a in r)])
        )
        self._buffs = buff_names(scenario.abilities)
        self._researchers = {name for each in scenario.research.values() for name in each.buildings}

    def traits(self, name: str, kind: Kind) -> dict[str, int]:
        """Those of a kind's traits that are not just its field of the same name."""
        abilities = [self._scenario.abilities[each] for each in kind.abilities]
        return {
            "damage_type": self._damage_types.index(kind.damage_type),
            "armour_type": self._armour_types.index(kind.armour_type),
            "regen": _thousandths(kind.regen),
            "energy_regen": _thousandths(kind.energy_regen),
            "projectile_step": _step(kind.projectile_speed),
            "splash": _fine(kind.splash),
            "min_range": _fine(kind.min_range),
            "abilities": len(abilities),
            "autocasts": sum(each.autocast << slot for slot, each in enumerate(abilities)),
            "has_queue": bool(kind.trains) or name in self._researchers,
        }

    def tables(self, prices: Prices) -> CombatTables:
        """Adds a price for each research and ability."""
        scenario = self._scenario
        research, kinds = scenario.research.values(), scenario.kinds
        effects = [(name, e) for name, each in scenario.abilities.items() for e in each.effects]
        changes: list[ResearchItem | Effect] = [
            *research,
            *(effect for _, effect in effects if effect.is_buff),
        ]
        modifiers = [_modifiers(each.add, each.scale) for each in changes]
        offers = [[name in each.buildings for each in research] for name in kinds]
        improves = [[name in each.kinds for name in kinds] for each in research]
        tables = CombatTables(
            factors=np.array(self._factors(), np.int32),
            bounds=np.array(_BOUNDS, dtype_of(Bounds)),
            research=_table(
                ResearchTraits,
                ({"price": prices.add(e.cost, e.requires), "ticks": e.ticks} for e in research),
            ),
            offers=np.array(offers, np.uint8),
            improves=np.array(improves, np.uint8).reshape(-1, len(kinds)),
            modifiers=np.array(modifiers, dtype_of(Modifier)).reshape(-1, len(Stat)),
            abilities=_table(AbilityTraits, self._abilities(prices)),
            effects=_table(EffectTraits, (self._effect(*each) for each in effects)),
            slots=self._slots(),
            totals=len(Stat),
        )
        self._measure(tables)
        return tables

    def _factors(self) -> list[list[int]]:
        table: Mapping[Any, Mapping[str, float]] = self._scenario.damage_table
        return [
            [_thousandths(table.get(damage, {}).get(armour, 1)) for armour in self._armour_types]
            for damage in self._damage_types
        ]

    def _slots(self) -> Any:
        kinds, names = self._scenario.kinds.values(), list(self._scenario.abilities)
        slots = np.zeros((len(kinds), max(len(kind.abilities) for kind in kinds)), np.int32)
        for row, kind in zip(slots, kinds, strict=True):
            row[: len(kind.abilities)] = [names.index(each) for each in kind.abilities]
        return slots

    def _abilities(self, prices: Prices) -> Iterable[dict[str, int]]:
        abilities = self._scenario.abilities.values()
        ends = accumulate(len(each.effects) for each in abilities)
        for ability, end in zip(abilities, ends, strict=True):
            yield {
                "aim": Aim[ability.target.upper()],
                "range": _fine(ability.range),
                "cooldown": ability.cooldown,
                "energy": ability.energy,
                "price": prices.add(ability.cost, ability.requires),
                "area": _fine(ability.area),
                "first_effect": end - len(ability.effects),
                "end_effect": end,
                "autocast": ability.autocast,
                "hits_air": ability.hits_air,
                "hits_buildings": ability.hits_buildings,
            }

    def _effect(self, name: str, effect: Effect) -> dict[str, int]:
        affects = self._scenario.abilities[name].affects(effect)
        sorts = (effect.damage, effect.heal, effect.is_buff, effect.summon)
        return {
            "type": next(each for each, given in zip(EffectType, sorts, strict=True) if given),
            "amount": effect.damage or effect.heal or effect.count,
            "damage_type": self._damage_types.index(effect.damage_type),
            "buff": self._buffs.index(name) if effect.is_buff else 0,
            "summons": list(self._scenario.kinds).index(effect.summon) if effect.summon else 0,
            "ticks": effect.ticks,
            "friends": affects != "enemies",
            "enemies": affects != "friends",
        }

    def _measure(self, tables: CombatTables) -> None:
        scenario, sizes = self._scenario, tables.sizes
        kinds, abilities = scenario.kinds.values(), scenario.abilities
        sizes.kinds, sizes.research, sizes.buffs = (
            len(kinds),
            len(scenario.research),
            len(self._buffs),
        )
        sizes.player_rows = len(kinds) if scenario.research else 0
        sizes.first_own_row = len(kinds) + len(scenario.players) * sizes.player_rows
        sizes.first_buff_timer = tables.slots.shape[1]
        sizes.summons_max = max(sum(_summons(abilities[a]) for a in k.abilities) for k in kinds)
        regenerates = any(kind.regen or kind.energy for kind in kinds)
        sizes.has_vitals = bool(scenario.research or abilities or regenerates)
        sizes.has_areas = sizes.has_vitals or any(kind.splash for kind in kinds)


def _summons(ability: Ability) -> int:
    return sum(effect.count for effect in ability.effects if effect.summon)
