"""`wayfield serve`."""

import asyncio
import ctypes
import gc
import logging
import os
import platform
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from wayfield.cli.network import Password, on_stop_signal, server_tls, setting
from wayfield.cli.output import script_left_out

if TYPE_CHECKING:
    from wayfield_server.server import Extension, Server
    from wayfield_server.settings import Settings

_PORT, _HTTP_PORT = 7777, 7778
_PORTS = {"min": 0, "max": 65535}


def serve(
    map: Annotated[
        str, setting("map", "The open match's: a file or a bundled name. Unset: two-fords.")
    ] = "",
    script: Annotated[
        str | None, setting("script", "The Python file of a game's own rules.", metavar="FILE")
    ] = None,
    script_seconds: Annotated[
        float, setting("script-seconds", "How long a script may run between two ticks.", min=0.1)
    ] = 60,
    players: Annotated[int | None, setting("players", "Seats in the open match.", min=1)] = None,
    step: Annotated[bool, setting("step", "Run the open match in step mode.")] = False,
    observers: Annotated[
        bool, setting("observers", "Let anyone see all of the open match.")
    ] = False,
    lockstep: Annotated[
        bool, setting("lockstep", "Let its players simulate it, and so know everything.")
    ] = False,
    assignments: Annotated[
        list[str] | None,
        setting("set", "Change a rule. Repeat it for more.", metavar="NAME=VALUE"),
    ] = None,
    host: Annotated[str, setting("host", "The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, setting("port", "0 picks a free one.", **_PORTS)] = _PORT,
    http_port: Annotated[
        int | None,
        setting(
            "http-port",
            "For the viewer and metrics. Unset: 7778, or one derived from --port.",
            **_PORTS,
        ),
    ] = None,
    replays: Annotated[
        Path | None,
        setting("replays", "Their folder. Unset: wayfield/replays in your data folder."),
    ] = None,
    record_track: Annotated[
        Literal["on", "off"], setting("record-track", "Off gives lean replays.")
    ] = "on",
    maps: Annotated[Path | None, setting("maps", "A folder of maps for clients to choose.")] = None,
    share_replays: Annotated[
        Literal["on", "off"] | None,
        setting("share-replays", "Let players open a finished match. Unset: on loopback only."),
    ] = None,
    password: Password = "",
    admin_token: Annotated[str, setting("admin-token", "Controls every match.")] = "",
    allow_origin: Annotated[
        list[str] | None, setting("allow-origin", "Another site whose pages may connect.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, setting("allow-host", "A DNS name by which browsers open this server.")
    ] = None,
    allow_create: Annotated[
        Literal["on", "off"], setting("allow-create", "Off keeps `create` for the admin token.")
    ] = "on",
    tls_cert: Annotated[Path | None, setting("tls-cert", "A PEM chain, for both ports.")] = None,
    tls_key: Annotated[Path | None, setting("tls-key", "Its key, if kept apart.")] = None,
    max_connections: Annotated[int, setting("max-connections", "Open at once.", min=1)] = 512,
    max_matches: Annotated[int, setting("max-matches", "At once, lobbies included.", min=1)] = 200,
    max_connections_per_address: Annotated[
        int | None,
        setting(
            "max-connections-per-address", "0 lifts it. Unset: 64, but not on loopback.", min=0
        ),
    ] = None,
    max_matches_per_address: Annotated[
        int | None,
        setting("max-matches-per-address", "0 lifts it. Unset: 32, but not on loopback.", min=0),
    ] = None,
    max_ticks: Annotated[int, setting("max-ticks", "In one match.", min=1, max=10**9)] = 864_000,
    orders_per_second: Annotated[int, setting("orders-per-second", "For a seat.", min=1)] = 500,
    timeout_seconds: Annotated[
        float, setting("timeout-seconds", "Of silence, before a drop.", min=0.1, max=3600)
    ] = 10,
    rejoin_seconds: Annotated[
        float, setting("rejoin-seconds", "How long a seat is waited for.", min=0, max=86_400)
    ] = 60,
    log_level: Annotated[
        Literal["info", "warning", "error"], setting("log-level", "For the JSON on stderr.")
    ] = "info",
    log_route_waits: Annotated[bool, setting("log-route-waits", "Log each route wait.")] = False,
    log_harvest: Annotated[
        int, setting("log-harvest", "1 transitions, 2 approaches, 3 footprints.", min=0, max=3)
    ] = 0,
) -> None:
    """Host matches until stopped, and resume any that an earlier server left unfinished."""
    from platformdirs import user_data_path

    from wayfield_maps.loading import DEFAULT_MAP
    from wayfield_protocol.rule_changes import parse_assignments
    from wayfield_server.logs import log, log_to_stderr
    from wayfield_server.settings import Settings

    settings = Settings(
        map=map or DEFAULT_MAP,
        script=script,
        script_seconds=script_seconds,
        players=players,
        mode="step" if step else "realtime",
        observers=observers,
        lockstep=lockstep,
        rules=parse_assignments(assignments or ()),
        host=host,
        port=port,
        http_port=(_HTTP_PORT if port == _PORT else 0) if http_port is None else http_port,
        replays=replays or user_data_path("wayfield") / "replays",
        record_track=record_track == "on",
        share_replays=None if share_replays is None else share_replays == "on",
        maps=maps,
        password=password,
        admin_token=admin_token,
        origins=tuple(allow_origin or ()),
        host_names=tuple(allow_host or ()),
        anyone_creates=allow_create == "on",
        tls=server_tls(tls_cert, tls_key),
        max_connections=max_connections,
        max_matches=max_matches,
        max_connections_per_address=max_connections_per_address,
        max_matches_per_address=max_matches_per_address,
        max_ticks=max_ticks,
        orders_per_second=orders_per_second,
        heartbeat_seconds=timeout_seconds / 5,
        timeout_seconds=timeout_seconds,
        rejoin_seconds=rejoin_seconds,
        log_route_waits=log_route_waits,
        log_harvest=log_harvest,
    )
    log_to_stderr(log_level)
    if unused := script_left_out(map, script):
        log("script_not_given", level=logging.WARNING, advice=unused)
    _raise_file_limit()
    services = asyncio.run(_serve(settings)).registry.services
    if services.compiling or (services.scripts and services.scripts.abandoned):
        logging.shutdown()
        os._exit(0)  # everything is closed, and their threads cannot be interrupted


def _raise_file_limit() -> None:
    """Many systems start a process with fewer descriptors than a full server needs."""
    if sys.platform != "win32":
        import resource

        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def extensions() -> list["Extension"]:
    """What the command line adds to the HTTP side of `serve` and `demo`."""
    from wayfield._viewer import add_viewer

    return [add_viewer]


def _give_back_large_buffers() -> None:
    """Left alone, glibc raises these bounds as it goes, and each thread keeps what it once used."""
    trim_threshold, mmap_threshold = -1, -3  # their numbers in malloc.h
    if platform.libc_ver()[0] == "glibc":
        for setting_number in (trim_threshold, mmap_threshold):
            ctypes.CDLL(None).mallopt(setting_number, 128 * 1024)


async def _serve(settings: "Settings") -> "Server":
    from wayfield_server.logs import log
    from wayfield_server.server import serving

    stop = asyncio.Event()
    on_stop_signal(stop.set)
    # A thread that is running Python keeps the event loop waiting for this long at a time.
    sys.setswitchinterval(0.00002)
    # A full collection holds every match up for 20 ms or more, and finds little here.
    gc.set_threshold(*gc.get_threshold()[:2], 100)
    _give_back_large_buffers()
    async with serving(settings, extensions()) as server:
        print(f"listening on {server.address}\nhttp on {server.http_address}")
        print(f"viewer at {server.viewer_url}", flush=True)
        log("started", address=server.address, http=server.http_address, replays=settings.replays)
        # The compiler's objects live for good. Collecting among them would make ticks late.
        server.registry.services.warm(server.registry.open_scenario).add_done_callback(
            lambda _: gc.freeze()
        )
        await stop.wait()
    log("stopped")
    return server
