"""A scenario file's kinds: the table that it starts from, its changes, and `extends`."""

from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import asdict

from wayfield_maps.document import FilePath, TomlTable, beside, footprint_reader
from wayfield_maps.files import naming, read_document
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import KindName, Schema, checked
from wayfield_protocol.kinds import Kind, Kinds, bundled_kinds
from wayfield_protocol.limits import KINDS_MAX
from wayfield_protocol.mistakes import check_acyclic, check_known, likely_fix
from wayfield_protocol.resources import RELEASED


class _KindSource(Schema, frozen=True):
    file: FilePath | None = None
    replace: bool = False


class _Extends(Schema, frozen=True):
    extends: KindName


class _KindTable(Kind, frozen=True):
    """Every key that a file may give."""

    extends: KindName | None = None


class _Change(NamedTuple):
    """One `[kinds.NAME]` table."""

    keys: TomlTable
    file: str | None  # the file of kinds that it is in


def read_kinds(value: str | TomlTable, folder: Path, of_maps: Mapping[str, Kind]) -> Kinds:
    """The table to start from, then the file's own kinds and changes.

    A kind of `of_maps` joins the table only where the file changes it.
    """
    entries = {"file": value} if isinstance(value, str) else dict(value)
    switches = {
        key: entries.pop(key)
        for key in _KindSource.__struct_fields__
        if not isinstance(entries.get(key, {}), dict)
    }
    source: _KindSource = checked(switches, _KindSource, "kinds")
    start = {} if source.replace or source.file else bundled_kinds()
    changes: dict[str, list[_Change]] = {name: [] for name in start}
    if source.file:
        path = beside(folder, source.file)
        with naming(source.file):
            _list_changes(changes, read_document(path), path.parent, source.file)
    _list_changes(changes, entries, folder, None)
    bases = bundled_kinds() | dict(of_maps)
    for name in _bases_first(changes, bases):
        kind = start.get(name) or of_maps.get(name)
        if not kind:
            _check_new(name, changes[name][0].keys, start)
        for keys, file in changes[name]:
            with naming(file) if file else nullcontext():
                kind = _changed(bases[keys["extends"]] if "extends" in keys else kind, keys, name)
        if kind:
            bases[name] = kind
    return {name: bases[name] for name in changes}


def _list_changes(
    changes: dict[str, list[_Change]], entries: TomlTable, folder: Path, file: str | None
) -> None:
    if len(changes.keys() | entries.keys()) > KINDS_MAX:
        raise InputError(f"more than the limit of {KINDS_MAX} kinds")
    footprint = footprint_reader(folder)
    for name, entry in entries.items():
        place = f"kind `{name}`"
        checked(name, KindName, f"the name of {place}")
        keys: TomlTable = checked(entry, TomlTable, place)
        if "extends" in keys:
            checked({"extends": keys["extends"]}, _Extends, place)
        with naming(place):
            check_given_once(keys, "cost")
            check_given_once(keys, "loads", "_load")
            if isinstance(keys.get("footprint"), str):
                keys["footprint"] = footprint(keys["footprint"])
        changes.setdefault(name, []).append(_Change(keys, file))


def check_given_once(keys: Mapping[str, Any], table: str, suffix: str = "") -> None:
    """Gold and lumber can be written in two ways, which must not disagree."""
    amounts = keys.get(table)
    for name in RELEASED if isinstance(amounts, dict) else ():
        if name in keys[table] and keys.get(name + suffix, keys[table][name]) != keys[table][name]:
            raise InputError(f"`{name}{suffix}` and `{table}.{name}` disagree; remove one")


def _bases_first(changes: Mapping[str, list[_Change]], stock: Mapping[str, Kind]) -> list[str]:
    """The names, each after those that it extends. Any kind of `stock` can be extended too."""
    extended = {
        name: [each.keys["extends"] for each in own if "extends" in each.keys]
        for name, own in changes.items()
    }
    try:
        for name, bases in extended.items():
            for base in bases:
                check_known(f"kinds.{name}.extends", base, [*changes, *stock], "kind")
        order = check_acyclic(extended, lambda name: f"kinds.{name}.extends")
    except ValueError as error:
        raise InputError(str(error)) from None
    return [name for name in order if name in changes]


def _check_new(name: str, keys: TomlTable, start: Kinds) -> None:
    """A few valid keys under a new name are most often meant for a kind that exists."""
    if keys.keys() <= set(Kind.__struct_fields__) - {"movement", "footprint"}:
        fix = likely_fix(name, start, "or start it from another with `extends`")
        raise InputError(f"kind `{name}`: a new kind needs `movement` or a `footprint`{fix}")


def _changed(base: Kind | None, keys: TomlTable, name: str) -> Kind:
    """Tables merge with the base's, key by key. Anything else replaces what the base has."""
    merged = asdict(base) if base else {}
    # A quarry that extends a mine is one, and berries that extend a tree are cut like one.
    if base and base.resource and keys.get("resource"):
        is_released_change = "extends" not in keys and keys["resource"] in RELEASED
        merged["gather"] = None if is_released_change else "tree" if base.is_tree else "mine"
    for key, value in keys.items():
        both_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = merged[key] | value if both_tables else value
    fields = asdict(checked(merged, _KindTable, f"kind `{name}`"))
    del fields["extends"]
    return Kind(**fields)
