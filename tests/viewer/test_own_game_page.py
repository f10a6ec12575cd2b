"""A game of one's own, shown and commanded from its tables alone."""

from types import SimpleNamespace

from tests.server.helpers import field, only_match
from tests.viewer.helpers import (
    HOSTILE,
    IN_MODULE_LOOP,
    button,
    click,
    shown,
    take_seat,
    true_of,
)

pytestmark = IN_MODULE_LOOP

BARRACKS, PEASANT, PRIEST, FOOTMAN, CATAPULT, QUARRY, FARM = range(1, 8)
GAME = field(
    ("barracks", 0, 384, 384),
    ("peasant", 0, 700, 1000),
    ("priest", 0, 800, 640),
    ("footman", 0, 900, 640),
    ("catapult", 0, 800, 400),
    ("quarry", None, 384, 1024),
    ("farm", 1, 1408, 384),
    resources=["gold", "lumber", "stone"],
    player=[{"stock": {"stone": 55}}, {}],
    regions={"hill": {"from": [850, 500], "to": [1100, 800]}},
    win=[{"type": "hold", "region": "hill", "ticks": 6000}],
    kinds={
        "quarry": {"extends": "gold_mine", "resource": "stone"},
        "peasant": {"loads": {"stone": 10}},
        "barracks": {"trains": ["priest"], "accepts": ["stone"], "feeds": 20},
        "farm": {"hp": 100_000},
        "footman": {"acquire": 0},  # or it leaves the hill for the farm
        "priest": {
            "extends": "archer",
            "damage": 0,
            "energy": 100,
            "abilities": ["heal", "haste"],
            "requires": ["steel"],
            "cost": {"gold": 0, "lumber": 0, "stone": 5},
        },
        "catapult": {"extends": "archer", "range": 700, "acquire": 0, "projectile_speed": 200},
    },
    research={
        "steel": {
            "at": "barracks",
            "cost": {"stone": 50},
            "ticks": 3,
            "kinds": ["footman"],
            "add": {"hp": 80},
        },
        "lore": {"at": "barracks", "ticks": 6000},
    },
    abilities={
        "heal": {"target": "friend", "range": 400, "autocast": True, "effects": [{"heal": 9}]},
        "haste": {
            "target": "point",
            "range": 400,
            "area": 50,
            "energy": 30,
            "cooldown": 6000,
            "effects": [{"scale": {"speed": 2}, "ticks": 6000, "affects": "friends"}],
        },
    },
)


def on_start(match):
    match.vars.update({HOSTILE: 0, "secret": 7})
    match.publish(HOSTILE)


def on_event(match, event):
    if event.type == "chat" and event.player == 0:
        match.vars[HOSTILE] += 1
        match.tell(0, "Heard.")


async def test_its_resources_research_abilities_score_and_chat(page, stack, host):
    server = await host(GAME, script=SimpleNamespace(on_start=on_start, on_event=on_event))
    await take_seat(page, server.viewer_url, stack, server)
    assert (await page.locator(".figure").all_inner_texts())[:3] == [
        "0 gold",
        "0 lumber",
        "55 stone",
    ]
    await shown(page, "Legend", "Stone")
    await shown(page, "Legend", "Region")
    await shown(page, "Score", "Hold hill for 10:00")

    await click(page, 700, 1000)
    await click(page, 384, 1024, "right")
    await click(page, 384, 384)
    await shown(page, "Orders", "Needs steel")
    await button(page, "Research steel").click()
    await shown(page, "Orders", "Done")
    await button(page, "Research lore").click()
    await button(page, "Train priest").click()
    await button(page, "Cancel priest").wait_for()
    await button(page, "Cancel lore").wait_for()

    await click(page, 800, 640)
    await button(page, "Autocast heal").and_(page.locator("[aria-pressed=true]")).click()
    await button(page, "Autocast heal").and_(page.locator("[aria-pressed=false]")).wait_for()
    assert await button(page, "Autocast haste").count() == 0
    await page.keyboard.press("w")
    await click(page, 900, 640)
    await shown(page, "Orders", "Cooling down")
    await shown(page, "Selection", "70 energy")
    await click(page, 900, 640)
    await shown(page, "Selection", "haste")
    await shown(page, "Selection", "/500 hp")
    await page.keyboard.press("c")
    await shown(page, "Selection", "passive")

    await click(page, 800, 400)
    await click(page, 1408, 384, "right")
    in_flight = """globalThis.viewer?.world.view?.projectiles().some(({ x, y }) =>
      x > 900 && x < 1300 &&
      viewer.screen.surface.getContext("2d")
        .getImageData(...viewer.camera.toScreen([x - 5, y]), 1, 1).data[3])"""
    await true_of(page, in_flight)

    await page.keyboard.press("Enter")
    await page.keyboard.type(HOSTILE + "\n")
    await shown(page, "Chat", "Heard.")
    await true_of(page, "viewer.world.stocks[0].others[0].gathered > 0")
    only_match(server).tick_loop.end("ended")

    await page.get_by_role("alert").get_by_role("link", name="Open the replay").click()
    await page.get_by_role("region", name="Findings").wait_for()
    await page.keyboard.press("End")
    await shown(page, "Chat", HOSTILE)
    score = await page.get_by_role("region", name="Score").locator("bdi").all_inner_texts()
    assert score[:3] == [HOSTILE, "1", "Hold hill for 10:00"]
    assert await page.locator("img").count() == 1  # the logo
    await true_of(page, in_flight)
    await page.keyboard.press("Home")
    await page.get_by_role("log").get_by_text("Heard.").wait_for(state="hidden")
