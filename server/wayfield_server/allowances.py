"""How much one connection, and one address, may ask of the server.

A request past the allowance is refused. Bytes past it are only read later, so none is lost.
"""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from wayfield_server.access import Denied, TokenBucket
from wayfield_server.settings import Settings

MESSAGE_BYTES_MIN = 256  # what the smallest counts as
CONNECTIONS_PER_ADDRESS = 64
MATCHES_PER_ADDRESS = 32

_CONNECTIONS_WORTH = 4  # of bytes, that all of an address's connections share
_CONNECTING_BYTES = 16 * 1024  # what a new connection or an HTTP request counts as
_FAULT_BYTES_PER_REQUEST = 1024
_REPLY_BYTES_PER_REQUEST = 32 * 1024
_REPLY_BYTES_PER_BYTE = 8  # sending is that much cheaper than reading
_IPV6_PREFIX = 64  # one subscriber has at least this network


class MatchQuota:
    """Unfinished matches that are held against someone. A limit of 0 is none."""

    def __init__(self, limit: int, what: str, living: Container[str]) -> None:
        self._limit = limit
        self._what = what
        self._living = living
        self._ids: set[str] = set()
        self._promised = 0

    def __len__(self) -> int:
        self._ids = {each for each in self._ids if each in self._living}
        return len(self._ids) + self._promised

    def require_room(self, match_id: str = "") -> None:
        """One that is counted already needs none."""
        if 0 < self._limit <= len(self) and match_id not in self._ids:
            raise Denied("too_many_matches", f"the limit is {self._limit} {self._what}")

    def add(self, match_id: str) -> None:
        if self._limit:
            self._ids.add(match_id)

    @contextmanager
    def promising(self) -> Iterator[None]:
        """Hold a place while a match is being made."""
        self.require_room()
        self._promised += 1
        try:
            yield
        finally:
            self._promised -= 1


class Address:
    """What one address's connections share. It outlasts them, so reconnecting gains nothing."""

    def __init__(self, settings: Settings, local: bool, living: Container[str]) -> None:
        def limit(chosen: int | None, default: int) -> int:
            return (0 if local else default) if chosen is None else chosen

        self.connections = 0
        self.connections_max = limit(settings.max_connections_per_address, CONNECTIONS_PER_ADDRESS)
        matches_max = limit(settings.max_matches_per_address, MATCHES_PER_ADDRESS)
        self.created = MatchQuota(matches_max, "matches for each address", living)
        # Another open match is made whenever one fills, and it outlives its players for a while.
        what = "open matches for each address, one for each connection that it may have"
        self.entered = MatchQuota(self.connections_max, what, living)
        self._bytes = TokenBucket(_CONNECTIONS_WORTH * settings.bytes_per_second)

    def charge(self, size: float, now: float) -> None:
        if self.connections_max:
            self._bytes.charge(size, now)

    def rest_seconds(self, now: float) -> float:
        return self._bytes.debt_seconds(now)

    def admits_http(self, now: float) -> bool:
        return not self.connections_max or self._bytes.spend(_CONNECTING_BYTES, now)

    def forgettable(self, now: float) -> bool:
        return not (self.connections or self.created or self.entered or self.rest_seconds(now))


class Addresses:
    def __init__(self, settings: Settings, living: Container[str]) -> None:
        self._settings = settings
        self._living = living
        self._known: dict[str, Address] = {}
        self._sweep_at = settings.max_connections

    def find(self, host: str, now: float) -> Address:
        parsed = _parsed(host)
        if isinstance(parsed, IPv6Address):
            key = str(ip_network((int(parsed), _IPV6_PREFIX), strict=False))
        else:
            key = str(parsed or host)
        if key not in self._known:
            if len(self._known) >= self._sweep_at:
                self._known = {k: v for k, v in self._known.items() if not v.forgettable(now)}
                self._sweep_at = 2 * len(self._known) + self._settings.max_connections
            local = parsed is None or parsed.is_loopback
            self._known[key] = Address(self._settings, local, self._living)
        return self._known[key]


def _parsed(host: str) -> IPv4Address | IPv6Address | None:
    try:
        parsed = ip_address(host)
    except ValueError:
        return None
    return getattr(parsed, "ipv4_mapped", None) or parsed


class Allowance:
    """One connection's. The caller says what time it is."""

    def __init__(self, settings: Settings, address: Address, now: float) -> None:
        self._requests = TokenBucket(settings.requests_per_second)
        self._bytes = TokenBucket(settings.bytes_per_second)
        self._address = address
        address.charge(_CONNECTING_BYTES, now)

    def take_requests(self, count: float, now: float) -> bool:
        return self._requests.spend(count, now)

    def take_fault(self, size: int, now: float) -> bool:
        """Count a malformed message of this size."""
        return self._requests.spend(1 + size / _FAULT_BYTES_PER_REQUEST, now)

    def charge_read(self, size: int, now: float) -> None:
        self._bytes.charge(size, now)
        self._address.charge(size, now)

    def charge_reply(self, size: int, now: float) -> None:
        """Count a large answer that has been given."""
        self._requests.charge(size / _REPLY_BYTES_PER_REQUEST, now)
        self._address.charge(size / _REPLY_BYTES_PER_BYTE, now)

    def rest_seconds(self, now: float) -> float:
        """How long to leave the connection unread."""
        return max(self._bytes.debt_seconds(now), self._address.rest_seconds(now))
