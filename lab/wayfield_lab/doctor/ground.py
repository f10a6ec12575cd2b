"""Where a body fits and where it could walk, worked out apart from the simulation's own answers."""

from wayfield_lab.doctor.chart import Chart, Nature, Patient, is_within
from wayfield_protocol.codes import OrderType, Wait
from wayfield_protocol.limits import CELL, FINE
from wayfield_sim.compiler.jit import entry, kernel

SIDE = CELL * FINE
_BARRIER_MARGIN = SIDE // 4  # so that no move between two centres slips through a narrow gap
_STEP_PARTS = 8


@kernel
def _gap(position: int, low: int, high: int) -> int:
    return max(low - position, position - high, 0)


@kernel
def fits(chart: Chart, nature: Nature, x: int, y: int) -> bool:
    """Whether the disc is on the map and overlaps no cell that stops it. Touching is legal."""
    height, width = chart.cells.shape
    radius = nature.radius
    if min(x, y) < radius or x + radius > width * SIDE or y + radius > height * SIDE:
        return False
    for row in range((y - radius) // SIDE, (y + radius - 1) // SIDE + 1):
        for column in range((x - radius) // SIDE, (x + radius - 1) // SIDE + 1):
            if chart.cells[row, column] & nature.stops == nature.stops:
                dx = _gap(x, column * SIDE, (column + 1) * SIDE)
                dy = _gap(y, row * SIDE, (row + 1) * SIDE)
                if dx * dx + dy * dy < radius * radius:
                    return False
    return True


@kernel
def _stands_its_ground(other: Patient, friends: int) -> bool:
    """Whether a unit has no duty to step aside. `friends` has a bit for each friendly player."""
    if other.rooted or other.lodged:  # it has no legal step to take
        return True
    friendly = other.owner >= 0 and (friends >> min(other.owner, 62)) & 1 != 0
    if other.order == OrderType.NONE or other.wait == Wait.LEADER or other.wait == Wait.DEPOT:
        return not friendly
    return not other.travelling


@kernel
def _bars(chart: Chart, unit: Patient, other: Patient, friends: int) -> bool:
    shared = chart.natures[unit.kind].domains & chart.natures[other.kind].domains
    return (
        other.id != unit.id and other.solid and shared != 0 and _stands_its_ground(other, friends)
    )


@kernel
def _mark_barriers(chart: Chart, unit: Patient, friends: int, offset: int) -> None:
    height, width = chart.cells.shape
    own = chart.natures[unit.kind]
    for place in range(chart.ward.units):
        other = chart.patients[chart.units[place]]
        if not _bars(chart, unit, other, friends):
            continue
        reach = own.radius + chart.natures[other.kind].radius + _BARRIER_MARGIN
        south, north = max((other.y - reach) // SIDE, 0), (other.y + reach) // SIDE + 1
        west, east = max((other.x - reach) // SIDE, 0), (other.x + reach) // SIDE + 1
        for row in range(south, min(north, height)):
            for column in range(west, min(east, width)):
                x, y = column * SIDE + offset, row * SIDE + offset
                if is_within(x - other.x, y - other.y, reach):
                    chart.marks[row, column] = chart.ward.search


@kernel
def _visit(chart: Chart, nature: Nature, offset: int, column: int, row: int, found: int) -> int:
    """Add a cell to the frontier if it is new and the body fits at its point."""
    height, width = chart.cells.shape
    if not (0 <= column < width and 0 <= row < height):
        return found
    if chart.marks[row, column] == chart.ward.search:
        return found
    chart.marks[row, column] = chart.ward.search
    if not fits(chart, nature, column * SIDE + offset, row * SIDE + offset):
        return found
    chart.frontier[found] = row * width + column
    return found + 1


@kernel
def _enters(east: int, north: int, clearance: int, dx: int, dy: int) -> bool:
    """Whether a short step from outside a disc, whose centre is this far off, goes into it."""
    near = is_within(east, north, clearance + 3 * SIDE)
    if not near or is_within(east, north, clearance - 1):
        return False
    ahead, across, step = east * dx + north * dy, east * dy - north * dx, dx * dx + dy * dy
    passes_through = 0 < ahead < step and across * across < clearance * clearance * step
    return passes_through or is_within(east - dx, north - dy, clearance - 1)


@kernel
def _can_step(chart: Chart, unit: Patient, x: int, y: int, friends: int) -> bool:
    """Whether the short way to a point leads through no barrier, so a flood may start there."""
    own = chart.natures[unit.kind]
    for part in range(1, _STEP_PARTS if fits(chart, own, unit.x, unit.y) else 0):
        dx, dy = (x - unit.x) * part // _STEP_PARTS, (y - unit.y) * part // _STEP_PARTS
        if not fits(chart, own, unit.x + dx, unit.y + dy):
            return False
    for place in range(chart.ward.units if friends >= 0 and unit.solid else 0):
        other = chart.patients[chart.units[place]]
        clearance = own.radius + chart.natures[other.kind].radius
        east, north = other.x - unit.x, other.y - unit.y
        if _bars(chart, unit, other, friends) and _enters(
            east, north, clearance, x - unit.x, y - unit.y
        ):
            return False
    return True


@kernel
def _flood(
    chart: Chart,
    unit: Patient,
    box: tuple[int, int, int, int],
    reach: int,
    friends: int,
    offset: int,
) -> bool:
    """Over one point of each cell, `offset` from its south-west corner along each axis."""
    nature, width = chart.natures[unit.kind], chart.cells.shape[1]
    west, south, east, north = box
    chart.ward.search += 1
    if friends >= 0 and unit.solid:
        _mark_barriers(chart, unit, friends, offset)
    found = done = 0
    for row in range(unit.y // SIDE - 1, unit.y // SIDE + 2):
        for column in range(unit.x // SIDE - 1, unit.x // SIDE + 2):
            if _can_step(chart, unit, column * SIDE + offset, row * SIDE + offset, friends):
                found = _visit(chart, nature, offset, column, row, found)
    while done < found:
        row, column = chart.frontier[done] // width, chart.frontier[done] % width
        done += 1
        x, y = column * SIDE + offset, row * SIDE + offset
        if is_within(_gap(x, west, east), _gap(y, south, north), reach):
            return True
        for east_step, north_step in ((1, 0), (0, 1), (-1, 0), (0, -1)):
            found = _visit(chart, nature, offset, column + east_step, row + north_step, found)
    return False


@entry
def can_reach(
    chart: Chart, entity: int, box: tuple[int, int, int, int], reach: int, friends: int
) -> bool:
    """Whether a flood over cell centres, or corners, gets the unit within `reach` of a box.

    Units that need not step aside are walls too, unless `friends` is negative.
    """
    unit = chart.patients[entity]
    return _flood(chart, unit, box, reach, friends, SIDE // 2) or _flood(
        chart, unit, box, reach, friends, 0
    )
