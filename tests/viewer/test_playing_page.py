"""Giving orders with the mouse and keys, and what the page shows of them."""

from tests.server.helpers import field, only_match, until
from tests.viewer.helpers import (
    HALL,
    IN_MODULE_LOOP,
    WORKERS,
    add_lag,
    button,
    click,
    drag,
    on_screen,
    opponent,
    playing,
    redrawn,
    shown,
    state,
    take_seat,
    true_of,
)
from wayfield_protocol import shapes
from wayfield_protocol.kinds import FOOTPRINT_CELLS
from wayfield_protocol.replay_file import ReplayFile
from wayfield_sim.terrain.layout import SECTOR

pytestmark = IN_MODULE_LOOP


async def slipping_click(page, x, y, pixels, **which):
    left, top = await on_screen(page, x, y)
    await page.mouse.move(left, top)
    await page.mouse.down(**which)
    await page.mouse.move(left + pixels, top, steps=2)
    await page.mouse.up(**which)


async def selection(page):
    return await page.evaluate("viewer.selection.ids")


async def test_a_right_click_means_what_each_unit_can_do(page, stack, host):
    ours = [("peasant", 0, 100, 100), ("wisp", 0, 200, 100), ("barracks", 0, 512, 512)]
    others = [("tree", None, 896, 128), ("way_gate", None, 896, 512), ("farm", 1, 192, 704)]
    scenario = field(*ours, *others)
    scenario["entity"][2]["hp"] = 10
    server = await host(scenario)
    await take_seat(page, server.viewer_url, stack, server)
    meanings = """(target) => import("./web/live/intent.js").then(({ ordersFor }) =>
      Object.fromEntries(
        ordersFor(viewer.world, [1, 2, 3].map(viewer.world.get), { point: [9, 9], target })
          .map(({ type, units }) => [type, units])))"""
    assert [await page.evaluate(meanings, target) for target in (0, 2, 3, 4, 5, 6)] == [
        {"move": [1, 2], "rally": [3]},
        {"follow": [1], "move": [2], "rally": [3]},
        {"repair": [1], "move": [2], "rally": [3]},
        {"harvest": [1, 2], "rally": [3]},
        {"use_gate": [1, 2], "rally": [3]},
        {"attack": [1], "move": [2], "rally": [3]},
    ]


async def test_a_click_that_slips_is_a_click_and_a_drag_pans(page, stack, host):
    server = await host()
    await take_seat(page, server.viewer_url, stack, server)
    seat = only_match(server).roster.seats[0]
    await click(page, 830, 1000, "right")
    await page.get_by_text("Select something of yours").wait_for()
    await slipping_click(page, 830, 720, 7)
    assert await selection(page) == [5]
    await slipping_click(page, 830, 1000, 7, button="right")
    await page.keyboard.press("a")
    await slipping_click(page, 830, 1000, 20)
    await until(lambda: seat.last_seq == 2)

    west = await page.evaluate("viewer.camera.area.west")
    await slipping_click(page, 1400, 1000, -120, button="right")
    assert await page.evaluate("viewer.camera.area.west") > west
    await page.keyboard.press("s")
    await until(lambda: 3 in seat.answers)
    given = [each.order["type"] for _, each in ReplayFile(only_match(server).replay).orders()]
    assert given == ["move", "attack_move", "stop"]


async def test_training_rally_points_and_sites_show_under_lag(page, stack, host, relay):
    server = await host()
    proxy = await relay(server)
    await take_seat(page, f"http://{proxy.address}/", stack, server)
    add_lag(proxy)
    entries = page.get_by_role("region", name="Production").get_by_role("listitem")
    gold = "viewer.world.stocks[0].gold"
    await click(page, 512, 640)
    await button(page, "Train peasant").click(click_count=3)
    await entries.nth(2).wait_for()
    await true_of(page, "document.querySelector('progress').value > 0")
    for left in (2, 1, 0):
        await button(page, "Cancel peasant").last.click()
        await entries.nth(left).wait_for(state="hidden")
    await true_of(page, f"{gold} === 500")

    await click(page, 1152, 640, "right")
    await true_of(page, f"viewer.world.queueOf({HALL})[0]?.target === 2")
    flag = """() => {
      const [x, y] = viewer.camera.toScreen([1152, 640]);
      return viewer.screen.surface.getContext("2d").getImageData(x + 3, y - 12, 1, 1).data[3];
    }"""
    await true_of(page, f"({flag})() === 255")

    await click(page, 830, 720)
    await button(page, "Build farm").click()
    blocked = """(points) => Promise.all(["live/sites", "footprints"].map((name) =>
      import(`./web/${name}.js`))).then(([{ blockedCells }, { placed }]) => points.map((point) => {
        const { world, scene } = viewer;
        const site = placed(world.kindNamed("farm").footprint, ...point, world.bounds);
        return blockedCells(world, scene.terrain, site).length > 0;
      }))"""
    assert await page.evaluate(blocked, [[512, 640], [0, 0], [832, 1024]]) == [True, True, False]
    await redrawn(page, page.mouse.move(*await on_screen(page, 512, 640)))
    await click(page, 512, 640)
    await page.get_by_text("Refused: site blocked.").wait_for()

    await button(page, "Build farm").click()
    await click(page, 832, 1024)
    await true_of(page, "viewer.world.fixtures.some((each) => each.isUnfinished)")
    await click(page, 832, 1024)
    await button(page, "Cancel farm").click()
    await shown(page, "Selection", "gone since tick")
    await shown(page, "Selection", "Farm")


async def test_groups_keys_and_an_admins_clock(page, stack, host):
    server = await host()
    await page.goto(server.viewer_url)
    await button(page, "Create and join").click()
    await page.get_by_text("Waiting for players", exact=True).wait_for()
    await opponent(stack, server, match=page.url.partition("#play=")[2])
    await playing(page)

    await drag(page, (780, 480), (900, 680))
    await page.keyboard.press("Control+Digit1")
    await click(page, 830, 720)
    await page.keyboard.press("Shift+Digit1")
    await click(page, 512, 640)
    await page.keyboard.press("1")
    assert await selection(page) == WORKERS
    await page.keyboard.press("Alt+Digit1")
    await page.keyboard.press("3")
    assert await page.evaluate("[...viewer.shown]") == ["pathing"]

    picker = page.get_by_label("Kind of unit for pathing")
    await picker.focus()
    await picker.select_option("knight")
    await page.keyboard.press("Escape")
    assert await selection(page) == []
    assert await picker.input_value() == "knight"

    clock = only_match(server).tick_loop
    await button(page, "Pause").click()
    await state(page, "Paused")
    await until(lambda: clock.paused)
    await page.get_by_label("Speed").select_option("4")
    await until(lambda: clock.speed == 4)
    tick = clock.tick
    await button(page, "Step forward").click()
    await page.keyboard.press(".")
    await true_of(page, f"viewer.world.tick === {tick + 2}")
    await page.keyboard.press("Space")
    await state(page, "Playing")


async def test_a_warcraft_map_can_be_played(page, stack, host, data):
    server = await host(str(data / "wc3" / "ponds.w3x"), players=2)
    await take_seat(page, server.viewer_url, stack, server, name="Ada")
    await page.keyboard.press("i")
    await shown(page, "Why", "It has no order")
    await page.get_by_label("Pathing", exact=False).first.check()
    await true_of(page, "viewer.inspector.answers.pathing")
    assert await page.locator(".players .name").first.inner_text() == "Ada"


async def test_the_pages_agree_with_the_sim(page, host):
    await page.goto((await host()).viewer_url)
    assert await page.evaluate("import('./web/draw/overlays.js').then((it) => it.SECTOR)") == SECTOR
    footprint = ("#-.", "X.=")
    turn = "(given) => import('./web/footprints.js').then(({ turned }) => turned(...given))"
    for facing in (0, 90, 134, 136, 270):
        rows = await page.evaluate(turn, [footprint, facing])
        cells = [[FOOTPRINT_CELLS[letter] for letter in row] for row in reversed(rows)]
        assert cells == shapes.shape(footprint, facing).tolist()
