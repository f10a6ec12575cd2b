"""What a map's JASS or Lua places, found by matching its text. Nothing is run or evaluated.

Only calls whose arguments are written out are seen, as the World Editor and optimisers write them.
"""

import re
from dataclasses import dataclass, field

from wayfield_maps.warcraft.members import MapObject
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import Point
from wayfield_protocol.limits import ENTITIES_MAX

_STRING = r'"(?:[^"\\\r\n]|\\.)*+"?'
_JASS_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*+")
_LUA_COMMENT = re.compile(
    rf"({_STRING}|'[^'\r\n]*+'?)|--\[(=*+)\[(?s:.*?)(?:\]\2\]|\Z)|--[^\r\n]*+"
)

_TERM = r"(?:[^(),]|\([^()]{0,64}+\)){1,128}+"  # an argument, with one level of brackets
_CALL = re.compile(
    r"\b(?:(?P<variable>\w{1,64}+(?:\[\w{1,64}+\])?)\s*+=\s*+)?"
    r"(?P<function>CreateUnit|BlzCreateUnitWithSkin|SetResourceAmount|DefineStartLocation|Rect"
    r"|WaygateSetDestination|CreateDestructableZ?|BlzCreateDestructableZ?WithSkin)"
    rf"\s*+\((?P<arguments>{_TERM}(?:,{_TERM}){{1,8}}+)\)"
)
_ID = re.compile(r"""(?:FourCC\()?\(?["'](.{4})["']\)?""")
_NUMBER = re.compile(r"\(?(-?)(?:(?:\$|0[xX])([0-9a-fA-F]{1,8})|(\d{1,10}\.?\d*|\.\d+))\)?")
_CENTRE = re.compile(r"GetRectCenter([XY])\((.+)\)")
_AXES = "XY"


@dataclass
class Script:
    units: list[MapObject] = field(default_factory=list)
    destructables: list[MapObject] = field(default_factory=list)
    starts: dict[int, Point] = field(default_factory=dict)
    # The ids of those whose positions the script works out as it runs.
    computed_units: list[str] = field(default_factory=list)
    computed_destructables: list[str] = field(default_factory=list)


def parse_script(data: bytes, is_lua: bool) -> Script:
    comment = _LUA_COMMENT if is_lua else _JASS_COMMENT
    text = comment.sub(lambda found: _without_calls(found[1] or ""), data.decode("latin-1"))
    reader = _Reader()
    for number, call in enumerate(_CALL.finditer(text)):
        if number == ENTITIES_MAX:
            raise InputError(f"more than the limit of {ENTITIES_MAX:,} objects")
        arguments = re.findall(_TERM, "".join(call["arguments"].split()))
        reader.take(call["variable"] or "", call["function"], arguments)
    return reader.script


def _without_calls(string: str) -> str:
    """A string stays only if it may be an id."""
    return string if len(string) <= len('"ngol"') else '""'


class _Reader:
    """Follows the editor's habit of setting a variable and then using it."""

    def __init__(self) -> None:
        self.script = Script()
        self._units: dict[str, int] = {}  # each variable's place in `script.units`
        self._centres: dict[str, Point] = {}

    def take(self, variable: str, function: str, arguments: list[str]) -> None:
        match function, arguments:
            case "CreateUnit" | "BlzCreateUnitWithSkin", [_, name, x, y, *_]:
                self._units.pop(variable, None)
                if self._place(self.script.units, self.script.computed_units, name, (x, y)):
                    self._units[variable] = len(self.script.units) - 1
            case "SetResourceAmount", [unit, text] if (gold := _number(text)) is not None:
                self._change(unit, gold=int(gold))
            case "WaygateSetDestination", [unit, x, y]:
                self._change(unit, exit=self._point(x, y))
            case "DefineStartLocation", [text, x, y]:
                if (number := _number(text)) is not None and (at := self._point(x, y)):
                    self.script.starts[int(number)] = at
            case "Rect", [west, south, east, north]:
                if (low := self._point(west, south)) and (high := self._point(east, north)):
                    self._centres[variable] = (low[0] + high[0]) / 2, (low[1] + high[1]) / 2
            case _, [name, x, y, *_] if "Destructable" in function:
                script = self.script
                self._place(script.destructables, script.computed_destructables, name, (x, y))

    def _place(
        self, objects: list[MapObject], computed: list[str], name: str, place: tuple[str, str]
    ) -> bool:
        found, at = _id(name), self._point(*place)
        if found and at:
            objects.append(MapObject(found, at))
        elif found:
            computed.append(found)
        return bool(found and at)

    def _change(self, variable: str, gold: int | None = None, exit: Point | None = None) -> None:
        if (place := self._units.get(variable)) is not None:
            unit = self.script.units[place]
            gold = unit.gold if gold is None else gold
            self.script.units[place] = unit._replace(gold=gold, exit=exit or unit.exit)

    def _point(self, x: str, y: str) -> Point | None:
        east, north = self._coordinate(x), self._coordinate(y)
        return None if east is None or north is None else (east, north)

    def _coordinate(self, text: str) -> float | None:
        if (found := _CENTRE.fullmatch(text)) and found[2] in self._centres:
            return self._centres[found[2]][_AXES.index(found[1])]
        return _number(text)


def _number(text: str) -> float | None:
    if not (found := _NUMBER.fullmatch(text)):
        return None
    sign, hexadecimal, decimal = found.groups()
    value = int(hexadecimal, 16) if hexadecimal else float(decimal)
    return float(-value if sign else value)


def _id(text: str) -> str | None:
    """An id as four letters, or as the number that they make."""
    if found := _ID.fullmatch(text):
        return found[1]
    number = _number(text)
    if number is None or not 0 <= number < 1 << 32:
        return None
    return int(number).to_bytes(4, "big").decode("latin-1")
