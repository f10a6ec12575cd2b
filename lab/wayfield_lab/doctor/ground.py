"""Where a body fits and where it could walk, worked out apart from the simulation's own answers."""

from wayfield_lab.doctor.chart import Chart, Nature, Patient, is_within
from wayfield_protocol.codes import OrderType, Wait
from wayfield_protocol.limits import CELL, FINE
from wayfield_sim.compiler.jit import entry, kernel

SIDE = CELL * FINE
_BARRIER_MARGIN = SIDE // 4  # so that no move between two centres slips through a narrow gap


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
    if other.rooted:
        return True
    friendly = other.owner >= 0 and (friends >> min(other.owner, 62)) & 1 != 0
    if other.order == OrderType.NONE or other.wait == Wait.LEADER or other.wait == Wait.DEPOT:
        return not friendly
    return not other.travelling


@kernel
def _mark_barriers(chart: Chart, unit: Patient, friends: int) -> None:
    height, width = chart.cells.shape
    own = chart.natures[unit.kind]
    for place in range(chart.ward.units):
        other = chart.patients[chart.units[place]]
        theirs = chart.natures[other.kind]
        collides = other.solid and own.domains & theirs.domains != 0
        if other.id == unit.id or not collides or not _stands_its_ground(other, friends):
            continue
        reach = own.radius + theirs.radius + _BARRIER_MARGIN
        south, north = max((other.y - reach) // SIDE, 0), (other.y + reach) // SIDE + 1
        west, east = max((other.x - reach) // SIDE, 0), (other.x + reach) // SIDE + 1
        for row in range(south, min(north, height)):
            for column in range(west, min(east, width)):
                x, y = column * SIDE + SIDE // 2, row * SIDE + SIDE // 2
                if is_within(x - other.x, y - other.y, reach):
                    chart.marks[row, column] = chart.ward.search


@kernel
def _visit(chart: Chart, nature: Nature, column: int, row: int, found: int) -> int:
    """Add a cell to the frontier if it is new and the body fits at its centre."""
    height, width = chart.cells.shape
    if not (0 <= column < width and 0 <= row < height):
        return found
    if chart.marks[row, column] == chart.ward.search:
        return found
    chart.marks[row, column] = chart.ward.search
    if not fits(chart, nature, column * SIDE + SIDE // 2, row * SIDE + SIDE // 2):
        return found
    chart.frontier[found] = row * width + column
    return found + 1


@entry
def can_reach(
    chart: Chart, entity: int, box: tuple[int, int, int, int], reach: int, friends: int
) -> bool:
    """Whether a flood over cell centres gets the unit within `reach` of a box.

    Units that need not step aside are walls too, unless `friends` is negative.
    """
    unit = chart.patients[entity]
    nature, width = chart.natures[unit.kind], chart.cells.shape[1]
    west, south, east, north = box
    chart.ward.search += 1
    if friends >= 0 and unit.solid:
        _mark_barriers(chart, unit, friends)
    found = done = 0
    for row in range(unit.y // SIDE - 1, unit.y // SIDE + 2):
        for column in range(unit.x // SIDE - 1, unit.x // SIDE + 2):
            found = _visit(chart, nature, column, row, found)
    while done < found:
        row, column = chart.frontier[done] // width, chart.frontier[done] % width
        done += 1
        x, y = column * SIDE + SIDE // 2, row * SIDE + SIDE // 2
        if is_within(_gap(x, west, east), _gap(y, south, north), reach):
            return True
        for east_step, north_step in ((1, 0), (0, 1), (-1, 0), (0, -1)):
            found = _visit(chart, nature, column + east_step, row + north_step, found)
    return False
