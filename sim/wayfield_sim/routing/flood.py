"""Fields: the price of getting to one goal from every node, by a Dijkstra that can pause.

On even ground the frontier is three bands, each one straight step wide, so nothing needs sorting,
and a node passes its price only to the neighbours that a diagonal-first route would visit next:
about one, not eight. Weighted terrain needs a heap and all eight.

A flood's state depends only on its moves, its goal and how many entries it has taken.
"""

from wayfield_sim.compiler.bits import trailing_zeros
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.routing.heap import pop, push
from wayfield_sim.routing.planner import (
    NODE_BITS,
    NODE_MASK,
    SCRATCH,
    UNLIMITED,
    Flood,
    Planner,
    add_corner,
)
from wayfield_sim.terrain.lattice import (
    ANYWHERE,
    DIAGONAL_COST,
    DIAGONALS,
    ONWARD,
    STEP_X,
    STEP_Y,
    STRAIGHT_COST,
)
from wayfield_sim.terrain.layout import Terrain

UNREACHED = (1 << 31) - 1
EVERYWHERE = -1  # in place of a node to spread until
NO_FLOW = -1
_INDEX_MASK = (1 << 31) - 1  # shows the compiler that an index is not negative
_PRICE_SHIFT = NODE_BITS + 4  # an entry holds a price, the direction of arrival, and a node


@kernel
def blank(planner: Planner, slot: int) -> None:
    prices = planner.prices[slot]
    for node in range(len(prices)):
        prices[node] = UNREACHED


@kernel
def copy_moves(planner: Planner, terrain: Terrain, slot: int, layer: int) -> None:
    ours, live = planner.moves[slot], terrain.moves[layer]
    for node in range(len(ours)):
        ours[node] = live[node]


@kernel
def begin(planner: Planner, slot: int, goal: int) -> None:
    """Start a flood over a slot whose moves are set and whose prices are UNREACHED."""
    flood = planner.floods[slot]
    flood.settled, flood.cursor, flood.present, flood.next, flood.after = STRAIGHT_COST, 0, 1, 0, 0
    flood.done = flood.overflowed = False
    planner.prices[slot, goal] = 0
    planner.frontiers[slot, 0] = ANYWHERE << NODE_BITS | goal


@kernel
def covers(planner: Planner, slot: int, node: int) -> bool:
    """Whether the flood has found this node's final price."""
    return node != EVERYWHERE and planner.prices[slot, node] < planner.floods[slot].settled


@kernel
def _spread_band(planner: Planner, terrain: Terrain, slot: int, count: int) -> None:
    """Take this many entries from the present band."""
    flood, frontier = planner.floods[slot], planner.frontiers[slot]
    moves, prices, steps = planner.moves[slot], planner.prices[slot], terrain.steps
    room, band = len(frontier) // 3, flood.settled // STRAIGHT_COST - 1
    first = band % 3 * room + flood.cursor
    next_start, after_start = (band + 1) % 3 * room, (band + 2) % 3 * room
    next_end, after_end = next_start + flood.next, after_start + flood.after
    after_price = flood.settled + STRAIGHT_COST
    straight_on = STRAIGHT_COST << _PRICE_SHIFT
    crowded = next_start + after_start + room - 8
    for index in range(first, first + count):
        entry = frontier[index & _INDEX_MASK]
        node, arrival = entry & NODE_MASK, entry >> NODE_BITS & 15
        price = entry >> _PRICE_SHIFT
        if prices[node] != price:
            continue
        if next_end + after_end > crowded:
            flood.overflowed = True
            break
        ways: int = ONWARD[arrival, moves[node]] + 0
        if ways == 1 << arrival:  # nearly always: only straight on
            step = steps[arrival]
            near = (node + step) & NODE_MASK
            if price + STRAIGHT_COST < prices[near]:
                prices[near] = price + STRAIGHT_COST
                frontier[next_end & _INDEX_MASK] = entry + straight_on + step
                next_end += 1
            continue
        while ways:
            way = trailing_zeros(ways)
            ways &= ways - 1
            near = (node + steps[way]) & NODE_MASK
            offer = price + (STRAIGHT_COST if way < DIAGONALS else DIAGONAL_COST)
            if offer < prices[near]:
                prices[near] = offer
                later = offer >= after_price
                frontier[after_end if later else next_end] = (
                    offer << _PRICE_SHIFT | way << NODE_BITS | near
                )
                after_end += later
                next_end += not later
    flood.next, flood.after = next_end - next_start, after_end - after_start
    flood.cursor += count


@kernel
def _turn_bands(flood: Flood) -> None:
    flood.done = flood.overflowed
    while flood.cursor == flood.present and not flood.done:
        flood.cursor, flood.present, flood.next, flood.after = 0, flood.next, flood.after, 0
        flood.settled += STRAIGHT_COST
        flood.done = not flood.present and not flood.next


@kernel
def _spread_weighted(planner: Planner, terrain: Terrain, slot: int) -> None:
    """Take the cheapest entry from the heap."""
    flood, heap, prices = planner.floods[slot], planner.frontiers[slot], planner.prices[slot]
    entry = pop(heap, flood.present)
    flood.present -= 1
    node, price = entry & NODE_MASK, entry >> _PRICE_SHIFT
    ways = planner.moves[slot, node] + 0 if prices[node] == price else 0
    while ways:
        way = trailing_zeros(ways)
        ways &= ways - 1
        near = node + terrain.steps[way]
        offer = price + terrain.costs[node] * (STRAIGHT_COST if way < DIAGONALS else DIAGONAL_COST)
        if offer < prices[near] and flood.present < len(heap):
            prices[near] = offer
            push(heap, flood.present, offer << _PRICE_SHIFT | near)
            flood.present += 1
        elif prices[near] == UNREACHED:
            flood.overflowed = True
    flood.done = not flood.present
    flood.settled = UNREACHED if flood.done else (heap[0] >> _PRICE_SHIFT) + 1


@kernel
def spread(planner: Planner, terrain: Terrain, slot: int, until: int, budget: int) -> int:
    """Go on until a node is covered or `budget` entries are taken. Returns how many were."""
    flood, taken = planner.floods[slot], 0
    while taken < budget and not flood.done and not covers(planner, slot, until):
        if terrain.extent.weighted:
            _spread_weighted(planner, terrain, slot)
            taken += 1
        else:
            count = min(flood.present - flood.cursor, budget - taken)
            _spread_band(planner, terrain, slot, count)
            _turn_bands(flood)
            taken += count
    return taken


@kernel
def flow(planner: Planner, terrain: Terrain, slot: int, node: int) -> int:
    """The direction of a cheapest route from a covered node; NO_FLOW at the goal.

    Diagonals come first, so that a route turns right at the corners that it rounds.
    """
    prices, moves = planner.prices[slot], planner.moves[slot, node]
    for turn in range(8):
        way = turn ^ DIAGONALS
        if moves >> way & 1:
            near = node + terrain.steps[way]
            step = STRAIGHT_COST if way < DIAGONALS else DIAGONAL_COST
            if terrain.extent.weighted:
                step *= terrain.costs[near]
            if prices[near] + step == prices[node]:
                return way
    return NO_FLOW


@kernel
def trace(planner: Planner, terrain: Terrain, slot: int, node: int) -> None:
    """List the corners of the way down from a covered node."""
    y, x = divmod(node, terrain.extent.stride)
    planner.counters.corners = 0
    heading, way = NO_FLOW, flow(planner, terrain, slot, node)
    while way != NO_FLOW:
        if way != heading:
            add_corner(planner, x, y)
        node, x, y, heading = node + terrain.steps[way], x + STEP_X[way], y + STEP_Y[way], way
        way = flow(planner, terrain, slot, node)
    add_corner(planner, x, y)


@kernel
def flood_map(planner: Planner, terrain: Terrain, layer: int, start: int, goal: int) -> bool:
    """Spread over the live terrain in the scratch slot, and trace the route if one is found."""
    copy_moves(planner, terrain, SCRATCH, layer)
    blank(planner, SCRATCH)
    begin(planner, SCRATCH, goal)
    spread(planner, terrain, SCRATCH, start, UNLIMITED)
    if not covers(planner, SCRATCH, start):
        return False
    trace(planner, terrain, SCRATCH, start)
    return True
