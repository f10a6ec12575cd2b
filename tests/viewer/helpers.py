"""Small worlds, a WebSocket client, and a mouse that aims at world points."""

import asyncio
import json
import os

import aiohttp
import pytest

import wayfield
from tests.server.helpers import field

IN_MODULE_LOOP = pytest.mark.asyncio(loop_scope="module")
HOSTILE = '<img src=x onerror="alert(1)"><b>&amp;'
LAG_SECONDS = 0.15  # each way
INKED = """() => {
  const { surface } = viewer.screen;
  const { data } = surface.getContext("2d").getImageData(0, 0, surface.width, surface.height);
  return data.reduce((sum, byte) => (sum * 31 + byte) | 0, 0);
}"""

HALL, MINE, WORKERS, FOE, FOES_FARM = 1, 2, [3, 4, 5], 6, 7
CAMP = field(
    ("town_hall", 0, 512, 640),
    ("gold_mine", None, 1152, 640),
    *(("peasant", 0, 830, y) for y in (560, 640, 720)),
    ("peasant", 1, 4800, 640),
    ("farm", 1, 4032, 640),
    player=[{"gold": 500, "lumber": 150}, {}],
    kinds={name: {"build_ticks": 2000} for name in ("peasant", "farm")},  # longer than any test
)

# Two peasants meet in a corridor, under the policy that never gives way.
JAM = {
    "terrain": "\n".join(["#" * 20, "." * 20, "#" * 20]),
    "rules": {"crowd_policy": "direct_wait"},
    "entity": [{"kind": "peasant", "owner": 0, "at": [x, 48]} for x in (48, 592)],
    "order": [
        {"tick": 0, "player": 0, "type": "move", "units": [unit], "to": [x, 48]}
        for unit, x in ((1, 592), (2, 48))
    ],
}


def require(program, name):
    if not program:
        complain = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        complain(f"there is no {name} on PATH")


def recorded(path, scenario=JAM, ticks=250, track=True):
    sim = wayfield.Simulation(wayfield.load_scenario(scenario))
    with wayfield.record(sim, path, track=track) as game:
        game.run(ticks)
    return path


class Socket:
    """Speaks JSON over a WebSocket, and reads only when asked to."""

    @classmethod
    async def open(cls, stack, server, hello=True, **options):
        self = cls()
        http = await stack.enter_async_context(aiohttp.ClientSession())
        self.channel = await http.ws_connect(f"{server.viewer_url}ws", **options)
        if hello:
            await self.ask("hello", "welcome", protocol=1)
        return self

    async def send(self, type, **fields):
        await self.channel.send_json({"type": type, **fields})

    async def next(self, *types):
        while (message := json.loads(await self.channel.receive_str()))["type"] not in types:
            assert message["type"] not in ("error", "goodbye"), message
        return message

    async def ask(self, type, reply, **fields):
        await self.send(type, **fields)
        return await self.next(reply)

    async def sit(self):
        await self.ask("join", "joined")
        await self.send("ready")


async def opponent(stack, server, **options):
    """A player over TCP who gives no orders."""
    game = await stack.enter_async_context(wayfield.connect(server.address, **options))

    async def keep_reading():
        async for _ in game:
            pass

    stack.callback(asyncio.create_task(keep_reading()).cancel)
    return game


def add_lag(proxy):
    proxy.up.delay_seconds = proxy.down.delay_seconds = LAG_SECONDS


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def take_seat(page, url, stack, server, name="", **rival):
    await page.goto(url)
    await page.get_by_label("Your name").fill(name)
    await button(page, "Take a seat").click()
    await page.get_by_text("Waiting for players", exact=True).wait_for()
    game = await opponent(stack, server, **rival)
    await playing(page)
    return game


async def playing(page, text="Playing"):
    await state(page, text)
    await true_of(page, "viewer.world.tick > 0")


async def redrawn(page, action):
    """Do something that must change the picture."""
    before = await page.evaluate(INKED)
    await action
    await true_of(page, f"({INKED})() !== {before}")


async def on_screen(page, x, y):
    box = await page.get_by_role("img", name="The map").bounding_box()
    left, top = await page.evaluate("(point) => viewer.camera.toScreen(point)", [x, y])
    return box["x"] + left, box["y"] + top


async def click(page, x, y, button="left"):
    await page.mouse.click(*await on_screen(page, x, y), button=button)


async def drag(page, start, end):
    await page.mouse.move(*await on_screen(page, *start))
    await page.mouse.down()
    await page.mouse.move(*await on_screen(page, *end), steps=3)
    await page.mouse.up()


async def shown(page, panel, text):
    await page.get_by_role("region", name=panel).get_by_text(text).first.wait_for()


async def state(page, text):
    await page.get_by_role("status").get_by_text(text, exact=True).wait_for()


async def true_of(page, expression):
    """Playwright's own waiting needs `eval`, which the pages' security policy forbids."""
    async with asyncio.timeout(60):
        while not await page.evaluate(f"Boolean({expression})"):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
