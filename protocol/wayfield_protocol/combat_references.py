"""Checking the names in a scenario's damage table, research and abilities."""

from typing import TYPE_CHECKING

from wayfield_protocol.abilities import BUFFS_MAX, Ability, buff_names
from wayfield_protocol.mistakes import check_known
from wayfield_protocol.research import ResearchItem
from wayfield_protocol.stats import PLAIN_TYPE, TYPES_MAX

if TYPE_CHECKING:
    from wayfield_protocol.scenario import Scenario

_COLUMN = "key in any row of damage_table"
_WORN = "armour type in use"
_GIVE = "give it to a kind, or remove it"


def check_combat(scenario: "Scenario") -> None:
    """Raises `ValueError`, naming the key and the likely fix."""
    for name, kind in scenario.kinds.items():
        for ability in kind.abilities:
            fix = f"add an [abilities.{ability}] table"
            check_known(f"kinds.{name}.abilities", ability, scenario.abilities, "ability", fix)
    for name, research in scenario.research.items():
        if name in scenario.kinds:
            raise ValueError(f"research.{name} has a kind's name, which `requires` would confuse")
        _check_research(f"research.{name}", research, scenario)
    for name, each in scenario.abilities.items():
        _check_ability(f"abilities.{name}", each, scenario)
    if len(buff_names(scenario.abilities)) > BUFFS_MAX:
        raise ValueError(f"abilities: more than the limit of {BUFFS_MAX} change stats")
    _check_types(scenario)


def _check_kind(key: str, name: str, scenario: "Scenario") -> None:
    check_known(key, name, scenario.kinds, "kind", f"add a [kinds.{name}] table")


def _check_research(key: str, research: ResearchItem, scenario: "Scenario") -> None:
    for name in research.kinds:
        _check_kind(f"{key}.kinds", name, scenario)
    for name in research.buildings:
        _check_kind(f"{key}.at", name, scenario)
        if scenario.kinds[name].movement:
            raise ValueError(f"{key}.at names `{name}`, which is a unit; name a building")


def _check_ability(key: str, ability: Ability, scenario: "Scenario") -> None:
    if "energy" in ability.cost and "energy" not in scenario.resources:
        amount = ability.cost["energy"]
        raise ValueError(f"{key}.cost is for resources; write `energy = {amount}` beside it")
    for name in (effect.summon for effect in ability.effects if effect.summon):
        _check_kind(f"{key}.effects: summon", name, scenario)
        if not scenario.kinds[name].movement:
            raise ValueError(f"{key}.effects: summon names `{name}`, which is not a unit")


def _check_types(scenario: "Scenario") -> None:
    """A type that only one side names is most likely misspelt, and would silently count as 1."""
    table, kinds = scenario.damage_table, scenario.kinds
    rows = {PLAIN_TYPE, *table}
    columns = {PLAIN_TYPE, *(armour for row in table.values() for armour in row)}
    if len(columns - {PLAIN_TYPE}) > TYPES_MAX:
        raise ValueError(f"damage_table: more than the limit of {TYPES_MAX} armour types")
    dealt = [(f"kinds.{name}.damage_type", kind.damage_type) for name, kind in kinds.items()] + [
        (f"abilities.{name}.effects: damage_type", effect.damage_type)
        for name, ability in scenario.abilities.items()
        for effect in ability.effects
        if effect.damage_type
    ]
    for key, name in dealt:
        check_known(key, name, rows, "row of damage_table", f"add a [damage_table.{name}] table")
    for name, kind in kinds.items():
        fix = f"add `{kind.armour_type} = 1` to one of its rows"
        check_known(f"kinds.{name}.armour_type", kind.armour_type, columns, _COLUMN, fix)
    used, worn = {name for _, name in dealt}, {kind.armour_type for kind in kinds.values()}
    for name, row in table.items():
        check_known("damage_table", name, used | {PLAIN_TYPE}, "damage type in use", _GIVE)
        for armour in row:
            check_known(f"damage_table.{name}", armour, worn | {PLAIN_TYPE}, _WORN, _GIVE)
