import asyncio
import os
from contextlib import AsyncExitStack

import pytest

import wayfield
from benchmarks.chromium import CHROMIUM, chromium
from tests.server.helpers import DUEL, saved
from tests.viewer.helpers import CAMP
from wayfield._viewer import PAGES, add_viewer
from wayfield_lab.viewer.replay_app import showing
from wayfield_lab.viewer.replay_source import ReplaySource
from wayfield_protocol.replay_file import ReplayFile
from wayfield_server.recorded_game import warm_up
from wayfield_server.server import serving
from wayfield_server.settings import Settings

SECONDS_MAX = 150
WAIT_MS = 60_000  # a first query may have kernels to compile


@pytest.fixture(scope="session")
def compiled():
    for scenario in (CAMP, DUEL):
        warm_up(wayfield.load_scenario(scenario))


@pytest.fixture
async def stack(compiled, caplog):
    """Closes what a test opened. It fails one that hangs, or that made a server log an error."""

    def cancel_everything():
        for task in asyncio.all_tasks():
            task.cancel()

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
    return lambda path: stack.enter_async_context(showing(ReplaySource(ReplayFile(path)), PAGES))


@pytest.fixture
async def page(stack):
    """A browser tab. Any error in its console fails the test, as does a request for elsewhere."""
    if not CHROMIUM:
        complain = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        complain("there is no chromium on PATH")
    async with chromium() as browser:
        page = await browser.new_page(viewport={"width": 1280, "height": 800})
        page.set_default_timeout(WAIT_MS)
        faults = []
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
        yield page
        assert faults == []
