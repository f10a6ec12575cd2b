import asyncio
import threading
from contextlib import AsyncExitStack

import pytest

import wayfield
from tests.server.helpers import DUEL, Raw, field, saved
from tests.server.simulated_clock import SimulatedClock
from wayfield._viewer import add_viewer
from wayfield_server.recorded_game import warm_up
from wayfield_server.server import serving
from wayfield_server.settings import Settings

SECONDS_MAX = 90


@pytest.fixture(scope="session")
def compiled():
    for scenario in (DUEL, field()):
        warm_up(wayfield.load_scenario(scenario))


@pytest.fixture
async def bounded(compiled, request):
    """Fails a test that hangs. Other tasks are left alone, so that fixtures can still tidy up."""

    def cancel_the_test():
        for task in asyncio.all_tasks():
            if task.get_coro().__qualname__ == request.function.__qualname__:
                task.cancel()

    loop = asyncio.get_running_loop()
    timer = threading.Timer(SECONDS_MAX, loop.call_soon_threadsafe, [cancel_the_test])
    timer.start()
    yield
    timer.cancel()


@pytest.fixture
async def clock():
    """Puts the event loop on simulated time, which suits only tests with no other process."""
    with pytest.MonkeyPatch.context() as patch:
        yield (clock := SimulatedClock(asyncio.get_running_loop(), patch))
        clock.stop_spending()


@pytest.fixture
async def host(bounded, clock, tmp_path, caplog):
    """Starts servers on loopback, and fails the test if asyncio had to report an exception."""
    async with AsyncExitStack() as stack:

        async def start(scenario=DUEL, extensions=False, **settings):
            defaults = {"replays": tmp_path / "replays", "map": saved(tmp_path, "arena", scenario)}
            starting = serving(Settings(**defaults | settings), [add_viewer] * extensions)
            server = await stack.enter_async_context(starting)
            server.registry.services.scheduler.meter = clock.meter
            return server

        yield start
        clock.stop_spending()
    assert [each for each in caplog.get_records("call") if each.name == "asyncio"] == []


@pytest.fixture
async def raw():
    clients = []

    async def open_client(address, hello=True, **fields):
        clients.append(client := Raw())
        await client.connect(address)
        if hello:
            await client.ask("hello", "welcome", protocol=1, **fields)
        return client

    yield open_client
    for client in clients:
        client.socket.close()
