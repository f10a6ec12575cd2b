import asyncio
from contextlib import AsyncExitStack
from functools import partial

import pytest
import pytest_asyncio

import wayfield
from benchmarks.chromium import CHROMIUM, chromium
from tests.server.helpers import DUEL, saved
from tests.viewer.helpers import CAMP, require
from wayfield._viewer import PAGES, add_viewer
from wayfield_lab.soak.fault_proxy import fault_proxy
from wayfield_lab.viewer.replay_app import showing
from wayfield_lab.viewer.replay_watch import ReplayWatch
from wayfield_server.recorded_game import warm_up
from wayfield_server.server import serving
from wayfield_server.settings import Settings

SECONDS_MAX = 150
WAIT_MS = 60_000  # a first query may have kernels to compile
# A browser logs these when a server is away, which is what some tests arrange.
UNREACHED = ("ERR_CONNECTION_", "ERR_EMPTY_RESPONSE", "WebSocket connection to")


# A module's tests share one event loop, so that they can share a browser.
in_module_loop = partial(pytest_asyncio.fixture, loop_scope="module")


@pytest.fixture(scope="session")
def compiled():
    for scenario in (CAMP, DUEL):
        warm_up(wayfield.load_scenario(scenario))


@in_module_loop
async def stack(compiled, caplog):
    """Closes what a test opened. It fails one that hangs, or that made a server log an error."""

    def cancel_everything():
        for task in asyncio.all_tasks() - shared:
            task.cancel()

    shared = asyncio.all_tasks()
    timer = asyncio.get_running_loop().call_later(SECONDS_MAX, cancel_everything)
    async with AsyncExitStack() as stack:
        yield stack
    timer.cancel()
    assert [each for each in caplog.get_records("call") if each.levelname == "ERROR"] == []


@pytest.fixture
def host(stack, tmp_path):
    def start(scenario=CAMP, **settings):
        source = scenario if isinstance(scenario, str) else saved(tmp_path, "camp", scenario)
        settings = Settings(replays=tmp_path / "replays", map=source, **settings)
        return stack.enter_async_context(serving(settings, [add_viewer]))

    return start


@pytest.fixture
def show(stack):
    return lambda path: stack.enter_async_context(showing(ReplayWatch(path), PAGES))


@pytest.fixture
def relay(stack):
    """A proxy for a server's pages, to be given faults."""
    return lambda server: stack.enter_async_context(fault_proxy(server.http_address))


@in_module_loop(scope="module")
async def browser():
    require(CHROMIUM, "chromium")
    async with chromium() as browser:
        yield browser


@in_module_loop
async def page(browser, stack):
    """A tab in a new profile. An error in any tab's console fails the test, as does a request
    for elsewhere."""
    faults = []

    def heard(line):
        if line.type == "error" and not any(each in line.text for each in UNREACHED):
            faults.append(line.text)

    async with await browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(WAIT_MS)
        context.on(
            "weberror", lambda fault: faults.append(fault.error.stack or fault.error.message)
        )
        context.on("console", heard)
        context.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
        yield await context.new_page()
    assert faults == []
