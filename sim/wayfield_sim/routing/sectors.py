"""Hierarchical routing: A* over portals picks a corridor of sectors, and a field crosses it.

The field spans the whole corridor, so the route is the cheapest within it and need not pass
through the portals' crossing points. An item of the search is an entrance: a sector, the side
that it is entered by, and which of that side's portals.
"""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.routing.flood import UNREACHED, begin, covers, spread, trace
from wayfield_sim.routing.heap import pop, push
from wayfield_sim.routing.planner import (
    NODE_BITS,
    NODE_MASK,
    PORTALS_MAX,
    SCRATCH,
    SIDE_PORTALS_MAX,
    UNLIMITED,
    Planner,
    end_search,
    set_mark,
)
from wayfield_sim.routing.portals import (
    crossing_index,
    fence,
    flood_sector,
    sector_of,
    side_start,
    survey,
)
from wayfield_sim.terrain.lattice import STEP_X, STEP_Y, STRAIGHT_COST, octile
from wayfield_sim.terrain.layout import Terrain

_ENTRIES_PER_WORK = 8  # flood entries that are charged as one jump point
_ENTRANCE_WORK = 2
_SHORT_CORRIDOR = 8  # sectors
_NO_ENTRANCE = NODE_MASK
_EXPANDED = 1 << NODE_BITS  # a mark holds a cost, this bit, and the entrance before
_COST_SHIFT = NODE_BITS + 1


@kernel
def _offer(planner: Planner, item: int, cost: int, estimate: int, parent: int) -> None:
    known, counters = planner.marks[item], planner.counters
    if (known and known >> _COST_SHIFT <= cost + 1) or counters.open == len(planner.heap):
        return
    set_mark(planner, item, (cost + 1) << _COST_SHIFT | parent)
    push(planner.heap, counters.open, (cost + estimate) << NODE_BITS | item)
    counters.open += 1


@kernel
def _leave(
    planner: Planner, terrain: Terrain, layer: int, sector: int, entrance: int, goal: int
) -> None:
    """Offer each way out of a sector, from an entrance or from where the scratch flood began."""
    extent, count = terrain.extent, planner.side_ends[layer, sector * 4 + 3]
    goal_y, goal_x = divmod(goal, extent.stride)
    cost = 0 if entrance == _NO_ENTRANCE else (planner.marks[entrance] >> _COST_SHIFT) - 1
    row = _portal_of(planner, layer, sector, entrance) * count
    for side in range(4):
        beyond = sector + STEP_Y[side] * terrain.surveyed.shape[2] + STEP_X[side]
        first = side_start(planner, layer, sector, side)
        for portal in range(first, planner.side_ends[layer, sector * 4 + side]):
            node = planner.portals[layer, sector * PORTALS_MAX + portal] + 0
            if entrance == _NO_ENTRANCE:
                price = planner.prices[SCRATCH, node]
            else:
                price = planner.crossings[crossing_index(layer, sector, row + portal)]
            if price == UNREACHED:
                continue
            node += terrain.steps[side]
            step = STRAIGHT_COST * terrain.costs[node] if extent.weighted else STRAIGHT_COST
            y, x = divmod(node, extent.stride)
            estimate = octile(goal_x - x, goal_y - y) * extent.cheapest
            item = beyond * PORTALS_MAX + (side ^ 2) * SIDE_PORTALS_MAX + portal - first
            _offer(planner, item, cost + price + step, estimate, entrance)


@kernel
def _portal_of(planner: Planner, layer: int, sector: int, entrance: int) -> int:
    side, index = divmod(entrance % PORTALS_MAX, SIDE_PORTALS_MAX)
    return side_start(planner, layer, sector, side) + index


@kernel
def _search_portals(
    planner: Planner, terrain: Terrain, layer: int, start: int, goal: int, cap: int
) -> int:
    """Run A* from the portals that the start reaches. Returns the item that stands for the goal."""
    counters, arrival = planner.counters, len(planner.corridor_list) * PORTALS_MAX
    first, last = sector_of(terrain, start), sector_of(terrain, goal)
    survey(planner, terrain, layer, first)
    count = survey(planner, terrain, layer, last)
    entries = flood_sector(planner, terrain, layer, goal)
    for portal in range(count):
        node = planner.portals[layer, last * PORTALS_MAX + portal]
        planner.exits[portal] = planner.prices[SCRATCH, node]
    if first == last and covers(planner, SCRATCH, start):
        _offer(planner, arrival, planner.prices[SCRATCH, start], 0, _NO_ENTRANCE)
    entries += flood_sector(planner, terrain, layer, start)
    counters.work = entries // _ENTRIES_PER_WORK
    _leave(planner, terrain, layer, first, _NO_ENTRANCE, goal)
    while counters.open:
        entrance = pop(planner.heap, counters.open) & NODE_MASK
        counters.open -= 1
        mark, sector = planner.marks[entrance], entrance // PORTALS_MAX
        if entrance == arrival:
            break
        if counters.work >= cap:
            planner.marks[arrival] = 0
            break
        if mark & _EXPANDED:
            continue
        planner.marks[entrance] = mark | _EXPANDED
        counters.work += _ENTRANCE_WORK
        survey(planner, terrain, layer, sector)
        rest = planner.exits[_portal_of(planner, layer, sector, entrance)]
        if sector == last and rest != UNREACHED:
            _offer(planner, arrival, (mark >> _COST_SHIFT) - 1 + rest, 0, entrance)
        _leave(planner, terrain, layer, sector, entrance, goal)
    return arrival


@kernel
def _admit(planner: Planner, terrain: Terrain, sector: int) -> None:
    up, across = divmod(sector, terrain.surveyed.shape[2])
    if not planner.corridor[up + 1, across + 1]:
        planner.corridor[up + 1, across + 1] = 1
        planner.corridor_list[planner.counters.sectors] = sector
        planner.counters.sectors += 1


@kernel
def _widen(planner: Planner, terrain: Terrain) -> None:
    """Admit every neighbour of the corridor: one dear portal can mislead a short route badly."""
    _, high, wide = terrain.surveyed.shape
    for index in range(planner.counters.sectors):
        up, across = divmod(planner.corridor_list[index], wide)
        for row in range(max(up - 1, 0), min(up + 2, high)):
            for column in range(max(across - 1, 0), min(across + 2, wide)):
                _admit(planner, terrain, row * wide + column)


@kernel
def search_sectors(
    planner: Planner, terrain: Terrain, layer: int, start: int, goal: int, cap: int
) -> bool:
    """Find a route between two legal nodes, unless its portals take more work than `cap`.

    Its corridor stays listed until the next search.
    """
    counters = planner.counters
    counters.corners = counters.sectors = 0
    item = _search_portals(planner, terrain, layer, start, goal, cap)
    _admit(planner, terrain, sector_of(terrain, start))
    while planner.marks[item] and planner.marks[item] & NODE_MASK != _NO_ENTRANCE:
        item = planner.marks[item] & NODE_MASK
        _admit(planner, terrain, item // PORTALS_MAX)
    end_search(planner)
    if terrain.extent.weighted and counters.sectors <= _SHORT_CORRIDOR:
        _widen(planner, terrain)
    for index in range(counters.sectors):
        fence(planner, terrain, layer, planner.corridor_list[index])
    goal_up, goal_across = divmod(sector_of(terrain, goal), terrain.surveyed.shape[2])
    if planner.corridor[goal_up + 1, goal_across + 1]:
        begin(planner, SCRATCH, goal)
        counters.work += spread(planner, terrain, SCRATCH, start, UNLIMITED) // _ENTRIES_PER_WORK
        if covers(planner, SCRATCH, start):
            trace(planner, terrain, SCRATCH, start)
    for index in range(counters.sectors):
        up, across = divmod(planner.corridor_list[index], terrain.surveyed.shape[2])
        planner.corridor[up + 1, across + 1] = 0
    return counters.corners > 0
