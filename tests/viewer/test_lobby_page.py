"""Getting into a match and out of it: links, passwords, slow lines, closed tabs and restarts."""

import asyncio
import shlex
import socket

import aiohttp
import pytest

import wayfield
from tests.server.helpers import command, field, only_match, saved, until
from tests.viewer.helpers import (
    CAMP,
    HOSTILE,
    IN_MODULE_LOOP,
    Socket,
    add_lag,
    button,
    click,
    opponent,
    playing,
    shown,
    state,
    take_seat,
    true_of,
)
from wayfield._viewer import add_viewer
from wayfield_protocol.messages import Create
from wayfield_server.server import serving
from wayfield_server.settings import Settings

pytestmark = IN_MODULE_LOOP


def created(server):
    return [match for match in server.registry.matches.values() if not match.config.open]


async def running(stack, server, **terms):
    match, _ = await server.registry.create(Create(observers=True, **terms))
    for _ in range(2):
        await opponent(
            stack, server, match=match.config.id, match_password=terms.get("password", "")
        )
    return match


async def give_password(page, password):
    await page.get_by_role("dialog").get_by_label("Match password").fill(password)
    await page.keyboard.press("Enter")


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
    await playing(page, "Watching")
    await click(page, 512, 640)
    await shown(page, "Selection", HOSTILE)
    assert await page.locator(".bar bdi").all_text_contents() == [HOSTILE] * 3
    assert await page.locator("img").count() == 1  # the logo
    assert page.url.endswith(f"#watch={match.config.id}")


async def test_a_link_to_a_locked_match_asks_and_so_does_a_reload(page, stack, host):
    server = await host()
    match = await running(stack, server, password="sesame")
    await page.goto(f"{server.viewer_url}#watch={match.config.id}")
    await give_password(page, "wrong")
    await page.get_by_text("That password is wrong.").wait_for()
    await give_password(page, "sesame")
    await playing(page, "Watching")

    await page.reload()
    await page.get_by_text("This match has a password.").wait_for()
    await page.keyboard.press("Escape")
    await page.get_by_role("heading", name="New match").wait_for()


async def test_a_double_click_under_lag_acts_once(page, stack, host, relay):
    server = await host()
    match = await running(stack, server)
    proxy = await relay(server)

    async def double_click(name):
        proxy.up.delay_seconds = proxy.down.delay_seconds = 0
        await page.goto("about:blank")
        await page.goto(f"http://{proxy.address}/")
        await page.get_by_text("waiting for players").first.wait_for()
        add_lag(proxy)
        await button(page, name).and_(page.locator(":enabled")).first.dblclick()

    await double_click("Watch")
    await playing(page, "Watching")
    assert len(match.roster.subscribers) == 3
    await double_click("Take a seat")
    await page.get_by_label("Link", exact=True).wait_for()
    seats = server.registry.open_match().info().seats
    assert [seat.state != "free" for seat in seats] == [True, False]
    await double_click("Create and join")
    await page.get_by_label("Link", exact=True).wait_for()
    assert len(created(server)) == 2


async def test_a_password_being_typed_outlives_changes_and_enter_joins(page, stack, host):
    server = await host()
    match, _ = await server.registry.create(Create(name="Locked", password="sesame"))
    await page.goto(f"{server.viewer_url}#play={match.config.id}")  # as someone who was invited
    await page.get_by_label("Match password").wait_for()
    await page.keyboard.type("ses")
    await server.registry.create(Create(name="Another"))
    await opponent(stack, server, name="Rival", match=match.config.id, match_password="sesame")
    await page.get_by_text("Another").wait_for()
    await page.get_by_text("Rival").wait_for()
    await page.keyboard.type("ame\n")
    await playing(page)


async def test_the_waiting_banner_has_a_link_and_a_command_that_runs(page, host):
    server = await host(password="open up")
    await page.goto(server.viewer_url)
    await page.get_by_label("Server password").fill("open up")
    await page.keyboard.press("Enter")
    await page.locator(".create").get_by_label("Password").fill("-it's $HOME")
    await button(page, "Create and join").click()
    link = await page.get_by_label("Link", exact=True).inner_text()
    (match,) = created(server)
    assert link == f"{server.viewer_url}#play={match.config.id}"

    program, *words = shlex.split(await page.get_by_label("Command", exact=True).inner_text())
    assert (program, words[1]) == ("wayfield", server.address)
    bot = asyncio.create_task(command(*words))
    await playing(page)
    await button(page, "End the match").click()
    await button(page, "End it").click()
    await page.get_by_role("note").get_by_text("An admin ended it.").wait_for()
    assert (await bot)[0] == 0


async def test_one_person_plays_the_computer_to_a_result(page, host, relay):
    tower = field(("tower", 0, 512, 640), ("peasant", 1, 800, 640), rules={"victory": True})
    tower["entity"][1]["hp"] = 1
    server = await host(tower)
    proxy = await relay(server)
    await page.goto(f"http://{proxy.address}/")
    await button(page, "Create and join").click()
    await page.get_by_label("Level", exact=True).select_option("easy")
    add_lag(proxy)
    await button(page, "Add a computer").dblclick()
    await page.get_by_role("heading", name="Victory").wait_for()
    assert await page.locator(".players .name").all_inner_texts() == ["Player 0", "Computer (easy)"]


async def test_the_open_match_and_the_form_offer_computers(page, host):
    server = await host()
    await page.goto(server.viewer_url)
    await button(page, "Take a seat").click()
    await button(page, "Play the computer instead").click()
    await playing(page)
    assert only_match(server).config.computers == {1: "normal"}

    await page.goto(server.viewer_url)
    await page.get_by_label("Computer players").fill("2")
    await button(page, "Create and join").click()
    await playing(page, "Watching")


async def test_a_computer_is_added_only_to_a_free_seat_before_the_start(stack, host):
    server = await host()
    lobby = await stack.enter_async_context(wayfield.lobby(server.address))
    match = await lobby.create()
    await match.add_computer("hard")
    game = await opponent(stack, server, match=match.id, ready=False)
    assert [seat.computer for seat in game.match.seats] == ["", "hard"]
    with pytest.raises(wayfield.ServerError, match="no seat free"):
        await match.add_computer()
    await game.ready()
    await until(lambda: game.match.state == "running")
    with pytest.raises(wayfield.ServerError, match="has started"):
        await match.add_computer()


async def test_a_seat_is_retaken_after_its_tab_closes_and_leaving_resigns(page, stack, host):
    server = await host()
    rival = await take_seat(page, server.viewer_url, stack, server)
    match, link = only_match(server), page.url
    seat = match.roster.seats[0]
    await page.close()
    await until(lambda: seat.peer is None)
    page = await page.context.new_page()
    await page.goto(link)
    await playing(page)

    await button(page, "Leave").click()
    await button(page, "Keep my seat").click()
    await button(page, "Rejoin").click()
    await playing(page)
    assert await page.evaluate("viewer.world.player") == 0

    await button(page, "Leave").click()
    await button(page, "Resign and leave").click()
    await page.get_by_role("heading", name="New match").wait_for()
    await until(lambda: rival.result)
    assert (rival.result.reason, rival.result.winners) == ("decided", (1,))


async def test_a_page_finds_a_server_restarted_with_only_its_port(page, stack, compiled, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    map_file = saved(tmp_path, "camp", CAMP)
    settings = Settings(replays=tmp_path / "replays", map=map_file, players=1, port=port)
    async with serving(settings, [add_viewer]) as first:
        await page.goto(first.viewer_url)
        await button(page, "Take a seat").click()
        await playing(page)
    await state(page, "Reconnecting")
    second = await stack.enter_async_context(serving(settings, [add_viewer]))
    assert second.viewer_url == first.viewer_url
    await state(page, "Playing")
    tick = await page.evaluate("viewer.world.tick")
    await true_of(page, f"viewer.world.tick > {tick}")


async def test_a_replay_opens_only_by_its_key_once_the_match_is_over(stack, host):
    async def key_from(server):
        client = await Socket.open(stack, server)
        assert (await client.ask("about", "error"))["code"] == "not_joined"
        await client.sit()
        await client.next("view")
        return client, (await client.ask("about", "about"))["replay_key"]

    assert (await key_from(await host(players=1, share_replays=False)))[1] == ""
    server = await host(players=1)
    client, key = await key_from(server)
    http = await stack.enter_async_context(aiohttp.ClientSession(server.viewer_url))

    async def statuses(key):
        paths = ("/replay", "/replay/views/0", "/replay/findings", "/replay/chat")
        return {(await http.get(path, params={"key": key})).status for path in paths}

    assert await statuses(key) == {404}
    match = only_match(server)
    match.tick_loop.end("ended")
    await client.next("over")
    assert await statuses(key) == {200}
    assert await statuses(match.config.id) == await statuses("") == {404}


async def test_replays_are_shared_by_default_only_on_loopback(tmp_path):
    hosts = ("127.0.0.1", "::1", "0.0.0.0")
    assert [Settings(replays=tmp_path, host=each).shares_replays for each in hosts] == [1, 1, 0]
