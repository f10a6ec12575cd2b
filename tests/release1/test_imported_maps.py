"""Release 1's client on a map with kinds and fields that release 1 never sent."""

import sys

from tests.maps.warcraft_files import doodad, doodads, ground, objects, unit, unpacked
from tests.release1.test_clients import OLD_BOTS, TICKS, clock, new_match, report_of  # noqa: F401


async def test_release_1s_bot_plays_among_walls_and_regions(host, tmp_path):
    starts = unit("sloc", -1024, -1024, 0), unit("sloc", 1024, 1024, 1)
    mines = unit("ngol", -1024, -256, gold=900), unit("ngol", 1024, 256, gold=900)
    files = {
        "war3map.doo": doodads(doodad("LTg4", 0, 0, 180), doodad("LTbr", -1024, -640)),
        "war3mapUnits.doo": objects(*starts, *mines, unit("nwgt", 1024, -1024)),
    }
    (tmp_path / "walls").mkdir()
    unpacked(tmp_path / "walls", ground(128) | files)
    region = {"from": [0, 0], "to": [64, 64]}
    server = await host({"map": str(tmp_path / "walls"), "regions": {"middle": region}})
    match = await new_match(server, "", 2)
    report = await report_of(sys.executable, "-c", OLD_BOTS, *match, cwd=tmp_path, old_client=True)
    assert report["tick"] == TICKS and report["gold"] > 0
