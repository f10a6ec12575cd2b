"""Messages to bytes and back, as msgpack or as JSON. In JSON, bytes are base64 strings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, get_args

import msgpack
import msgspec

from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import converted, whole_numbers
from wayfield_protocol.forward_compat import known_part
from wayfield_protocol.limits import SELECTION_MAX
from wayfield_protocol.messages import EXACT_MAX, ClientMessage, ServerMessage
from wayfield_protocol.text import printable

_CAUSE_MAX = 200  # a cause may quote the message
# Several times what any client's message holds. They bound the time that reading one can take.
_CONTAINERS_MAX = 1024
_ITEMS_MAX = 2 * SELECTION_MAX
_TOO_MANY = f"it holds over {_ITEMS_MAX:,} values, or over {_CONTAINERS_MAX:,} arrays and maps"
_UNREADABLE = (ValueError, TypeError, RecursionError, OverflowError, msgspec.MsgspecError)


def _by_tag(union: Any) -> dict[str, Any]:
    return {each.__struct_config__.tag: each for each in get_args(union)}


_FROM_CLIENT = _by_tag(ClientMessage)
_FROM_SERVER = _by_tag(ServerMessage)


class BadMessage(InputError):
    """A payload that is no valid message, with whatever could be read of whom to answer."""

    def __init__(self, cause: object, fields: dict[str, Any] | None = None) -> None:
        text = str(cause) or "not valid msgpack"
        super().__init__("malformed message: " + printable(text[:_CAUSE_MAX]))
        fields = fields or {}
        self.ref = _number(fields.get("ref"))
        self.seq = _number(fields.get("seq")) if fields.get("type") == "order" else 0


def _number(value: object) -> int:
    number = whole_numbers(value) if isinstance(value, float) else value
    return number if type(number) is int and 0 <= number <= EXACT_MAX else 0


@dataclass(frozen=True, eq=False)
class Encoding:
    """One way to spell the messages. Reading raises only `BadMessage`."""

    encode: Callable[[ClientMessage | ServerMessage], bytes]
    _parse_client: Callable[[bytes], Any]
    _parse_server: Callable[[bytes], Any]
    _native: tuple[type, ...]

    def from_client(self, payload: bytes, more: Mapping[str, Any] | None = None) -> ClientMessage:
        """`more` has the schemas of any private types, by tag."""
        fields = _fields(self._parse_client, payload)
        schema = _FROM_CLIENT.get(fields["type"]) or (more or {}).get(fields["type"])
        if schema is None:
            raise BadMessage(f"unknown type `{fields['type']}`", fields)
        message: ClientMessage = self._convert(fields, schema)
        return message

    def from_server(self, payload: bytes) -> ServerMessage | None:
        """The message, or None for a type that a later release added. New fields are skipped."""
        fields = _fields(self._parse_server, payload)
        if fields["type"] not in _FROM_SERVER:
            return None
        schema = _FROM_SERVER[fields["type"]]
        try:
            message: ServerMessage = self._convert(fields, schema)
        except BadMessage:
            message = self._convert(known_part(fields, schema, drop_choices=True), schema)
        return message

    def _convert(self, fields: dict[str, Any], schema: Any) -> Any:
        try:
            return converted(fields, schema, self._native)
        except _UNREADABLE as error:
            raise BadMessage(error, fields) from None


def _fields(parse: Callable[[bytes], Any], payload: bytes) -> dict[str, Any]:
    try:
        fields = parse(payload)
    except _UNREADABLE as error:
        raise BadMessage(error) from None
    if not isinstance(fields, dict) or not isinstance(fields.get("type"), str):
        raise BadMessage("expected a map with a `type`")
    return fields


_skim = msgspec.msgpack.Decoder(msgspec.Raw).decode


def _refuse_extension(*_: object) -> None:
    raise ValueError("msgpack's extension types are not used")


def _client_msgpack(payload: bytes) -> Any:
    containers = items = 0

    def counted(container: Any) -> Any:
        nonlocal containers, items
        containers, items = containers + 1, items + len(container)
        if containers > _CONTAINERS_MAX or items > _ITEMS_MAX:
            raise ValueError(_TOO_MANY)
        return container

    # An array claims its room before it is read, so first see that every length is true.
    _skim(payload)
    return msgpack.unpackb(
        payload,
        list_hook=counted,
        object_hook=counted,
        ext_hook=_refuse_extension,
        max_ext_len=0,
        max_array_len=_ITEMS_MAX,
        max_map_len=_CONTAINERS_MAX,
    )


def _client_json(payload: bytes) -> Any:
    """Marks inside strings count too, but no string may be long enough for that to matter."""
    containers = payload.count(b"[") + payload.count(b"{")
    if containers > _CONTAINERS_MAX or payload.count(b",") > _ITEMS_MAX:
        raise ValueError(_TOO_MANY)
    return msgspec.json.decode(payload)


MSGPACK = Encoding(msgspec.msgpack.Encoder().encode, _client_msgpack, msgpack.unpackb, (bytes,))
JSON = Encoding(msgspec.json.Encoder().encode, _client_json, msgspec.json.decode, ())
