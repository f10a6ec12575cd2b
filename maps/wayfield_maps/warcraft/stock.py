"""The stock destructables of Warcraft III 1.32: what each id is, and its pathing texture."""

from enum import Enum, auto
from typing import NamedTuple

from wayfield_maps.warcraft.textures import Texture, stock_texture
from wayfield_protocol.kinds import Kind


class Sort(Enum):
    TREE = auto()
    BREAKABLE = auto()  # a neutral entity
    FIXED = auto()  # a part of the terrain
    WALKWAY = auto()  # a bridge, ramp or plate, whose lanes the editor puts in the path map


class Destructable(NamedTuple):
    sort: Sort
    texture: Texture
    kind: str  # the kind that it has as a tree or a breakable
    hp: int | None = None  # left out, the kind's


TREE = "tree"
DEBRIS = "wc3_crate"  # the kind of a breakable whose base type is not one

STOCK: dict[str, Destructable] = {}
KINDS: dict[str, Kind] = {}
"""A kind for each shape, since a player is told each kind's footprint but no entity's own."""


def _add(sort: Sort, name: str, ids: str, kind: str = DEBRIS) -> Texture:
    texture = stock_texture(name)
    assert texture is not None
    STOCK.update(dict.fromkeys(ids.split(), Destructable(sort, texture, kind)))
    return texture


def _breakable(kind: str, hp: int, name: str, ids: str) -> None:
    KINDS[kind] = Kind(hp=hp, footprint=_add(Sort.BREAKABLE, name, ids, kind).footprint)


_add(Sort.TREE, "2x2default", "ATtc BTtc CTtc ITtc NTtc ZTtc", TREE)
_add(Sort.TREE, "4x4default", "ATtr BTtw CTtr DTsh FTtw GTsh ITtw JTct JTtw KTtw LTlt", TREE)
_add(Sort.TREE, "4x4default", "NTtw OTtw VTlt WTst WTtw YTct YTft YTst YTwt ZTtw", TREE)
FIRST_TREES = frozenset(STOCK)
"""These trees take their entity ids before any other destructable. Stored orders rely on that."""
_add(Sort.TREE, "4x4default", "NTiw Yts1 Ytsc", TREE)

_breakable("wc3_barrel", 20, "2x2default", "BTsc DTes DTlv LTbr LTbs LTbx LTex")
_breakable(DEBRIS, 50, "4x4default", "BTrs BTrx ITig LOcg LTba LTcr")
_breakable("wc3_rocks", 250, "4x4default", "DTrc LTrc LTrt")
_breakable("wc3_ruin", 500, "8x8default", "BTs1 BTs2 BTs3 BTs4 BTs5 BTsk ITcr NTbd")
_breakable("wc3_building", 2500, "8x8unflyable", "XTbd")
_breakable("wc3_citadel", 2500, "12x12unflyable", "XTv5 XTv6 XTvt")
_breakable("wc3_pen", 250, "8x8penpath", "XTmp")
_breakable("wc3_pen_diagonal", 250, "12x10pen45path", "XTm5")
_breakable("wc3_fence", 250, "8x2default", "XTmx")
_breakable("wc3_fence_diagonal", 250, "fence45", "XTx5")
_breakable("wc3_wall", 200, "stonewall1path", "ITw0 LTw0 ZTw0")
_breakable("wc3_wall_falling", 200, "stonewall2path", "ITw1 LTw1 ZTw1")
_breakable("wc3_wall_vertical", 200, "stonewall3path", "ITw2 LTw2 ZTw2")
_breakable("wc3_wall_rising", 200, "stonewall4path", "ITw3 LTw3 ZTw3")
_breakable(
    "wc3_gate",
    500,
    "gate1path",
    "ATg1 ATg3 DTg1 DTg3 DTg5 DTg7 ITg1 ITg3 ITx1 ITx3 LTe1 LTe3 LTg1 LTg3 ZTg1 ZTg3",
)
_breakable(
    "wc3_gate_diagonal",
    500,
    "gate2path",
    "ATg2 ATg4 DTg2 DTg4 DTg6 DTg8 ITg2 ITg4 ITx2 ITx4 LTe2 LTe4 LTg2 LTg4 ZTg2 ZTg4",
)
_breakable("wc3_gate_large", 500, "gatelarge1path", "ITtg YTce YTcx ZTsg ZTsx")
_breakable("wc3_gate_cave", 500, "cavegate1path", "DTc1 DTc2")
_breakable(
    "wc3_gate_round",
    500,
    "rounddoor2path",
    "ITd1 ITd2 ITd3 ITd4 ZTd1 ZTd2 ZTd3 ZTd4 ZTd5 ZTd6 ZTd7 ZTd8",
)

_add(Sort.FIXED, "2x2default", "YTlb YTpb")
_add(Sort.FIXED, "4x4default", "YTpc Ytlc")
_add(Sort.FIXED, "2x2unflyable", "YTfb")
_add(Sort.FIXED, "4x4unflyable", "YTfc")
_add(Sort.FIXED, "2x2cyan", "YTab")
_add(Sort.FIXED, "4x4cyan", "YTac")
_add(Sort.FIXED, "4x4unbuildable", "DTsp")
_add(Sort.FIXED, "forcewall", "Dofw")
_add(Sort.FIXED, "forcewall45", "Dofv")
_add(Sort.FIXED, "none", "ATwf ITag Volc")

_add(Sort.WALKWAY, "2x2unbuildable", "OTis")
_add(Sort.WALKWAY, "4x4unbuildable", "DTfp DTfx ITf1 ITf2 ITf3 ITf4 OTip ZTnc")
_add(Sort.WALKWAY, "8x8unbuildable", "DTrf DTrx")
_add(
    Sort.WALKWAY,
    "none",
    "ATt0 ATt1 DTep DTs0 DTs1 DTs2 DTs3 DTsb EB00 EB01 EB02 EB03 EB04 EB05 EB06 EB07 EB08 "
    "EB09 EB10 EB11 IOt0 IOt1 IOt2 ITi2 ITi3 ITi4 ITib LT00 LT01 LT02 LT03 LT04 LT05 LT06 "
    "LT07 LT08 LT09 LT10 LT11 LTr1 LTr2 LTr3 LTr4 LTr5 LTr6 LTr7 LTr8 LTs1 LTs2 LTs3 LTs4 "
    "LTs5 LTs6 LTs7 LTs8 LTt0 LTt1 LTt2 LTt3 LTt4 LTt5 LTtc LTtx NB00 NB01 NB02 NB03 NB04 "
    "NB05 NB06 NB07 NB08 NB09 NB10 NB11 OG00 OG01 OG02 OG03 OG04 OG05 OG06 OG07 OG08 OG09 "
    "OG10 OG11 RW00 RW01 RW02 RW03 RW04 RW05 RW06 RW07 RW08 RW09 RW10 RW11 XOk1 XOk2 XOkt "
    "YSdb YSdc YT00 YT01 YT02 YT03 YT04 YT05 YT06 YT07 YT08 YT09 YT10 YT11 YT12 YT13 YT14 "
    "YT15 YT16 YT17 YT18 YT19 YT20 YT21 YT22 YT23 YT24 YT25 YT26 YT27 YT28 YT29 YT30 YT31 "
    "YT32 YT33 YT34 YT35 YT36 YT37 YT38 YT39 YT40 YT41 YT42 YT43 YT44 YT45 YT46 YT47 YT48 "
    "YT49 YT50 YT51 YT66 YT67 YY12 YY13 YY14 YY15 YY16 YY17 YY18 YY19 YY20 YY21 YY22 YY23 "
    "ZTr0 ZTr1 ZTr2 ZTr3",
)
