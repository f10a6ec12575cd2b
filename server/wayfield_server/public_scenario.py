"""The scenario as `joined` carries it, encoded once, so that a join costs the same on any map."""

from typing import Any

import msgspec

from wayfield_protocol.encodings import JSON, MSGPACK, Encoding
from wayfield_protocol.messages import Joined, MatchInfo
from wayfield_protocol.rulesets import AnyScenario

_PLACE = b"<the scenario>"


class PublicScenario:
    """A large map takes a while to encode, so make this off the event loop."""

    def __init__(self, scenario: AnyScenario) -> None:
        self.scenario = scenario
        public: Any = scenario.public()
        self._encoded = {encoding: encoding.encode(public) for encoding in (MSGPACK, JSON)}

    def size(self, encoding: Encoding) -> int:
        return len(self._encoded[encoding])

    def joined(
        self,
        encoding: Encoding,
        ref: int,
        match: MatchInfo,
        player: int | None,
        token: str,
        last_seq: int,
    ) -> tuple[bytes, ...]:
        """The parts of a `joined` message."""
        place: Any = msgspec.Raw(_PLACE)
        message = encoding.encode(Joined(ref, match, place, player, token, last_seq))
        before, _, after = message.rpartition(_PLACE)  # only what comes before holds users' text
        return before, self._encoded[encoding], after
