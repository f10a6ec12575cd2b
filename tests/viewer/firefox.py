"""A tab of the machine's own Firefox, driven through WebDriver BiDi.

Playwright needs a Firefox of its own building, so this has the few commands that the tests use.
"""

import asyncio
import itertools
import json
import shutil
from contextlib import asynccontextmanager, suppress

import aiohttp

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
LEFT, RIGHT = 0, 2
ENTER, CONTROL = "\ue007", "\ue009"

# None of the browser's own traffic.
_SWITCHED_OFF = [
    "app.normandy.enabled",
    "app.update.auto",
    "browser.newtabpage.enabled",
    "browser.region.update.enabled",
    "browser.safebrowsing.downloads.enabled",
    "browser.safebrowsing.malware.enabled",
    "browser.safebrowsing.phishing.enabled",
    "browser.search.update",
    "datareporting.healthreport.uploadEnabled",
    "datareporting.policy.dataSubmissionEnabled",
    "datareporting.usage.uploadEnabled",
    "dom.push.connection.enabled",
    "extensions.blocklist.enabled",
    "extensions.getAddons.cache.enabled",
    "extensions.systemAddon.update.enabled",
    "extensions.update.enabled",
    "media.gmp-manager.updateEnabled",
    "network.captive-portal-service.enabled",
    "network.connectivity-service.enabled",
    "network.prefetch-next",
    "toolkit.telemetry.enabled",
    "toolkit.telemetry.unified",
]
_PREFERENCES = {
    **dict.fromkeys(_SWITCHED_OFF, False),
    "app.update.disabledForTesting": True,
    "network.dns.disabled": True,  # so whatever is left has no name to call; tests use an address
    "network.trr.mode": 5,
}
_LISTENING = b"WebDriver BiDi listening on "
_MIDDLE_OF = """(name) => {
  const named = (node) =>
    (node.ariaLabel ?? node.labels?.[0]?.innerText ?? node.innerText) === name;
  const scope = document.querySelector("dialog[open]") ?? document;
  const node = [...scope.querySelectorAll("button, a, input")].find(
    (each) => named(each) && !each.disabled && each.checkVisibility());
  if (!node) return null;
  node.scrollIntoView({ block: "nearest" });
  const { x, y, width, height } = node.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}"""
_ON_SCREEN = """(point) => {
  const { x, y } = viewer.screen.surface.getBoundingClientRect();
  const [left, top] = viewer.camera.toScreen(point);
  return [x + left, y + top];
}"""


class Tab:
    def __init__(self, channel):
        self.faults = []  # the page's uncaught errors
        self._channel = channel
        self._ids = itertools.count(1)
        self._context = None

    async def _call(self, method, **params):
        await self._channel.send_json({"id": next(self._ids), "method": method, "params": params})
        while (reply := await self._channel.receive_json())["type"] == "event":
            if reply["params"]["type"] == "javascript":
                self.faults.append(reply["params"]["text"])
        if reply["type"] == "error":
            raise RuntimeError(f"{method}: {reply['message']}")
        return reply["result"]

    async def start(self):
        await self._call("session.new", capabilities={})
        await self._call("session.subscribe", events=["log.entryAdded"])
        tree = await self._call("browsingContext.getTree")
        self._context = tree["contexts"][0]["context"]
        viewport = {"width": 1280, "height": 800}
        await self._call("browsingContext.setViewport", context=self._context, viewport=viewport)

    async def goto(self, url):
        await self._call(
            "browsingContext.navigate", context=self._context, url=url, wait="complete"
        )

    async def screenshot(self):
        """A PNG, in base64."""
        return (await self._call("browsingContext.captureScreenshot", context=self._context))[
            "data"
        ]

    async def evaluate(self, expression):
        done = await self._call(
            "script.evaluate",
            expression=f"JSON.stringify(({expression}) ?? null)",
            target={"context": self._context},
            awaitPromise=False,
        )
        if done["type"] == "exception":
            raise RuntimeError(done["exceptionDetails"]["text"])
        return json.loads(done["result"]["value"])

    async def until(self, expression):
        """Its first true value. It may fail meanwhile, as one page gives way to the next."""
        async with asyncio.timeout(60):
            while True:
                with suppress(RuntimeError):
                    if value := await self.evaluate(expression):
                        return value
                await asyncio.sleep(0.1)

    async def shows(self, text):
        await self.until(f"document.body.innerText.includes({json.dumps(text)})")

    async def press(self, name):
        """Click the control with this name, once it is there."""
        await self._stroke(LEFT, await self.until(f"({_MIDDLE_OF})({json.dumps(name)})"))

    async def mouse(self, button, *points):
        """Click a world point, or drag through several."""
        await self._stroke(
            button, *[await self.evaluate(f"({_ON_SCREEN})({list(each)})") for each in points]
        )

    async def type(self, keys, holding=""):
        actions = [
            *({"type": "keyDown", "value": key} for key in holding),
            *({"type": type, "value": key} for key in keys for type in ("keyDown", "keyUp")),
            *({"type": "keyUp", "value": key} for key in holding),
        ]
        await self._perform("key", actions)

    async def _stroke(self, button, *places):
        first, *later = ({"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in places)
        down, up = ({"type": type, "button": button} for type in ("pointerDown", "pointerUp"))
        await self._perform("pointer", [first, down, *later, up])

    async def _perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        await self._call("input.performActions", context=self._context, actions=[source])


@asynccontextmanager
async def firefox(profile):
    lines = (
        f"user_pref({json.dumps(name)}, {json.dumps(value)});"
        for name, value in _PREFERENCES.items()
    )
    (profile / "user.js").write_text("\n".join(lines))
    flags = "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"
    child = await asyncio.create_subprocess_exec(
        FIREFOX,
        *flags,
        "about:blank",
        stdout=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        await child.stderr.readuntil(_LISTENING)
        address = (await child.stderr.readline()).decode().strip()
        async with (
            aiohttp.ClientSession() as http,
            http.ws_connect(f"{address}/session") as channel,
        ):
            tab = Tab(channel)
            await tab.start()
            yield tab
    finally:
        child.terminate()
        await child.communicate()
