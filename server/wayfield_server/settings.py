"""What an operator chooses. docs/server.md explains each."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from ssl import SSLContext

from wayfield_maps.loading import DEFAULT_MAP
from wayfield_protocol.messages import Mode
from wayfield_protocol.rulesets import AnyScenario

_LOOPBACK = ("127.0.0.1", "::1", "localhost")


@dataclass(frozen=True, kw_only=True)
class Settings:
    replays: Path
    host: str = "127.0.0.1"
    port: int = 0
    http_port: int = 0
    tls: SSLContext | None = None
    password: str = field(default="", repr=False)
    admin_token: str = field(default="", repr=False)
    origins: tuple[str, ...] = ()  # of other sites' pages that may open a WebSocket
    host_names: tuple[str, ...] = ()  # DNS names by which browsers reach it
    anyone_creates: bool = True  # or only the bearer of `admin_token`
    maps: Path | None = None
    rules: Mapping[str, object] = field(default_factory=dict)  # for all maps of `map`'s ruleset
    script: object = None  # a game's: a path, `UserCode`, or an object with hooks
    script_seconds: float = 60  # between two ticks, before its match is failed
    record_track: bool = True
    share_replays: bool | None = None  # with those who were in a match; None: on loopback only
    compile_play_only: bool = False  # a first route query or resume then stops to compile

    # The open match.
    map: str = DEFAULT_MAP
    scenario: AnyScenario | None = None  # in place of the file that `map` names
    players: int | None = None
    mode: Mode = "realtime"
    observers: bool = False
    lockstep: bool = False  # its players may ask for that
    ready_seconds: float = 10  # how long it waits for `ready` once it is full

    max_connections: int = 512
    max_matches: int = 200
    max_matches_each: int = 8  # unfinished matches that one connection has created
    # 0 is no limit. None is the default in `allowances`, from which loopback is exempt.
    max_connections_per_address: int | None = None
    max_matches_per_address: int | None = None
    max_ticks: int = 864_000
    orders_per_second: int = 500  # of match time, so step mode may run at any pace
    requests_per_second: int = 200
    bytes_per_second: int = 1024 * 1024  # read from one connection
    buffer_bytes: int = 256 * 1024  # unsent to one client, before its views are skipped

    heartbeat_seconds: float = 2
    timeout_seconds: float = 10  # of silence, of not reading, or without a hello
    rejoin_seconds: float = 60

    log_route_waits: bool = False
    log_harvest: int = 0

    @property
    def shares_replays(self) -> bool:
        return self.host in _LOOPBACK if self.share_replays is None else self.share_replays
