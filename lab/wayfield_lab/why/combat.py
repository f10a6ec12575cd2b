"""What research, buffs, abilities and a minimum range have to do with an entity just now."""

from collections.abc import Iterator, Sequence

from wayfield_lab.why.history import History, Row
from wayfield_lab.words import listed
from wayfield_protocol.abilities import Abilities, buff_names
from wayfield_protocol.codes import OrderType
from wayfield_protocol.entities import IDLE
from wayfield_protocol.rulesets import AnyScenario


def _marked(names: Sequence[str], bits: int) -> list[str]:
    return [name for place, name in enumerate(names) if bits >> place & 1]


def _nth(names: Sequence[str], number: int) -> str:
    return names[number] if number < len(names) else f"number {number}"


def combat_facts(scenario: AnyScenario, past: History, row: Row) -> Iterator[str]:
    research, abilities = scenario.research_and_abilities()
    name, kind = list(scenario.kinds.items())[row["kind"]]
    if row["order"] == OrderType.RESEARCH:
        yield f"{_nth(list(research), row['product'])} is {row['progress']}% researched."
    elif row["order"] == OrderType.CAST:
        yield f"It will cast {_nth(list(abilities), row['product'])} once it is in range."
    stocks = past.last.resources
    done = stocks[row["owner"]].research if 0 <= row["owner"] < len(stocks) else ()
    if improved := [each for each in done if each in research and name in research[each].kinds]:
        yield f"Research has changed its stats: {listed(improved)}."
    if buffs := _marked(buff_names(abilities), row["buffs"]):
        yield f"It is under the effect of {listed(buffs)}."
    if row["extra_speed"]:
        yield f"Its speed is {kind.speed + row['extra_speed']}, and not its kind's {kind.speed}."
    if kind.min_range:
        yield f"Its kind cannot strike anything nearer than {kind.min_range}."
    if row["order"] or row["flags"] & IDLE:  # else it is an enemy, under fog
        yield from _abilities(abilities, kind.abilities, row)


def _abilities(abilities: Abilities, names: Sequence[str], row: Row) -> Iterator[str]:
    for slot, name in enumerate(names):
        ability = abilities[name]
        if row["cooling"] >> slot & 1:
            yield f"Its {name} is cooling down."
        elif row["energy"] < ability.energy:
            yield f"Its {name} needs {ability.energy} energy, and it has {row['energy']}."
        if ability.autocast and not row["autocast"] >> slot & 1:
            yield f"Autocast is switched off for its {name}."
