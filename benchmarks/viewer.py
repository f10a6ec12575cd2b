"""The viewer's frame time with 5,000 moving units, in Chromium without a GPU."""

import asyncio
import statistics
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.async_api import Browser

import wayfield
from benchmarks.chromium import CHROMIUM, chromium
from benchmarks.report import Row, show, spread
from wayfield._viewer import PAGES
from wayfield_lab.viewer.replay_app import showing
from wayfield_lab.viewer.replay_watch import ReplayWatch

UNITS = 5000
TICKS = 100
SECONDS = 6
FRAME_MS_TARGET = 1000 / 30

# Each view's scale in pixels a world unit; 0 fits the whole map.
_VIEWS = {"all in view": 0, "zoomed in": 0.3}
_TIME_FRAMES = """async (seconds) => {
  const frame = () => new Promise(requestAnimationFrame);
  const times = [await frame()];
  while (times.at(-1) - times[0] < 1000 * seconds) times.push(await frame());
  return times.slice(1).map((time, place) => time - times[place]);
}"""


def _record(path: Path) -> None:
    places = [[200 + 72 * (n // 80), 200 + 72 * (n % 80)] for n in range(UNITS)]
    entities = [{"kind": "footman", "owner": 0, "at": at} for at in places]
    scenario = wayfield.load_scenario({"size": [256, 192], "entity": entities})
    with wayfield.record(wayfield.Simulation(scenario), path) as game:
        for unit, (x, y) in enumerate(places, 1):
            game.submit(0, {"type": "move", "units": [unit], "to": [x + 3200, y]})
        game.run(TICKS)


async def _processor_seconds(browser: Browser) -> float:
    """Of all the browser's processes together."""
    session = await browser.new_browser_cdp_session()
    processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
    return sum(each["cpuTime"] for each in processes)


async def _time(path: Path) -> list[Row]:
    rows = []
    async with showing(ReplayWatch(path), PAGES) as address, chromium() as browser:
        page = await browser.new_page(viewport={"width": 1440, "height": 900})
        await page.goto(address)
        await page.get_by_role("region", name="Findings").wait_for()
        await page.get_by_text("The doctor is reading").wait_for(state="detached", timeout=120_000)
        for name, scale in _VIEWS.items():
            await page.keyboard.press("Home")
            await page.evaluate("(scale) => viewer.camera.lookAt(3000, 3000, scale)", scale)
            await page.keyboard.press("Space")
            before = await _processor_seconds(browser)
            gaps = await page.evaluate(_TIME_FRAMES, SECONDS)
            work = 1000 * (await _processor_seconds(browser) - before) / len(gaps)
            await page.keyboard.press("Space")
            slow = statistics.quantiles(gaps, n=20)[-1]
            result = f"{spread(gaps, 'ms')}; 95th percentile {slow:.0f} ms"
            measure = f"Viewer frame, {UNITS:,} moving units, {name}"
            rows.append(Row(measure, result, "30 a second", slow <= FRAME_MS_TARGET + 0.5))
            rows.append(Row(f"{measure}: processor time", f"{work:.1f} ms"))
    return rows


def measure() -> list[Row]:
    if not CHROMIUM:
        return [Row("Viewer frame", "not measured: there is no chromium on PATH")]
    with TemporaryDirectory() as folder:
        _record(path := Path(folder) / "march.wfr")
        return asyncio.run(_time(path))


if __name__ == "__main__":
    show(measure())
