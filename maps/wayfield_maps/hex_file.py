"""The shape of a scenario file whose `ruleset` is "hex"."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from wayfield_maps.document import TomlTable, read_orders
from wayfield_protocol.fields import KindName, Schema, checked
from wayfield_protocol.hex_board import HEXES
from wayfield_protocol.hex_scenario import (
    Creature,
    Feature,
    HexRules,
    HexScenario,
    Stack,
    bundled_creatures,
)
from wayfield_protocol.limits import KINDS_MAX

_TomlTables = Annotated[tuple[TomlTable, ...], Meta(max_length=HEXES)]


class _Document(Schema, frozen=True):
    """Tables are checked one by one, so that an error can give its number."""

    ruleset: Literal["hex"]
    name: str
    rules: HexRules = HexRules()
    creatures: Annotated[dict[str, TomlTable], Meta(max_length=KINDS_MAX)] = {}  # noqa: RUF012
    stack: _TomlTables = ()
    feature: _TomlTables = ()
    order: tuple[TomlTable, ...] = ()


def read_battle(table: Mapping[str, Any]) -> HexScenario:
    """The battle that a file's top-level table describes."""
    document: _Document = checked(table, _Document, "scenario")
    creatures = bundled_creatures()
    for name, changes in document.creatures.items():
        checked(name, KindName, f"the name of creature `{name}`")
        before = msgspec.structs.asdict(creatures.get(name, Creature()))
        creatures[name] = checked(before | changes, Creature, f"creature `{name}`")
    fields = {
        "name": document.name,
        "rules": document.rules,
        "creatures": creatures,
        "stacks": _each(document.stack, Stack, "stack"),
        "features": _each(document.feature, Feature, "feature"),
        "orders": read_orders(document.order),
    }
    return checked(fields, HexScenario, "scenario")


def _each(tables: tuple[TomlTable, ...], schema: type[Schema], what: str) -> list[Schema]:
    return [checked(table, schema, f"{what} {number}") for number, table in enumerate(tables, 1)]
