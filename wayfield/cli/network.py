"""Options and helpers that the commands which use the network share."""

import asyncio
import signal
import ssl
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from wayfield_protocol.errors import InputError


def setting(name: str, help: str, **details: Any) -> Any:
    """The flag `--name`, which the variable `WAYFIELD_NAME` can also give."""
    variable = "WAYFIELD_" + name.upper().replace("-", "_")
    return typer.Option(f"--{name}", envvar=variable, help=help, **details)


Address = Annotated[str, typer.Argument(metavar="HOST:PORT", show_default=False)]
Password = Annotated[str, setting("password", "The server's password.", show_default=False)]
Tls = Annotated[bool, setting("tls", "Connect with TLS.")]
TlsCa = Annotated[Path | None, setting("tls-ca", "Connect with TLS, trusting this certificate.")]


def client_tls(tls: bool, authority: Path | None) -> ssl.SSLContext | bool:
    try:
        return ssl.create_default_context(cafile=authority) if authority else tls
    except OSError as error:
        raise InputError(f"{authority}: not a usable certificate: {error.strerror}") from None


def server_tls(certificate: Path | None, key: Path | None) -> ssl.SSLContext | None:
    if certificate is None:
        if key:
            raise InputError("--tls-key needs --tls-cert")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key)
    except OSError as error:
        raise InputError(f"{certificate}: not a usable certificate and key: {error}") from None
    return context


def on_stop_signal(stop: Callable[[], object]) -> None:
    """Call `stop` on the running loop at Ctrl-C or SIGTERM."""
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # Windows
            asyncio.get_running_loop().add_signal_handler(number, stop)
