"""A Scenario as a TOML file that stands alone and loads back equal."""

import json
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

import msgspec

from wayfield_maps import grids
from wayfield_protocol.kinds import Kind, Kinds, bundled_kinds
from wayfield_protocol.resources import RELEASED
from wayfield_protocol.scenario import Ground, Placement, Scenario

LINE_MAX = 100
RUN_MIN = 4  # this many entities that differ only in place share one table


def scenario_toml(scenario: Scenario) -> str:
    """The text of a scenario file. It names no other file, and omits whatever is a default."""
    keys, packed = _ground(scenario.ground)
    starts = {"starts": scenario.starts, "bases": False} if scenario.starts else {}
    resources = None if scenario.resources == RELEASED else scenario.resources
    game = {"name": scenario.name, "resources": resources, "meta": scenario.meta or None}
    parts = [_keys(game | starts | keys)]
    if rules := msgspec.to_builtins(scenario.rules):
        parts.append(_table("[rules]", rules))
    parts += _kinds(scenario.kinds)
    for key in ("damage_table", "research", "abilities"):
        tables = msgspec.to_builtins(getattr(scenario, key))
        parts += (_table(f"[{key}.{name}]", table) for name, table in tables.items())
    parts += (_table("[[player]]", msgspec.to_builtins(player)) for player in scenario.players)
    for name, region in scenario.regions.items():
        parts.append(_table(f"[regions.{_value(name)}]", msgspec.to_builtins(region)))
    parts += (_table("[[win]]", msgspec.to_builtins(win)) for win in scenario.wins)
    parts += _entities(scenario.entities)
    for timed in scenario.orders:
        order = {"tick": timed.tick, "player": timed.player, **msgspec.to_builtins(timed.order)}
        parts.append(_table("[[order]]", order))
    if packed:
        parts.append(_table("[packed]", packed))
    return "\n".join(parts)


class _Lines(list[str]):
    """Text that is written as a multi-line string."""


def _ground(ground: Ground) -> tuple[dict[str, Any], dict[str, _Lines]]:
    """The top-level keys, and the grids that letters cannot say."""
    keys: dict[str, Any] = {"origin": ground.origin if any(ground.origin) else None}
    grid_bytes = {"costs": ground.costs, "heights": ground.heights, "water": ground.water}
    rows = grids.to_letters(ground.grid(), grids.TERRAIN_LETTERS)
    if rows is None:
        grid_bytes = {"cells": ground.cells, **grid_bytes}
    if rows is None or set(ground.cells) == {grids.GROUND}:
        keys["size"] = ground.width, ground.height
    else:
        keys["terrain"] = _Lines(rows)
    return keys, {key: _Lines(grids.pack(data)) for key, data in grid_bytes.items() if data}


def _kinds(kinds: Kinds) -> Iterator[str]:
    """Changes to the bundled table where they can say it, and otherwise the whole table."""
    bundled = bundled_kinds()
    changes = {name: _changes(bundled.get(name), kind) for name, kind in kinds.items()}
    unsets = any(None in keys.values() for keys in changes.values())
    if unsets or list(kinds)[: len(bundled)] != list(bundled):
        yield _table("[kinds]", {"replace": True})
        changes = {name: _changes(None, kind) for name, kind in kinds.items()}
    yield from (_table(f"[kinds.{name}]", keys) for name, keys in changes.items() if keys)


def _changes(before: Kind | None, kind: Kind) -> dict[str, Any]:
    if before is None:
        return dict(msgspec.to_builtins(kind))
    keys = msgspec.structs.asdict(kind)
    changes = {key: value for key, value in keys.items() if value != getattr(before, key)}
    if changes.get("resource"):  # or it would be gathered as the bundled kind is
        changes["gather"] = "tree" if kind.is_tree else "mine"
    return changes


def _entities(entities: tuple[Placement, ...]) -> Iterator[str]:
    """Each table's comment gives its ids, since orders name entities by them."""
    number = 1
    for _, alike in groupby(entities, lambda each: msgspec.structs.replace(each, at=(0, 0))):
        run = list(alike)
        if len(run) >= RUN_MIN:
            keys = msgspec.to_builtins(run[0]) | {"at": [each.at for each in run]}
            keys["at"] = keys.pop("at")
            yield _table(f"[[entity]]  # {number} to {number + len(run) - 1}", keys)
        else:
            for own_number, each in enumerate(run, number):
                yield _table(f"[[entity]]  # {own_number}", msgspec.to_builtins(each))
        number += len(run)


def _table(header: str, keys: Mapping[str, Any]) -> str:
    return f"{header}\n{_keys(keys)}"


def _keys(keys: Mapping[str, Any]) -> str:
    return "".join(_assignment(key, value) for key, value in keys.items() if value is not None)


def _assignment(key: str, value: Any) -> str:
    if isinstance(value, _Lines):
        return "\n".join([f'{key} = """', *value, '"""\n'])
    line = f"{key} = {_value(value)}"
    if not isinstance(value, list | tuple) or len(line) <= LINE_MAX:
        return f"{line}\n"
    lines: list[str] = []
    for item in value:
        word = f" {_value(item)},"
        if not lines or isinstance(item, str) or len(lines[-1] + word) > LINE_MAX:
            lines.append("   ")
        lines[-1] += word
    return "\n".join([f"{key} = [", *lines, "]\n"])


def _key(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else _value(name)


def _value(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    if value is None or isinstance(value, dict):  # TOML has no null, which a `meta` may hold
        pairs = (f"{_key(key)} = {_value(each)}" for key, each in (value or {}).items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    # TOML spells strings, integers and booleans as JSON does, but for one control character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
