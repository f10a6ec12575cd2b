"""The viewer in a real Chromium, used as a person would."""

import json
from pathlib import Path

import msgspec

import wayfield
from tests.server.helpers import DUEL, field, only_match, recorded_orders, until
from tests.viewer.helpers import (
    CAMP,
    click,
    drag,
    on_screen,
    opponent,
    recorded,
    shown,
    state,
    true_of,
)
from wayfield_lab.soak.fault_proxy import fault_proxy
from wayfield_maps.picture import player_colour
from wayfield_protocol import codes, entities, hex_board, limits, shapes
from wayfield_protocol.hex_scenario import FEATURE_KINDS, Creature
from wayfield_protocol.kinds import FOOTPRINT_CELLS, Kind
from wayfield_protocol.messages import Create
from wayfield_sim.terrain.layout import SECTOR

HOSTILE = '<img src=x onerror="alert(1)"><b>&amp;'
INKED = """() => {
  const { surface } = viewer.screen;
  const { data } = surface.getContext("2d").getImageData(0, 0, surface.width, surface.height);
  return data.reduce((sum, byte) => (sum * 31 + byte) | 0, 0);
}"""


async def take_seat(page, url, stack, server, name="", **rival):
    await page.goto(url)
    await page.get_by_label("Your name").fill(name)
    await page.get_by_role("button", name="Take a seat").click()
    await page.get_by_text("Waiting for players", exact=True).wait_for()
    await opponent(stack, server, **rival)
    await state(page, "Playing")
    await true_of(page, "viewer.world.tick > 0")


async def test_a_player_harvests_builds_and_trains(page, stack, host):
    server = await host()
    await take_seat(page, server.viewer_url, stack, server)
    gold = page.locator(".figure.gold b")
    assert await gold.inner_text() == "500"

    await drag(page, (780, 480), (900, 800))
    await shown(page, "Selection", "3 \N{MULTIPLICATION SIGN} peasant")
    await click(page, 1152, 640, "right")
    await shown(page, "Why", "Its order is harvest")
    await true_of(page, "document.querySelector('.figure.gold b').textContent > 500")

    await page.get_by_role("button", name="Build farm").click()
    await click(page, 832, 1024)
    await true_of(page, "viewer.world.fixtures.some((each) => each.unfinished)")
    await click(page, 512, 640)
    await page.get_by_role("button", name="Train peasant").click()
    await shown(page, "Selection", "training")

    only_match(server).tick_loop.end("ended")
    await page.get_by_text("An admin ended it.").wait_for()
    await state(page, "Match over")
    await page.get_by_role("button", name="Back to the lobby").click()
    await page.get_by_role("heading", name="New match").wait_for()


async def test_a_seat_outlives_a_dropped_socket_and_a_reload(page, stack, host):
    server = await host()
    proxy = await stack.enter_async_context(fault_proxy(server.http_address))
    await take_seat(page, f"http://{proxy.address}/", stack, server)
    match = only_match(server)
    await click(page, 830, 720)

    proxy.down.stall()  # so the order arrives, and its answer never does
    await click(page, 830, 1000, "right")
    await until(lambda: match.roster.seats[0].last_seq == 1)
    proxy.cut()
    await state(page, "Reconnecting")
    await click(page, 300, 1000, "right")  # and this one is given with no connection at all
    proxy.resume()
    await state(page, "Playing")
    await true_of(page, "viewer.world.pointOf(5)[0] < 400")
    assert recorded_orders(match.replay) == [(0, 1), (0, 2)]

    await page.reload()
    await state(page, "Playing")
    assert await page.evaluate("viewer.world.player") == 0
    await page.goto("about:blank")


async def test_hostile_names_stay_text(page, stack, host):
    server = await host(password="sesame")
    match, _ = await server.registry.create(Create(name=HOSTILE, observers=True))
    for _ in range(2):
        await opponent(stack, server, name=HOSTILE, password="sesame", match=match.config.id)
    await page.goto(server.viewer_url)
    await page.get_by_label("Server password").fill("sesame")
    await page.keyboard.press("Enter")
    card = page.locator(".matches .card").first
    await card.get_by_text("running").wait_for()
    assert await card.locator("bdi").all_inner_texts() == [HOSTILE] * 3

    await card.get_by_role("button", name="Watch").click()
    await state(page, "Watching")
    await true_of(page, "viewer.world.tick > 0")
    await click(page, 512, 640)
    await shown(page, "Selection", HOSTILE)
    assert await page.locator(".bar bdi").all_text_contents() == [HOSTILE] * 3
    assert await page.locator("img").count() == 1  # the logo
    assert page.url.endswith(f"#watch={match.config.id}")


async def test_a_hex_turn_shows_its_range_and_route(page, stack, host):
    server = await host(DUEL)
    await opponent(stack, server)
    await page.goto(server.viewer_url)
    await page.get_by_role("button", name="Take a seat").click()
    await shown(page, "Orders", "Your turn. Right-click")
    await true_of(page, "viewer.inspector.answers.range")
    battle = wayfield.HexBattle(wayfield.load_scenario(DUEL))
    assert await page.evaluate("viewer.inspector.answers.range") == battle.reach(2)

    before = await page.evaluate(INKED)
    await page.mouse.move(*await on_screen(page, *hex_board.centre(58)))
    await true_of(page, f"({INKED})() !== {before}")
    await click(page, *hex_board.centre(58), "right")
    await true_of(page, "viewer.world.activeUnit === 1")
    await true_of(page, f"viewer.world.pointOf(2)[1] > {hex_board.centre(58)[1] - 2}")
    await click(page, *hex_board.centre(58))
    await shown(page, "Why", "Move from hex 94")
    await true_of(page, "viewer.inspector.answers.move")
    steps = [list(hex_board.centre(step.place)) for step in battle.plan(2, 58)]
    assert (await page.evaluate("viewer.inspector.answers.move"))[1:] == steps


async def test_a_finding_leads_to_its_unit_tick_and_explanation(page, show, tmp_path):
    await page.goto(await show(recorded(tmp_path / "jam.wfr")))
    finding = page.locator(".finding").first
    tick = int((await finding.locator(".clock").inner_text()).split()[1])
    unit = int((await finding.locator("small").inner_text()).split()[1])
    assert await page.locator(".mark").count() > 0
    await finding.click()
    await shown(page, "Why", f"At tick {tick}, peasant {unit}")
    await shown(page, "Why", "wait for each other in a cycle")
    await page.wait_for_url(f"**#tick={tick}&unit={unit}")

    await page.reload()  # as someone who was sent the address
    await shown(page, "Why", f"At tick {tick}, peasant {unit}")
    await true_of(page, "viewer.inspector.answers.routes")
    for key in "1345677":  # each of these overlays has something to show here
        before = await page.evaluate(INKED)
        await page.keyboard.press(key)
        await true_of(page, f"({INKED})() !== {before}")


async def test_playback_shows_the_recorded_table_however_it_gets_there(page, show, tmp_path):
    harvest = {"tick": 0, "player": 0, "type": "harvest", "units": [3, 4, 5], "target": 2}
    spawn = {"tick": 99, "type": "spawn", "kind": "knight", "owner": 1, "at": [3000, 300]}
    orders = [harvest, spawn, {"tick": 150, "type": "remove", "target": 4}]
    path = recorded(tmp_path / "camp.wfr", CAMP | {"order": orders})
    await page.goto(await show(path) + "#tick=100&unit=nonsense")

    async def check(tick):
        await true_of(page, f"globalThis.viewer?.world.tick === {tick}")
        rows = wayfield.open_replay(path).seek(tick).rows
        script = "(names) => names.map((name) => [...viewer.world.table[name]])"
        names = list(rows.dtype.names)
        assert await page.evaluate(script, names) == [rows[name].tolist() for name in names]

    await check(100)
    for key, tick in ((".", 101), (",", 100), (",", 99), ("End", 250), ("Home", 0)):
        await page.keyboard.press(key)
        await check(tick)
    await page.get_by_label("Speed").select_option("16")
    await page.get_by_role("button", name="Play").click()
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


async def test_a_right_click_means_what_each_unit_can_do(page, stack, host):
    ours = [("peasant", 0, 100, 100), ("wisp", 0, 200, 100), ("barracks", 0, 512, 512)]
    others = [("tree", None, 896, 128), ("way_gate", None, 896, 512), ("farm", 1, 192, 704)]
    scenario = field(*ours, *others)
    scenario["entity"][2]["hp"] = 10
    server = await host(scenario)
    await take_seat(page, server.viewer_url, stack, server)
    meanings = """(target) => import("./live/intent.js").then(({ ordersFor }) => Object.fromEntries(
      ordersFor(viewer.world, [0, 1, 2], { point: [9, 9], target })
        .map(({ type, units }) => [type, units])))"""
    assert [await page.evaluate(meanings, target) for target in (0, 2, 3, 4, 5, 6)] == [
        {"move": [1, 2], "rally": [3]},
        {"follow": [1], "move": [2], "rally": [3]},
        {"repair": [1], "move": [2], "rally": [3]},
        {"harvest": [1, 2], "rally": [3]},
        {"use_gate": [1, 2], "rally": [3]},
        {"attack": [1], "move": [2], "rally": [3]},
    ]


async def test_a_warcraft_map_can_be_played(page, stack, host, data):
    server = await host(str(data / "wc3" / "ponds.w3x"), players=2)
    await take_seat(page, server.viewer_url, stack, server, name="Ada")
    await page.keyboard.press("i")
    await shown(page, "Why", "It has no order")
    await page.get_by_label("Pathing", exact=False).first.check()
    await true_of(page, "viewer.inspector.answers.pathing")
    assert await page.locator(".players .name").first.inner_text() == "Ada"


async def test_the_pages_agree_with_the_protocol(page, host):
    await page.goto((await host()).viewer_url)
    theirs = await page.evaluate("import('./codes.js').then((codes) => ({ ...codes }))")
    for name in ("CELL", "TILE", "FINE", "TICKS_PER_SECOND", "SELECTION_MAX"):
        assert theirs[name] == getattr(limits, name)
    assert (theirs["SECTOR"], theirs["FEATURES"]) == (SECTOR, list(FEATURE_KINDS))
    assert theirs["PHASES"] == [phase.name.lower() for phase in codes.Phase]
    for group, ours in (("FLAG", entities), ("CHANNEL", codes)):
        assert theirs[group] == {name: getattr(ours, name) for name in theirs[group]}
    for group, struct in (("KIND_DEFAULTS", Kind), ("CREATURE_DEFAULTS", Creature)):
        defaults = {each.name: each.default for each in msgspec.structs.fields(struct)}
        assert theirs[group] == json.loads(json.dumps({n: defaults[n] for n in theirs[group]}))

    vectors = json.loads((Path(__file__).parents[2] / "protocol" / "vectors.json").read_bytes())
    assert {name: type.lower() for name, type in theirs["COLUMNS"].items()} == vectors["columns"]
    apply = """async ([deltas, names]) => {
      const table = new (await import("./table.js")).Table();
      const row = (_, row) => Object.fromEntries(names.map((name) => [name, table[name][row]]));
      return deltas.map((delta) => (table.apply(delta), Array.from(table.id, row)));
    }"""
    deltas = [each["json"]["entities"] for each in vectors["snapshots"]]
    tables = await page.evaluate(apply, [deltas, list(vectors["columns"])])
    assert tables == [each["table"] for each in vectors["snapshots"]]

    footprint = ("#-.", "X.=")
    turn = "(given) => import('./footprints.js').then(({ turned }) => turned(...given))"
    for facing in (0, 90, 134, 136, 270):
        rows = await page.evaluate(turn, [footprint, facing])
        cells = [[FOOTPRINT_CELLS[letter] for letter in row] for row in reversed(rows)]
        assert cells == shapes.shape(footprint, facing).tolist()
