"""The names of a game's resources, and the codes by which kernels and snapshots know them.

Gold and lumber keep the codes, and the keys in every table, that they were released with. The
others take the codes that follow, in the order that the scenario lists them.
"""

from collections.abc import Iterable, Mapping
from typing import Annotated

import msgspec
from msgspec import Meta

from wayfield_protocol.fields import Amount, KindName
from wayfield_protocol.limits import RESOURCES_MAX

RELEASED = ("gold", "lumber")
CODES_MAX = 1 + len(RELEASED) + RESOURCES_MAX

# Reports give each resource's figures in one row with these.
_TAKEN_NAMES = ("tick", "player", "food_used", "food_cap")
_TAKEN_ENDINGS = ("_gathered", "_spent", "_mined", "_cut")

ResourceNames = Annotated[tuple[KindName, ...], Meta(max_length=RESOURCES_MAX)]
Amounts = Annotated[
    dict[KindName, Annotated[int, Meta(ge=0, le=1_000_000)]], Meta(max_length=CODES_MAX)
]
"""A cost or a load: so much of each resource."""
Stock = Annotated[dict[KindName, Amount], Meta(max_length=CODES_MAX)]


def names_by_code(resources: Iterable[str]) -> tuple[str, ...]:
    """Code 0 stands for no resource."""
    return "", *RELEASED, *(name for name in resources if name not in RELEASED)


def check_names(resources: tuple[str, ...]) -> None:
    for name in resources:
        if resources.count(name) > 1:
            raise ValueError(f"resources names `{name}` twice; remove one")
        if name in _TAKEN_NAMES or name.endswith(_TAKEN_ENDINGS):
            raise ValueError(f"resources names `{name}`, which reports use; choose another name")


def move_released(struct: msgspec.Struct, table: str, suffix: str = "") -> None:
    """While a struct is made, move gold and lumber from one of its tables to their own keys."""
    amounts: dict[str, int] = getattr(struct, table)
    if amounts:
        for name in amounts.keys() & RELEASED:
            msgspec.structs.force_setattr(struct, name + suffix, amounts[name])
        others = {name: each for name, each in amounts.items() if name not in RELEASED}
        msgspec.structs.force_setattr(struct, table, others)


def whole_table(gold: int, lumber: int, others: Mapping[str, int]) -> dict[str, int]:
    """The amounts that are not zero."""
    amounts = {"gold": gold, "lumber": lumber, **others}
    return {name: amount for name, amount in amounts.items() if amount}
