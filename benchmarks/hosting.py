"""`wayfield serve` in a process of its own, for benchmarks and tests."""

import asyncio
import sys
from pathlib import Path
from typing import Self

import aiohttp


class ServerProcess:
    """It keeps its port when it is started again. Its log goes beside its replays folder."""

    def __init__(self, replays: Path, *flags: str) -> None:
        self.replays = replays
        self.log = replays.with_suffix(".log")
        self.program: tuple[str, ...] = sys.executable, "-m", "wayfield"
        self._flags = flags
        self._port = "0"

    async def start(self) -> None:
        with self.log.open("ab") as log:
            self._child = await asyncio.create_subprocess_exec(
                *(*self.program, "serve", "--port", self._port),
                *("--replays", str(self.replays), *self._flags),
                stdout=asyncio.subprocess.PIPE,
                stderr=log,
            )
        assert self._child.stdout is not None
        first, second = [(await self._child.stdout.readline()).decode() for _ in range(2)]
        if not (first.startswith("listening on ") and second.startswith("http on ")):
            await self.kill()
            raise RuntimeError(f"the server did not start: {first}{self.log.read_text()}")
        self.address, self.http_address = first.split()[-1], second.split()[-1]
        self._port = self.address.split(":")[1]

    async def metrics(self) -> dict[str, float]:
        """Each sample of `/metrics`, by its name and labels."""
        async with aiohttp.request("GET", f"http://{self.http_address}/metrics") as reply:
            lines = (await reply.text()).splitlines()
        samples = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
        return {name: float(value) for name, value in samples}

    async def exited(self) -> int:
        return await self._child.wait()

    async def kill(self) -> None:
        if self._child.returncode is None:
            self._child.kill()
        await self._child.wait()

    async def terminate(self) -> int:
        self._child.terminate()
        return await self._child.wait()

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.kill()
