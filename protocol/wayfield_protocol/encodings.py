"""Messages to bytes and back, as msgpack or as JSON. In JSON, bytes are base64 strings."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, get_args

import msgpack
import msgspec

from wayfield_protocol.errors import InputError
from wayfield_protocol.forward_compat import known_part
from wayfield_protocol.limits import KINDS_MAX, SELECTION_MAX
from wayfield_protocol.messages import EXACT_MAX, ClientMessage, ServerMessage
from wayfield_protocol.text import printable

_CAUSE_MAX = 200  # a cause may quote the message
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
    return value if type(value) is int and 0 <= value <= EXACT_MAX else 0


@dataclass(frozen=True)
class Encoding:
    """One way to spell the messages. Reading raises only `BadMessage`."""

    encode: Callable[[ClientMessage | ServerMessage], bytes]
    _parse_client: Callable[[bytes], Any]
    _parse_server: Callable[[bytes], Any]
    _native: tuple[type, ...]

    def from_client(self, payload: bytes) -> ClientMessage:
        fields = _fields(self._parse_client, payload)
        if fields["type"] not in _FROM_CLIENT:
            raise BadMessage(f"unknown type `{fields['type']}`", fields)
        message: ClientMessage = self._convert(fields, _FROM_CLIENT[fields["type"]])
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
            return msgspec.convert(fields, schema, builtin_types=self._native)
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


# msgpack holds every length to the payload's own. A client's are tighter still, because nested
# arrays each claim their room before they are read.
MSGPACK = Encoding(
    msgspec.msgpack.Encoder().encode,
    partial(msgpack.unpackb, max_array_len=2 * SELECTION_MAX, max_map_len=KINDS_MAX),
    msgpack.unpackb,
    (bytes,),
)
JSON = Encoding(msgspec.json.Encoder().encode, msgspec.json.decode, msgspec.json.decode, ())
