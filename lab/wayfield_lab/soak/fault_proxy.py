"""A TCP proxy on loopback that misbehaves on request: delays, fragments, stalls and cuts."""

import asyncio
import random
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from wayfield_client.channel import Endpoint

_READ_BYTES = 16 * 1024
_READS_IN_FLIGHT = 64


class Direction:
    """The faults in one direction of every connection. Change them at any time."""

    def __init__(self) -> None:
        self.delay_seconds = 0.0
        self.fragment_bytes: int | None = None  # pieces are then 1 to this many bytes long
        self.forwarded_bytes = 0
        self.flowing = asyncio.Event()
        self.flowing.set()

    def stall(self) -> None:
        """Pass nothing on, not even a close. The sender's buffers fill as with a dead link."""
        self.flowing.clear()

    def resume(self) -> None:
        self.flowing.set()


class FaultProxy:
    """Clients connect to `address`. `up` runs to the server, and `down` from it."""

    address: str

    def __init__(self, target: str, seed: int) -> None:
        self.up = Direction()
        self.down = Direction()
        self.connections = 0  # accepted so far
        self._target = Endpoint(target).host_and_port()
        self._random = random.Random(seed)
        self._relays: set[asyncio.Task[None]] = set()

    def stall(self) -> None:
        self.up.stall()
        self.down.stall()

    def resume(self) -> None:
        self.up.resume()
        self.down.resume()

    def cut(self) -> None:
        """Break every connection, losing whatever is on its way. New ones are still accepted."""
        for relay in self._relays:
            relay.cancel()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.connections += 1
        relay = asyncio.create_task(self._relay(reader, writer))
        self._relays.add(relay)
        relay.add_done_callback(self._relays.discard)
        relay.add_done_callback(lambda _: writer.transport.abort())

    async def _relay(
        self, from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter
    ) -> None:
        with suppress(OSError):
            from_server, to_server = await asyncio.open_connection(*self._target, limit=_READ_BYTES)
            own = to_server.get_extra_info("socket")
            own.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 * _READ_BYTES)
            try:
                await asyncio.gather(
                    self._pump(from_client, to_server, self.up),
                    self._pump(from_server, to_client, self.down),
                )
            finally:
                to_server.transport.abort()

    async def _pump(
        self, source: asyncio.StreamReader, sink: asyncio.StreamWriter, faults: Direction
    ) -> None:
        """Reading runs ahead of writing, so a delay adds latency without limiting throughput."""
        loop = asyncio.get_running_loop()
        line: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue(_READS_IN_FLIGHT)

        async def read() -> None:
            with suppress(OSError):
                while await faults.flowing.wait() and (data := await source.read(_READ_BYTES)):
                    await line.put((loop.time() + faults.delay_seconds, data))
            await line.put((loop.time() + faults.delay_seconds, b""))

        reading = asyncio.create_task(read())
        try:
            with suppress(OSError):
                while True:
                    due, data = await line.get()
                    await asyncio.sleep(due - loop.time())
                    await faults.flowing.wait()
                    if not data:
                        break
                    await self._write(sink, data, faults)
        finally:
            reading.cancel()
        sink.close()
        with suppress(OSError):
            await sink.wait_closed()

    async def _write(self, sink: asyncio.StreamWriter, data: bytes, faults: Direction) -> None:
        while data:
            most = faults.fragment_bytes
            size = self._random.randint(1, most) if most else len(data)
            piece, data = data[:size], data[size:]
            sink.write(piece)
            faults.forwarded_bytes += len(piece)
            await sink.drain()
            await asyncio.sleep(0)  # lets a receiver on this loop read the piece by itself


@asynccontextmanager
async def fault_proxy(target: str, seed: int = 0) -> AsyncIterator[FaultProxy]:
    """A proxy for the server at HOST:PORT, faultless until told otherwise."""
    proxy = FaultProxy(target, seed)
    listener = await asyncio.start_server(proxy._accept, "127.0.0.1", 0)
    proxy.address = "{}:{}".format(*listener.sockets[0].getsockname())
    try:
        yield proxy
    finally:
        listener.close()
        proxy.cut()
        await asyncio.gather(*proxy._relays, return_exceptions=True)
