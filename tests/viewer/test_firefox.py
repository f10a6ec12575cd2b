"""The viewer's main paths in Firefox."""

from tests.server.helpers import DUEL, only_match
from tests.viewer.firefox import CONTROL, ENTER, FIREFOX, LEFT, RIGHT, firefox
from tests.viewer.helpers import IN_MODULE_LOOP, INKED, WORKERS, opponent, recorded, require
from wayfield_protocol import hex_board
from wayfield_protocol.messages import Create

pytestmark = IN_MODULE_LOOP


async def play_to_a_result(tab, stack, server, proxy):
    match, _ = await server.registry.create(Create(password="sesame"))
    await opponent(stack, server, match=match.config.id, match_password="sesame", seat=1)
    await tab.goto(f"http://{proxy.address}/#play={match.config.id}")
    await tab.press("Match password")
    await tab.type(f"sesame{ENTER}")
    await tab.until("viewer.world.tick > 0")

    await tab.mouse(LEFT, (780, 480), (900, 800))
    await tab.type("1", holding=CONTROL)
    await tab.mouse(RIGHT, (1152, 640))
    await tab.shows("Its order is harvest")
    proxy.cut()
    await tab.mouse(LEFT, (512, 640))
    await tab.press("Train peasant")
    await tab.press("Cancel peasant")
    await tab.type("1")
    assert await tab.evaluate("viewer.selection.ids") == WORKERS
    await tab.press("Build farm")
    await tab.mouse(LEFT, (832, 1024))
    await tab.until("viewer.world.fixtures.some((each) => each.isUnfinished)")
    assert only_match(server).roster.seats[0].last_seq == 4

    await tab.press("Resign")
    await tab.press("Resign")
    await tab.shows("Won by Player 1.")
    await tab.press("Open the replay")
    await tab.shows("The doctor found nothing wrong.")


async def debug_a_jam(tab, address):
    await tab.goto(address)
    await tab.until("document.querySelector('.finding') !== null")
    await tab.type("n")
    await tab.shows("wait for each other in a cycle")
    for key in "3457":
        before = await tab.evaluate(f"({INKED})()")
        await tab.type(key)
        await tab.until(f"({INKED})() !== {before}")
    await tab.evaluate("history.back()")
    await tab.until("viewer.world.tick === 0")
    await tab.press("Play")
    await tab.until("viewer.world.tick > 0")


async def take_a_hex_turn(tab, stack, server):
    await opponent(stack, server)
    await tab.goto(server.viewer_url)
    await tab.press("Take a seat")
    await tab.shows("Your turn.")
    await tab.mouse(RIGHT, hex_board.centre(58))
    await tab.until("viewer.world.activeUnit === 1")


async def test_the_main_paths(stack, host, relay, show, tmp_path):
    """They are one test because Firefox is slow to start."""
    require(FIREFOX, "firefox")
    server = await host()
    (profile := tmp_path / "profile").mkdir()
    async with firefox(profile) as tab:
        await play_to_a_result(tab, stack, server, await relay(server))
        await debug_a_jam(tab, await show(recorded(tmp_path / "jam.wfr")))
        await take_a_hex_turn(tab, stack, await host(DUEL))
    assert tab.faults == []
