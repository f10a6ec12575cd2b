"""The object editor's changes: war3map.w3b for destructables and war3map.w3u for units."""

from typing import NamedTuple

from wayfield_maps.warcraft.cursor import Cursor
from wayfield_protocol.errors import InputError

_VERSIONS = range(1, 4)
_SETS_SINCE = 3  # from this version, an object's fields come in sets
_NUMBER_LAYOUTS = {0: "i", 1: "f", 2: "f"}  # by a field's type
_STRING_TYPE = 3
_NO_ID = "\0" * 4


class Definition(NamedTuple):
    """A custom type, or a stock one that the map changes, whose base is then its own id."""

    base: str
    fields: dict[str, float | str]

    def text(self, field: str) -> str | None:
        value = self.fields.get(field)
        return value if isinstance(value, str) else None

    def words(self, field: str) -> set[str] | None:
        """A field that holds a list."""
        text = self.text(field)
        return None if text is None else {word.strip() for word in text.split(",")}


Definitions = dict[str, Definition]


def parse_definitions(data: bytes) -> Definitions:
    cursor = Cursor(data)
    version = cursor.integer()
    if version not in _VERSIONS:
        raise InputError(f"version {version} is not supported, only 1 to 3")
    definitions = {}
    for _table in ("changed", "custom"):
        for _ in range(cursor.count()):
            base, own = cursor.id(), cursor.id()
            definitions[base if own == _NO_ID else own] = Definition(base, _fields(cursor, version))
    return definitions


def _fields(cursor: Cursor, version: int) -> dict[str, float | str]:
    fields: dict[str, float | str] = {}
    has_sets = version >= _SETS_SINCE
    for _set in range(cursor.count() if has_sets else 1):
        cursor.skip(4 if has_sets else 0)  # the set's flags
        for _ in range(cursor.count()):
            field, sort = cursor.id(), cursor.integer()
            if sort == _STRING_TYPE:
                fields[field] = cursor.string()
            elif sort in _NUMBER_LAYOUTS:
                fields[field] = cursor.read(_NUMBER_LAYOUTS[sort])[0]
            else:
                raise InputError(f"damaged near byte {cursor.place}")
            cursor.skip(4)  # the object's id again, or zero
    return fields
