"""Sectors, their portals, and floods that keep inside some of them.

A portal is a stretch of a sector's border that is open on both sides, half the border at most.
Each sector lists its own, side by side in the order of the directions, with the true price of
getting from each to each. It is surveyed when first needed, and again after an edit touches it.
"""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.routing.flood import EVERYWHERE, UNREACHED, begin, spread
from wayfield_sim.routing.planner import CROSSINGS_PAGE, PORTALS_MAX, SCRATCH, UNLIMITED, Planner
from wayfield_sim.terrain.lattice import DIAGONALS, EAST, NORTH, STEP_X, STEP_Y, grown
from wayfield_sim.terrain.layout import SECTOR, SECTOR_SHIFT, Terrain

_PAGES = PORTALS_MAX**2 // CROSSINGS_PAGE
_WIDTH_MAX = SECTOR // 2


@kernel
def sector_of(terrain: Terrain, node: int) -> int:
    y, x = divmod(node, terrain.extent.stride)
    return (y >> SECTOR_SHIFT) * terrain.surveyed.shape[2] + (x >> SECTOR_SHIFT)


@kernel
def sector_area(terrain: Terrain, sector: int) -> tuple[int, int, int, int]:
    up, across = divmod(sector, terrain.surveyed.shape[2])
    x, y = across << SECTOR_SHIFT, up << SECTOR_SHIFT
    return grown(terrain, (x, y, x + SECTOR - 1, y + SECTOR - 1), 0)


@kernel
def _border(terrain: Terrain, sector: int, side: int) -> tuple[int, int, int]:
    """The nodes along one side of a sector: the first, the step between them, and how many."""
    x0, y0, x1, y1 = sector_area(terrain, sector)
    stride = terrain.extent.stride
    first = (y1 if side == NORTH else y0) * stride + (x1 if side == EAST else x0)
    return (first, 1, x1 - x0 + 1) if side & 1 else (first, stride, y1 - y0 + 1)


@kernel
def fence(planner: Planner, terrain: Terrain, layer: int, sector: int) -> None:
    """Ready a sector for a scratch flood, walled off from every sector outside the corridor."""
    x0, y0, x1, y1 = sector_area(terrain, sector)
    moves, prices, stride = planner.moves[SCRATCH], planner.prices[SCRATCH], terrain.extent.stride
    live = terrain.moves[layer]
    for y in range(y0, y1 + 1):
        for node in range(y * stride + x0, y * stride + x1 + 1):
            moves[node], prices[node] = live[node], UNREACHED
    across, up = (x0 >> SECTOR_SHIFT) + 1, (y0 >> SECTOR_SHIFT) + 1
    for way in range(8):
        if planner.corridor[up + STEP_Y[way], across + STEP_X[way]]:
            continue
        if way >= DIAGONALS:
            corner = (y1 if STEP_Y[way] > 0 else y0) * stride + (x1 if STEP_X[way] > 0 else x0)
            moves[corner] &= ~(1 << way)
            continue
        outwards = 1 << way | 1 << (DIAGONALS + way) | 1 << (DIAGONALS + (way + 3) % 4)
        first, step, count = _border(terrain, sector, way)
        for index in range(count):
            moves[first + index * step] &= ~outwards


@kernel
def flood_sector(planner: Planner, terrain: Terrain, layer: int, node: int) -> int:
    """Price a node's own sector from it, in the scratch slot. Returns the entries taken."""
    fence(planner, terrain, layer, sector_of(terrain, node))
    begin(planner, SCRATCH, node)
    return spread(planner, terrain, SCRATCH, EVERYWHERE, UNLIMITED)


@kernel
def _list_portals(
    planner: Planner, terrain: Terrain, layer: int, sector: int, side: int, listed: int
) -> int:
    """Append one side's portals. Each is crossed at its cheapest node, the midmost of equals."""
    first, step, count = _border(terrain, sector, side)
    moves, costs, over = terrain.moves[layer], terrain.costs, terrain.steps[side]
    start = 0
    for end in range(count + 1):
        is_open = end < count and moves[first + end * step] >> side & 1 != 0
        if end > start and (not is_open or end == _WIDTH_MAX):
            best = UNREACHED
            for index in range(start, end):
                node = first + index * step
                score = (costs[node] + costs[node + over]) * SECTOR + abs(
                    2 * index + 1 - start - end
                )
                if score < best:
                    best, planner.portals[layer, sector * PORTALS_MAX + listed] = score, node
            listed += 1
            start = end
        if not is_open:
            start = end + 1
    return listed


@kernel
def crossing_index(layer: int, sector: int, pair: int) -> tuple[int, int]:
    """Where the price of `pair = from * portals + to` is kept."""
    page, place = pair // CROSSINGS_PAGE, pair % CROSSINGS_PAGE
    return layer * _PAGES + page, sector * CROSSINGS_PAGE + place


@kernel
def survey(planner: Planner, terrain: Terrain, layer: int, sector: int) -> int:
    """How many portals a sector has, with their prices ready. May use the scratch flood."""
    up, across = divmod(sector, terrain.surveyed.shape[2])
    if not terrain.surveyed[layer, up, across]:
        terrain.surveyed[layer, up, across] = 1
        count, first = 0, sector * PORTALS_MAX
        for side in range(4):
            count = _list_portals(planner, terrain, layer, sector, side, count)
            planner.side_ends[layer, sector * 4 + side] = count
        for to in range(count):
            flood_sector(planner, terrain, layer, planner.portals[layer, first + to])
            for portal in range(count):
                price = planner.prices[SCRATCH, planner.portals[layer, first + portal]]
                planner.crossings[crossing_index(layer, sector, portal * count + to)] = price
    return planner.side_ends[layer, sector * 4 + 3]


@kernel
def side_start(planner: Planner, layer: int, sector: int, side: int) -> int:
    """The first of a surveyed sector's portals that lie on this side."""
    return planner.side_ends[layer, sector * 4 + side - 1] if side else 0
