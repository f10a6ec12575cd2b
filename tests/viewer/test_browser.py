"""The viewer's main paths in Chromium, used as a person would."""

import wayfield
from tests.server.helpers import DUEL, only_match, recorded_orders, until
from tests.viewer.helpers import (
    IN_MODULE_LOOP,
    button,
    click,
    drag,
    on_screen,
    opponent,
    playing,
    recorded,
    redrawn,
    shown,
    state,
    take_seat,
    true_of,
)
from wayfield_protocol import hex_board

pytestmark = IN_MODULE_LOOP


async def test_a_player_harvests_builds_trains_and_opens_the_replay(page, stack, host):
    server = await host()
    await take_seat(page, server.viewer_url, stack, server)
    assert await page.locator(".figure").first.inner_text() == "500 gold"

    await drag(page, (780, 480), (900, 800))
    await shown(page, "Selection", "3 \N{MULTIPLICATION SIGN} peasant")
    await click(page, 1152, 640, "right")
    await shown(page, "Why", "Its order is harvest")
    await true_of(page, "document.querySelector('.figure b').textContent > 500")

    await button(page, "Build farm").click()
    await click(page, 832, 1024)
    await true_of(page, "viewer.world.fixtures.some((each) => each.isUnfinished)")
    await click(page, 512, 640)
    await button(page, "Train peasant").click()
    await shown(page, "Production", "Peasant")

    await button(page, "Resign").click()
    await page.get_by_role("dialog").get_by_role("button", name="Resign").click()
    await page.get_by_role("heading", name="Defeat").wait_for()
    await button(page, "Look around").click()
    await page.get_by_role("note").get_by_text("Won by Player 1.").wait_for()
    await page.get_by_role("link", name="Open the replay").click()
    await shown(page, "Findings", "The doctor found nothing wrong.")
    await page.get_by_role("note").get_by_text("Won by Player 1.").wait_for()
    await page.get_by_role("link", name="Lobby").click()
    await page.get_by_role("heading", name="New match").wait_for()


async def test_a_seat_outlives_a_dropped_socket_and_a_reload(page, stack, host, relay):
    server = await host()
    proxy = await relay(server)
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
    await playing(page)
    assert await page.evaluate("viewer.world.player") == 0


async def test_a_hex_turn_shows_its_range_and_route(page, stack, host):
    server = await host(DUEL)
    await opponent(stack, server)
    await page.goto(server.viewer_url)
    await page.get_by_role("button", name="Take a seat").click()
    await shown(page, "Orders", "Your turn. Right-click")
    await true_of(page, "viewer.inspector.answers.range")
    battle = wayfield.HexBattle(wayfield.load_scenario(DUEL))
    assert await page.evaluate("viewer.inspector.answers.range") == battle.reach(2)

    await redrawn(page, page.mouse.move(*await on_screen(page, *hex_board.centre(58))))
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
    for key in "1345677":  # each of these overlays has something to show here
        # Or the last one's answer, arriving late, would pass for this one's.
        await true_of(page, "[...viewer.shown].every((each) => viewer.inspector.hasAnswered(each))")
        await page.evaluate("new Promise(requestAnimationFrame)")
        await redrawn(page, page.keyboard.press(key))
