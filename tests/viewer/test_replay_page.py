"""A replay's page: playback, labels, the legend, and a file or a server that changes."""

import wayfield
from tests.server.helpers import DUEL, field
from tests.viewer.helpers import (
    CAMP,
    IN_MODULE_LOOP,
    JAM,
    button,
    recorded,
    shown,
    state,
    true_of,
)
from wayfield._viewer import PAGES
from wayfield_lab.viewer.replay_app import showing
from wayfield_lab.viewer.replay_watch import ReplayWatch
from wayfield_maps.picture import player_colour

pytestmark = IN_MODULE_LOOP


async def at_tick(page, tick):
    await true_of(page, f"globalThis.viewer?.world.tick === {tick}")


async def go_to(page, fields):
    await page.evaluate("(fields) => void (location.hash = fields)", fields)


async def test_playback_shows_the_recorded_table_however_it_gets_there(page, show, tmp_path):
    harvest = {"tick": 0, "player": 0, "type": "harvest", "units": [3, 4, 5], "target": 2}
    spawn = {"tick": 99, "type": "spawn", "kind": "knight", "owner": 1, "at": [3000, 300]}
    orders = [harvest, spawn, {"tick": 150, "type": "remove", "target": 4}]
    path = recorded(tmp_path / "camp.wfr", CAMP | {"order": orders})
    await page.goto(await show(path) + "#tick=100&unit=nonsense")

    async def check(tick):
        await at_tick(page, tick)
        rows = wayfield.open_replay(path).seek(tick).rows
        script = "(names) => names.map((name) => viewer.world.view.rows.map((row) => row[name]))"
        names = list(rows.dtype.names)
        assert await page.evaluate(script, names) == [rows[name].tolist() for name in names]

    await check(100)
    for key, tick in ((".", 101), (",", 100), (",", 99), ("End", 250), ("Home", 0)):
        await page.keyboard.press(key)
        await check(tick)
    await page.get_by_label("Speed").select_option("16")
    await button(page, "Play").click()
    await check(250)
    await state(page, "Paused")
    await page.keyboard.press("?")
    await page.get_by_role("dialog").get_by_text("Play or pause").wait_for()


async def test_a_crowd_is_drawn_where_it_stands(page, show, tmp_path):
    crowd = [("knight", n % 2, 100 + 160 * (n // 15), 100 + 160 * (n % 15)) for n in range(300)]
    await page.goto(await show(recorded(tmp_path / "crowd.wfr", field(*crowd, size=(110, 80)), 1)))
    await state(page, "Paused")
    colours = """(points) => new Promise(requestAnimationFrame).then(() => points.map((point) => {
      const pen = viewer.screen.surface.getContext("2d");
      return [...pen.getImageData(...viewer.camera.toScreen(point), 1, 1).data];
    }))"""
    drawn = await page.evaluate(colours, [[x - 8, y] for _, _, x, y in crowd])
    assert drawn == [[*player_colour(owner), 255] for _, owner, _, _ in crowd]
    between = await page.evaluate(colours, [[x + 80, y] for _, _, x, y in crowd])
    assert between == [[0, 0, 0, 0]] * len(crowd)


async def test_back_undoes_each_jump(page, show, tmp_path):
    await page.goto(await show(recorded(tmp_path / "jam.wfr")) + "#tick=7")
    finding = page.locator(".finding").first
    await finding.click()
    tick = int((await finding.locator(".clock").inner_text()).split()[1])
    await shown(page, "Why", f"At tick {tick},")
    moment = page.locator(".history button").last
    earlier = int(await moment.inner_text())
    await moment.click()
    await at_tick(page, earlier)
    for before in (tick, 7):
        await page.go_back()
        await at_tick(page, before)
    assert await page.evaluate("viewer.selection.ids") == []


async def test_an_address_that_back_has_just_restored_is_not_written_over(page, show, tmp_path):
    await page.goto(await show(recorded(tmp_path / "jam.wfr")) + "#tick=7")
    await at_tick(page, 7)
    await page.evaluate("history.replaceState(null, '', '#tick=3')")  # its event is still to come
    await page.keyboard.press("Space")
    await true_of(page, "viewer.world.tick > 25")
    assert await page.evaluate("location.hash") == "#tick=3"
    await page.evaluate("dispatchEvent(new Event('hashchange'))")
    await at_tick(page, 3)


async def test_each_overlay_has_its_own_mark_and_says_when_it_is_empty(page, show, tmp_path):
    await page.goto(await show(recorded(tmp_path / "camp.wfr", CAMP, 1)))
    await state(page, "Paused")
    for key in "2345678":
        await page.keyboard.press(key)
    lines = page.locator(".meanings li:visible")
    await shown(page, "Legend", "No unit waits for a route.")
    marks = await lines.locator("canvas").evaluate_all("(all) => all.map((it) => it.toDataURL())")
    assert len(set(marks)) == 8
    assert (await lines.locator("em").all_inner_texts()).count("Select a unit.") == 3
    await go_to(page, "unit=6")
    for text in ("has no route", "follows no field", "No unit stands near", "No unit is held up"):
        await shown(page, "Legend", text)


async def test_a_narrow_window_folds_panels_and_cuts_none_off(page, show, tmp_path):
    await page.set_viewport_size({"width": 683, "height": 700})
    await page.goto(await show(recorded(tmp_path / "jam.wfr")))
    await page.locator(".finding").first.wait_for()

    async def fits(name):
        box = await page.get_by_role("region", name=name).bounding_box()
        return box["x"] >= 0 and box["x"] + box["width"] <= 683 and box["y"] + box["height"] <= 700

    assert await fits("Why") and await fits("Findings")
    assert await page.get_by_role("region", name="Overlays").is_hidden()
    await page.get_by_role("button", name="Details").click()
    await true_of(page, "viewer.camera.width === 683")
    await page.get_by_role("button", name="Overlays").click()
    assert await fits("Overlays")


async def test_the_page_follows_its_file_and_its_server(page, tmp_path):
    path = recorded(tmp_path / "match.wfr", JAM)
    label = page.get_by_role("note")
    async with showing(ReplayWatch(path), PAGES) as address:
        await page.goto(address + "#tick=20&unit=1")
        await page.locator(".finding").first.wait_for()

        recorded(path, CAMP | {"order": [{"tick": 30, "player": 0, "type": "resign"}]}, 40)
        await shown(page, "Findings", "The doctor found nothing wrong.")
        await shown(page, "Why", "At tick 20, town_hall 1")
        await label.get_by_text("Won by Player 1.").wait_for()

        path.write_bytes(path.read_bytes()[:-100])
        await label.get_by_text("Cut short").wait_for()
        await shown(page, "Why", "At tick 20, town_hall 1")
    await state(page, "Disconnected")
    await shown(page, "Why", "is not answering")

    async with showing(ReplayWatch(path), PAGES, int(address.split(":")[2].strip("/"))):
        await state(page, "Paused")
        await shown(page, "Why", "At tick 20, town_hall 1")


async def test_what_is_not_there_is_named(page, show, tmp_path):
    spawn = {"tick": 680, "type": "spawn", "kind": "knight", "owner": 1, "at": [3000, 300]}
    orders = [{"tick": 9, "type": "remove", "target": 4}, spawn]
    path = recorded(tmp_path / "camp.wfr", CAMP | {"order": orders}, 700)
    await page.goto(await show(path) + "#tick=650&unit=4")
    await shown(page, "Selection", "Peasant 4")
    await shown(page, "Selection", "gone since tick 10")
    await shown(page, "Why", "It was last seen at")
    await go_to(page, "tick=650&unit=8")
    await shown(page, "Selection", "appears at tick 681")
    await go_to(page, "tick=650&unit=99")
    await shown(page, "Selection", "No entity has this id")

    battle = wayfield.HexBattle(
        wayfield.load_scenario(DUEL | {"feature": [{"kind": "obstacle", "hexes": [60]}]})
    )
    with wayfield.record(battle, tmp_path / "duel.wfr") as game:
        game.run(1)
    await page.goto(await show(tmp_path / "duel.wfr") + "#unit=3")
    await shown(page, "Why", "The obstacle on hex 60 cannot be entered.")
    assert await page.locator(".facts bdi").all_inner_texts() == [
        "Neutral",
        "part of the battlefield",
    ]
    await go_to(page, "unit=99")
    await shown(page, "Why", "No stack or known feature")
