"""Small worlds, a client that speaks plain msgpack, and a server in another process."""

import asyncio
import json
import socket
import sys
from contextlib import asynccontextmanager

import msgpack

import wayfield

# A battle that never ends by itself. The lancer, id 2, acts first.
DUEL = {
    "ruleset": "hex",
    "rules": {"turn_ticks": 1_000_000, "rounds": 1_000_000},
    "stack": [
        {"kind": "imp", "owner": 0, "hex": 88, "count": 20},
        {"kind": "lancer", "owner": 1, "hex": 94, "count": 1},
    ],
}
DEFEND = {"type": "defend", "units": [2]}


def field(*entities, size=(160, 40), **more):
    """A real-time scenario from (kind, owner, x, y) tuples."""
    placed = [
        {"kind": kind, "at": [x, y]} | ({} if owner is None else {"owner": owner})
        for kind, owner, x, y in entities
    ]
    return {"size": list(size), "entity": placed, **more}


def saved(folder, name, scenario):
    path = folder / f"{name}.json"
    path.write_text(json.dumps(scenario))
    return str(path)


async def until(condition):
    while not condition():  # noqa: ASYNC110
        await asyncio.sleep(0.01)


async def view_at(game, tick):
    async for view in game:
        if view.tick >= tick:
            return view
    raise AssertionError(f"the match ended before tick {tick}")


def metric(server, name, **labels):
    server.registry.refresh_gauges()
    return server.registry.metrics.registry.get_sample_value(f"wayfield_{name}", labels) or 0


def only_match(server):
    (match,) = (each for each in server.registry.matches.values() if each.state != "lobby")
    return match


def recorded_orders(path):
    from wayfield_protocol.replay_file import ReplayFile

    return [(each.player, each.seq) for _, each in ReplayFile(path).orders()]


def verdict(path):
    from wayfield_lab.verify.hashes import verify
    from wayfield_protocol.replay_file import ReplayFile

    return verify(ReplayFile(path))


@asynccontextmanager
async def pair(address, second_address=None, **options):
    async with (
        wayfield.connect(address, name="first", **options) as first,
        wayfield.connect(second_address or address, name="second", **options) as second,
    ):
        yield first, second


class Raw:
    """Reads only when asked to, and answers no heartbeat."""

    def __init__(self):
        self.socket = socket.socket()
        self.socket.setblocking(False)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.loop = asyncio.get_running_loop()
        self.heard = []  # every payload

    async def connect(self, address):
        host, port = address.split(":")
        await self.loop.sock_connect(self.socket, (host, int(port)))

    async def write(self, data):
        await self.loop.sock_sendall(self.socket, data)

    async def send(self, type, **fields):
        payload = msgpack.packb({"type": type, **fields})
        await self.write(len(payload).to_bytes(4) + payload)

    async def read(self, count):
        data = b""
        while len(data) < count:
            piece = await self.loop.sock_recv(self.socket, count - len(data))
            if not piece:
                raise EOFError
            data += piece
        return data

    async def next(self, *types):
        """The next message of one of these types. An unexpected error or goodbye fails."""
        while True:
            self.heard.append(await self.read(int.from_bytes(await self.read(4))))
            message = msgpack.unpackb(self.heard[-1])
            if message["type"] in types:
                return message
            assert message["type"] not in ("error", "goodbye"), message

    async def ask(self, type, reply, **fields):
        await self.send(type, **fields)
        return await self.next(reply)

    async def sit(self, **fields):
        joined = await self.ask("join", "joined", **fields)
        await self.send("ready")
        return joined


async def command(*arguments, cwd=None):
    """Run `wayfield ...`, and return its status, stdout and stderr."""
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "wayfield", *map(str, arguments)),
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
        cwd=cwd,
    )
    try:
        out, err = await child.communicate()
    finally:
        if child.returncode is None:
            child.kill()
    return child.returncode, out.decode(), err.decode()
