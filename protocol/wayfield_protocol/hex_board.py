"""The hex battlefield's geometry: 17 columns by 11 rows, numbered from the north-west corner.

row 0     0   1   2 ...  16        Even rows sit half a hex to the east.       6 / \\ 1
row 1  17  18  19 ...  33          Nothing stands in the first or last        5 |   | 2
row 2    34  35  36 ...  50        column. Directions count by priority.       4 \\ / 3
"""

from wayfield_protocol.fields import Point

COLUMNS = 17
ROWS = 11
HEXES = COLUMNS * ROWS
NOWHERE = -1

DIRECTIONS = ("NE", "E", "SE", "SW", "W", "NW")  # the highest priority first
_STEPS = ((-16, 1, 18, 17, -1, -17), (-17, 1, 17, 16, -1, -18))  # from an even and an odd row

# The board in world units.
HEX_WIDTH = 64
ROW_PITCH = 56
BOARD_WIDTH = 1120
BOARD_HEIGHT = 640
_TOP_ROW_Y = 600

TAILS = (-1, 1)  # for each side, what a two-hex creature adds to its hex to find its other one


def playable(place: int) -> bool:
    """Whether a creature may ever stand on this hex."""
    return 0 <= place < HEXES and 0 < place % COLUMNS < COLUMNS - 1


PLAYABLE = tuple(filter(playable, range(HEXES)))

NEIGHBOURS = tuple(
    tuple(
        place + step if playable(place) and playable(place + step) else NOWHERE
        for step in _STEPS[place // COLUMNS % 2]
    )
    for place in range(HEXES)
)
"""For each hex, the playable one in each direction, or NOWHERE."""


def distance(one: int, other: int) -> int:
    """The steps between two hexes on an empty board."""
    (row, column), (other_row, other_column) = divmod(one, COLUMNS), divmod(other, COLUMNS)
    down = other_row - row
    across = other_column - (other_row + 1) // 2 - (column - (row + 1) // 2)
    return (abs(across) + abs(down) + abs(across + down)) // 2


def covered(place: int, tail: int) -> set[int]:
    """The hexes under a creature. `tail` is 0 unless it covers two."""
    return {place, place + tail}


def places_touching(body: set[int], tail: int) -> set[int]:
    """Where a creature with this tail would be next to, or on, one of these hexes."""
    beside = {each for place in body for each in NEIGHBOURS[place] if each != NOWHERE}
    return set(filter(playable, beside | {each - tail for each in beside}))


def centre(place: int) -> tuple[int, int]:
    """The middle of a hex, in world units."""
    row, column = divmod(place, COLUMNS)
    shift = HEX_WIDTH // 2 if row % 2 else HEX_WIDTH
    return column * HEX_WIDTH + shift, _TOP_ROW_Y - row * ROW_PITCH


def hex_at(point: Point) -> int:
    """The hex under a world point; NOWHERE for one that is off the board or not finite."""
    if not (0 <= point[0] < BOARD_WIDTH and 0 <= point[1] < BOARD_HEIGHT):
        return NOWHERE
    x, y = int(point[0]), int(point[1])
    above = min(max((_TOP_ROW_Y - y) // ROW_PITCH, 0), ROWS - 2)
    nearest = []
    for first in (above * COLUMNS, (above + 1) * COLUMNS):
        west, middle = centre(first)
        column = min(max((x - west + HEX_WIDTH // 2) // HEX_WIDTH, 0), COLUMNS - 1)
        nearest.append(((x - west - column * HEX_WIDTH) ** 2 + (y - middle) ** 2, first + column))
    return min(nearest)[1]
