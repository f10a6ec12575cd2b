"""The JavaScript client's tables and TypeScript declarations, made from the schema."""

import json
from collections.abc import Iterator
from enum import IntEnum
from types import ModuleType
from typing import Any

from wayfield_protocol import codes, entities, game_data, hex_scenario, limits, messages, queues

Schema = dict[str, Any]

_NOTICE = "// Written by protocol/generate.py. Do not edit."
_COLUMNS = {name: entities.ROW[name].name for name in entities.ROW.names or ()}
_PLAIN_TYPES = {"integer": "number", "number": "number", "boolean": "boolean", "null": "null"}


def _integers(module: ModuleType) -> dict[str, int]:
    return {
        name: value
        for name, value in vars(module).items()
        if name.isupper() and type(value) is int and (module is limits or name not in vars(limits))
    }


def _code_names() -> dict[str, list[str | None]]:
    """For each enum, its members' names as the wire spells them, at their numbers."""
    found = {}
    for name, enum in vars(codes).items():
        if isinstance(enum, type) and issubclass(enum, IntEnum) and len(enum):
            names = {member.value: member.name.lower() for member in enum}
            found[name] = [names.get(code) for code in range(max(names) + 1)]
    return found


def _defaults(definitions: Schema) -> dict[str, Schema]:
    found = {
        name: {
            field: spec["default"]
            for field, spec in definition.get("properties", {}).items()
            if "default" in spec
        }
        for name, definition in definitions.items()
    }
    return {name: fields for name, fields in found.items() if fields}


def _constants(definitions: Schema) -> Iterator[tuple[str, str, object]]:
    flags = _integers(entities)
    text_limits = {"CHAT_MAX": game_data.CHAT_MAX, "SECRET_MAX": messages.SECRET_MAX}
    yield "PROTOCOL", "The version that `hello` gives.", messages.VERSION
    yield "FACING_STEPS", "Of the `facing` column, in a turn.", flags.pop("FACING_STEPS")
    yield "LIMITS", "World units, and the limits on input.", _integers(limits) | text_limits
    yield "LEVELS", "Of a computer player.", list(messages.LEVELS)
    yield "COLUMNS", "The entity table's columns, with their types.", _COLUMNS
    yield "EMPTY_ROW", "A row as a delta adds it.", dict.fromkeys(_COLUMNS, 0)
    yield "FLAGS", "Bits of the `flags` column.", flags
    yield "CHANNELS", "Bits of a cell of the ground.", _integers(codes)
    yield "QUEUES", "The places in the queue table.", _integers(queues)
    yield "CODES", "The name for each number in a column or an event.", _code_names()
    yield "HEX_FEATURES", "The kinds after a battle's creatures.", list(hex_scenario.FEATURE_KINDS)
    yield "DEFAULTS", "What the wire leaves out, by the schema's names.", _defaults(definitions)


def tables(definitions: Schema) -> str:
    parts = (
        f"/** {about} */\nexport const {name} = {json.dumps(value, indent=2)};"
        for name, about, value in _constants(definitions)
    )
    return "\n\n".join([_NOTICE, *parts]) + "\n"


def _type(spec: Schema) -> str:
    match spec:
        case {"$ref": target}:
            return str(target).rpartition("/")[2]
        case {"anyOf": choices}:
            return " | ".join(dict.fromkeys(map(_type, choices)))
        case {"enum": values}:
            return " | ".join(map(json.dumps, values))
        case {"prefixItems": items}:
            return f"readonly [{', '.join(map(_type, items))}]"
        case {"type": "array"}:
            return f"ReadonlyArray<{_type(spec.get('items', {}))}>"
        case {"type": "object"}:
            return f"Record<string, {_type(spec.get('additionalProperties', {}))}>"
        case {"type": "string"}:
            return "Uint8Array | string" if "contentEncoding" in spec else "string"
        case {"type": name}:
            return _PLAIN_TYPES[name]
    return "unknown"


def _declaration(name: str, definition: Schema) -> Iterator[str]:
    if summary := definition.get("description", "").partition("\n\n")[0]:
        yield f"/** {' '.join(summary.split())} */"
    if "properties" not in definition:
        yield f"export type {name} =\n  | " + _type(definition).replace(" | ", "\n  | ") + ";"
        return
    yield f"export interface {name} {{"
    for field, spec in definition["properties"].items():
        yield f"  {field}{'' if field in definition['required'] else '?'}: {_type(spec)};"
    yield "}"


def _shape(value: object) -> str:
    """The type of a constant: each key of its first level is named."""
    if isinstance(value, dict):
        return "{\n" + "".join(f"  {key}: {_loose(each)};\n" for key, each in value.items()) + "}"
    return _loose(value)


def _loose(value: object) -> str:
    types = {int: "number", str: "string", list: "ReadonlyArray<string>"}
    return types.get(type(value), "Record<string, unknown>")


def declarations(definitions: Schema) -> str:
    row = {"properties": {name: {"type": "integer"} for name in _COLUMNS}, "required": _COLUMNS}
    types = {**definitions, "Row": {"description": "A row of the entity table.", **row}}
    parts = [
        f"{_NOTICE}\n// Bytes are a Uint8Array over TCP, and base64 over a WebSocket.",
        *("\n".join(_declaration(name, definition)) for name, definition in types.items()),
        *(
            f"/** {about} */\nexport const {name}: {_shape(value)};"
            for name, about, value in _constants(definitions)
        ),
    ]
    return "\n\n".join(parts) + "\n"
