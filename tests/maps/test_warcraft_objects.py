"""Destructables, object data, scripts and Way Gates, as they load and in a match."""

from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.maps.warcraft_files import (
    doodad,
    doodads,
    ground,
    object_data,
    objects,
    packed,
    regions,
    reign_of_chaos_info,
    unit,
    unpacked,
)
from wayfield import InputError, Simulation, load_scenario
from wayfield_maps.footprints import occupied
from wayfield_maps.loading import load_with_layout
from wayfield_maps.warcraft.stock import STOCK, Sort
from wayfield_protocol.codes import NO_BUILD, NO_FLY, NO_WALK
from wayfield_protocol.kinds import bundled_kinds
from wayfield_protocol.scenario import Placement

MINE = unit("ngol", -640, 640, gold=100)


@pytest.fixture
def load(tmp_path):
    """The scenario and layout of a map of 64 x 64 cells with these doodads and other members."""

    def with_members(*placed, units=(MINE,), **members):
        files = ground(64) | {"war3map.doo": doodads(*placed)}
        files |= {"war3mapUnits.doo": None if units is None else objects(*units)}
        files |= {f"war3map.{ending}": content for ending, content in members.items()}
        return load_with_layout(unpacked(tmp_path, files))

    return with_members


def stopped(scenario, channel=NO_WALK):
    """The cells that have a channel, but for the mine's."""
    others = [each for each in scenario.entities if each.kind != "gold_mine"]
    return occupied(scenario.ground, others, scenario.kinds) & channel != 0


def extent(cells):
    rows, columns = np.nonzero(cells)
    return np.ptp(columns) + 1, np.ptp(rows) + 1


def test_every_id_of_the_games_table_is_known_and_of_its_sort(data):
    table = data.parent / "reference" / "wc3-destructables.md"
    if not table.exists():
        pytest.skip("needs the table of stock destructables")
    sorts = {
        "tree": {Sort.TREE},
        "blocker": {Sort.BREAKABLE, Sort.FIXED},
        "walkable": {Sort.WALKWAY},
    }
    rows = [line.split("|")[1:4] for line in table.read_text().splitlines()]
    rows = [[cell.strip() for cell in row] for row in rows if row and row[0].strip() in sorts]
    assert len(rows) > 50
    for sort, texture, ids in rows:
        size, letter = texture.rstrip("abcdefghijklmnopqrstuvwxyz"), None
        for style, fill in (
            ("default", "#"),
            ("unflyable", "X"),
            ("cyan", "*"),
            ("unbuildable", "-"),
        ):
            letter = fill if texture == size + style else letter
        for name in ids.split():
            footprint, estimated = STOCK[name].texture
            assert STOCK[name].sort in sorts[sort], name
            if letter:
                width, height = map(int, size.split("x"))
                assert (footprint, estimated) == ((letter * width,) * height, False), name
            else:
                assert estimated == ("#" in "".join(footprint)) == (sort == "blocker"), name


def test_what_release_1_left_out_comes_after_what_it_numbered(load):
    placed = [
        ("LTbr", 0),
        ("NTiw", 128),
        ("LTlt", 256),
        ("Ytsc", 384),
        ("Yts1", 512),
        ("NTtc", 640),
    ]
    gate = unit("nwgt", 640, 640)
    scenario, _ = load(*(doodad(name, x, 0) for name, x in placed), units=(gate, MINE))
    assert [(each.kind, each.at[0]) for each in scenario.entities] == [
        ("gold_mine", -640),
        ("tree", 256),
        ("tree", 640),
        ("way_gate", 640),
        ("wc3_barrel", 0),
        ("tree", 128),
        ("tree", 384),
        ("tree", 512),
    ]
    assert list(scenario.kinds) == [*bundled_kinds(), "wc3_barrel"]


@pytest.mark.parametrize(
    ("name", "facing", "size"),
    [("LTg1", 270, (20, 4)), ("LTg3", 0, (4, 20)), ("LTw0", 270, (10, 2)), ("LTw2", 270, (2, 10))],
)
def test_walls_and_gates_lie_as_they_face_and_are_called_estimates(load, name, facing, size):
    scenario, layout = load(doodad(name, 0, 0, facing))
    assert extent(stopped(scenario)) == size
    assert [note for note in layout.notes if "estimated" in note and f"1 {name}" in note]


def test_pathing_blockers_are_terrain(load):
    scenario, layout = load(doodad("Ytlc", 0, 0), doodad("YTab", 320, 0))
    assert (len(scenario.entities), layout.notes) == (1, ())
    assert [stopped(scenario, bit).sum() for bit in (NO_WALK, NO_FLY, NO_BUILD)] == [16, 4, 20]


def test_bridges_ramps_and_open_gates_stop_nobody(load):
    placed = doodad("LT05", 0, 0), doodad("LTs1", 320, 0), doodad("OTip", 0, 320)
    scenario, layout = load(*placed, doodad("LTg1", 0, -320, life=0))
    assert (stopped(scenario).sum(), stopped(scenario, NO_BUILD).sum()) == (0, 16)
    assert [note.split(": ")[1] for note in layout.notes] == ["1 LTg1", "1 LT05, 1 LTs1, 1 OTip"]


def test_scenery_is_told_from_unknown_destructables(load):
    _, layout = load(*(doodad(name, 0, 0) for name in ("LRrk", "D00A", "B000", "QTzz")))
    assert layout.scenery == {"D00A": 1, "LRrk": 1}
    assert [note.split(": ")[1] for note in layout.notes] == ["1 B000, 1 QTzz"]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_custom_destructables_are_their_base_with_their_own_changes(load, version):
    changes = object_data(
        version,
        ("NTtc", None, {"bptx": ""}),
        ("LTlt", "B000", {"bnam": "Oak"}),
        ("LTlt", "B001", {"bptx": "PathTextures\\2x2Default.tga", "bhps": 80}),
        ("LTlt", "B002", {"btar": "decoration"}),
        ("LTbr", "B003", {"bptx": "PathTextures\\6x2Unflyable.tga", "bhps": 900}),
        ("LTbr", "B004", {"bptx": "none"}),
    )
    names = "B000", "B001", "B002", "B003", "B004", "NTtc"
    scenario, layout = load(
        *(doodad(n, 256 * i - 640, 0) for i, n in enumerate(names)), w3b=changes
    )
    assert scenario.entities[1:] == (
        Placement("tree", (640, 0), footprint=(".",)),
        Placement("tree", (-640, 0)),
        Placement("tree", (-384, 0), amount=80, hp=80, footprint=("##", "##")),
        Placement("wc3_barrel", (128, 0), hp=900, footprint=("XXXXXX",) * 2),
    )
    assert np.count_nonzero(scenario.ground.grid() & NO_WALK) == 16
    assert (layout.scenery, layout.notes) == ({"B004": 1}, ())


def test_an_imported_texture_is_read_and_a_lost_one_is_called_an_estimate(tmp_path):
    image, tga = Image.new("RGB", (3, 2)), BytesIO()
    image.putpixel((0, 0), (255, 0, 0))
    image.save(tga, "TGA")
    own, lost = "war3mapImported\\Nook.tga", "..\\Nook.tga"
    files = ground(64) | {
        "war3map.doo": doodads(doodad("B000", 0, 0, facing=0), doodad("B001", 320, 0)),
        "war3map.w3b": object_data(3, ("LTcr", "B000", {}), ("LTcr", "B001", {"bptx": lost})),
        "war3mapSkin.w3b": object_data(3, ("LTcr", "B000", {"bptx": own})),
        own: tga.getvalue(),
    }
    (tmp_path / "Nook.tga").write_bytes(tga.getvalue())
    (tmp_path / "map").mkdir()
    for path in unpacked(tmp_path / "map", files), packed(tmp_path / "map.w3x", files):
        scenario, layout = load_with_layout(path)
        assert scenario.entities == (
            Placement("wc3_crate", (0, 0), facing=0, footprint=("#..", "...")),
            Placement("wc3_crate", (320, 0)),
        )
        assert [note for note in layout.notes if "estimated" in note and note.endswith(": 1 B001")]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_custom_mines_and_way_gates(load, version):
    changes = object_data(
        version,
        ("ngol", "n000", {"upat": "PathTextures\\4x4SimpleSolid.tga"}),
        ("nwgt", "n001", {}),
        ("hhou", "h000", {"uabi": "Avul,Agld"}),
    )
    units = unit("n000", 0, 0, gold=7), unit("n001", 320, 0, region=4), unit("h000", 0, 640, gold=9)
    exits = regions({0: (0, 0, 64, 64), 4: (-600, -400, -400, -200)})
    scenario, _ = load(units=units, w3u=changes, w3r=exits)
    assert scenario.entities == (
        Placement("gold_mine", (0, 0), amount=7, footprint=("####",) * 4),
        Placement("way_gate", (320, 0), exit=(-500, -300)),
        Placement("gold_mine", (0, 640), amount=9),
    )


def test_damaged_object_data_is_a_warning(load):
    _, layout = load(doodad("B000", 0, 0), w3b=object_data(2, ("LTlt", "B000", {"bhps": 1}))[:-3])
    assert layout.notes[0].startswith("war3map.w3b: cut short") and "1 B000" in layout.notes[1]


JASS = """function Make takes nothing returns nothing
    set gg_Out = Rect( -600.0, - 400.0, -400.0, -200.0 )
    set u = CreateUnit( p, 'ngol', - 640.0, 640.0, 270.000 )
    call SetResourceAmount( u, 9000 )
    // set u = CreateUnit( p, 'ngol', 0.0, 0.0, 270.000 )
    set u = CreateUnit( p, 'ngol', x + 64, y, 270.000 )
    call SetResourceAmount( u, 1 )
    call Say( "http://a CreateUnit( p, 'ngol', 0.0, 0.0, 270.000 )" )
    set gg_unit_01 = BlzCreateUnitWithSkin( p, 'nwgt', 640.0, 640.0, 270.000, 'nwgt' )
    call WaygateSetDestination( gg_unit_01, GetRectCenterX(gg_Out), GetRectCenterY(gg_Out) )
    call DefineStartLocation( 1, 512.0, -512.0 )
    call DefineStartLocation( 0, -512.0, -640.0 )
endfunction"""
OPTIMISED = (
    "set A[1]=CreateUnit(Player(15),$6E676F6C,-640.,640.,270.)\r"
    "call SetResourceAmount(A[1],$2328)\r"
    "call CreateUnit(p,'ngol',GetUnitX(u),.0,.0)\rset u=CreateUnit(p,1853319028,640.,640.,.0)\r"
    "call WaygateSetDestination(u,-500.,(-300.))\r"
    "call DefineStartLocation(0,-512.,-640.)\rcall DefineStartLocation(1,512.,-512.)"
)
LUA = """function Make()
    gg_Out = Rect(-600.0, -400.0, -400.0, -200.0)
    u = BlzCreateUnitWithSkin(p, FourCC("ngol"), -640.0, 640.0, 270.000, FourCC("ngol"))
    SetResourceAmount(u, 9000) -- SetResourceAmount(u, 1)
    --[[
    u = CreateUnit(p, FourCC("ngol"), 0.0, 0.0, 270.000) ]]
    u = CreateUnit(p, FourCC('ngol'), x, y, 270.000)
    u = CreateUnit(p, FourCC("nwgt"), 640.0, 640.0, 270.000)
    WaygateSetDestination(u, GetRectCenterX(gg_Out), GetRectCenterY(gg_Out))
    DefineStartLocation(0, -512.0, -640.0) DefineStartLocation(1, 512.0, -512.0)
end"""


@pytest.mark.parametrize(
    "unit_list", [None, objects(), b"W3do"], ids=["dropped", "stub", "damaged"]
)
@pytest.mark.parametrize(
    ("member", "text"),
    [("war3map.j", JASS), ("scripts\\war3map.j", OPTIMISED), ("war3map.lua", LUA)],
    ids=["jass", "optimised", "lua"],
)
def test_a_script_stands_in_for_the_unit_list(tmp_path, unit_list, member, text):
    files = ground(64) | {"war3map.doo": doodads(doodad("LTlt", 0, 900))}
    files |= {"war3mapUnits.doo": unit_list, member: text.encode()}
    scenario, layout = load_with_layout(unpacked(tmp_path, files))
    assert layout.starts == ((-512, -640), (512, -512))
    assert scenario.entities[12:] == (
        Placement("tree", (0, 900)),
        Placement("gold_mine", (-640, 640), amount=9000),
        Placement("way_gate", (640, 640), exit=(-500, -300)),
    )
    assert "its starts come from its script" in layout.notes
    assert [note for note in layout.notes if "computes" in note and note.endswith(": 1 ngol")]


def test_a_way_gates_exit_comes_from_the_script_if_the_regions_are_gone(load):
    gates = unit("nwgt", 640, 640, region=0), unit("nwgt", 0, 0, region=0)
    scenario, layout = load(units=gates, j=JASS.encode())
    assert [each.exit for each in scenario.entities[12:]] == [(-500, -300), None]
    assert "Way Gates with no exit on the map carry nobody: 1 nwgt" in layout.notes


def test_a_destructable_that_only_the_script_creates_is_a_warning(load):
    calls = b"set d=CreateDestructable('LTbr',64.,0.,0.,1.,0)\n"
    calls += b"call CreateDestructableZ('LTg1',0,0,0,0,1,0)"
    _, layout = load(doodad("LTbr", 64, 0), j=calls)
    assert layout.notes == ("destructables that only its script creates are left out: 1 LTg1",)


def test_starts_come_from_reign_of_chaos_map_info(load):
    _, layout = load(units=None, w3i=reign_of_chaos_info((-512, 0), (512, 64)))
    assert layout.starts == ((-512, 0), (512, 64))
    assert "no gold mines were found" in layout.notes


OPTIONAL = {
    "war3map.w3b": object_data(3, ("LTlt", "B000", {"bptx": "4x4Default.tga", "bhps": 9})),
    "war3map.w3u": object_data(2, ("nwgt", "n000", {"upat": "Waygate.tga"})),
    "war3map.w3r": regions({0: (0, 0, 64, 64)}),
    "war3map.j": OPTIMISED.encode(),
}


@given(
    name=st.sampled_from(sorted(OPTIONAL)),
    place=st.integers(0, 70),
    noise=st.binary(min_size=1, max_size=4) | st.just(b"\xff\xff\xff\x7f"),
)
def test_a_map_loads_whatever_the_damage_to_a_member_it_can_do_without(
    tmp_path_factory, name, place, noise
):
    files = ground(64) | OPTIONAL | {"war3map.doo": doodads(doodad("B000", 0, 900))}
    files["war3mapUnits.doo"] = objects(MINE, unit("n000", 0, 0, region=0))
    files[name] = files[name][:place] + noise + files[name][place + len(noise) :]
    scenario = load_scenario(unpacked(tmp_path_factory.mktemp("map"), files), players=0)
    assert scenario.entities[0].amount == 100


def test_a_scenario_changes_a_maps_kind_and_keeps_its_own_kinds_numbers(load, tmp_path):
    load(doodad("LTg1", 0, 0), doodad("LTbr", 0, 320))
    kinds = {"gate": {"footprint": ["#"]}, "wc3_gate": {"hp": 7}}
    scenario = load_scenario({"map": str(tmp_path), "kinds": kinds})
    assert list(scenario.kinds) == [*bundled_kinds(), "gate", "wc3_gate", "wc3_barrel"]
    assert (scenario.kinds["wc3_gate"].hp, len(scenario.kinds["wc3_gate"].footprint)) == (7, 4)
    with pytest.raises(InputError, match="needs `movement` or a `footprint`"):
        load_scenario({"size": [8, 8], "kinds": kinds})


def match_on(folder, at):
    """A match in which entity 1 is a knight."""
    knight = {"kind": "knight", "owner": 0, "at": at}
    return Simulation(load_scenario({"map": str(folder), "entity": [knight]}))


def play(sim, order, ticks):
    """The types of the events that follow, and where the knight is afterwards."""
    sim.submit(0, {"units": [1], **order})
    events = {event.type for _ in range(ticks) for event in sim.step()}
    knight = sim.entities("knight")[0]
    return events, (knight["x"], knight["y"])


@pytest.mark.parametrize("name", ["LTg1", "LTw0", "LTg2", "LTw3"])
def test_a_wall_or_gate_bars_the_way_until_it_is_destroyed(load, tmp_path, name):
    """It closes the one gap in a line of pathing blockers, which is diagonal if it is."""
    slope = name in ("LTg2", "LTw3")
    line = [x for x in range(-1024, 1025, 64) if abs(x) >= 192]
    load(
        doodad(name, 0, 0),
        *(doodad("YTpc", x, min(x * slope, 1023)) for x in line if x < 1024),
        units=(),
    )
    sim, move = match_on(tmp_path, [300, -500]), {"type": "move", "to": [-300, 500]}
    _, (x, y) = play(sim, move, 60)
    assert y < x * slope
    assert "died" in play(sim, {"type": "attack", "target": 2}, 300)[0]
    assert play(sim, move, 80)[1] == pytest.approx((-300, 500), abs=32)
    sim.check()


def test_barrels_do_not_draw_fighters(load, tmp_path):
    load(doodad("LTbr", 96, 0), doodad("LTbr", 0, 400), units=())
    sim = match_on(tmp_path, [0, 0])
    assert play(sim, {"type": "stop"}, 40)[1] == (0, 0)
    assert play(sim, {"type": "attack_move", "to": [0, 800]}, 80)[1] == pytest.approx(
        (0, 800), abs=32
    )
    assert sim.entities("wc3_barrel")["hp"].tolist() == [20, 20]


def test_a_way_gate_carries_a_unit(load, tmp_path):
    line = [doodad("YTpc", x, 0) for x in range(-960, 1024, 128)]
    load(*line, units=[unit("nwgt", 0, -640, region=2)], w3r=regions({2: (400, 500, 600, 700)}))
    events, at = play(match_on(tmp_path, [-600, -640]), {"type": "use_gate", "target": 2}, 40)
    assert "teleported" in events and at == (500, 600)
