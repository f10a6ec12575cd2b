"""World units and every limit that outside input is held to."""

CELL = 32  # world units along a pathing cell
TILE = 4  # cells along a height tile
FINE = 256  # positions are whole multiples of 1/FINE world unit
TICKS_PER_SECOND = 10

MAP_CELLS_MAX = 2048  # along each side
ORIGIN_MAX = 1 << 20  # keeps fine positions inside 32 bits
ENTITIES_MAX = 131_072  # made in one match, the dead included
PLAYERS_MAX = 24
KINDS_MAX = 256
KIND_NAME_MAX = 24
RESOURCES_MAX = 8
WINS_MAX = 16
META_BYTES_MAX = 16 * 1024  # one `meta` table, as JSON
KIND_ABILITIES_MAX = 8  # each has a bit of the `cooling` and `autocast` columns
FOOTPRINT_CELLS_MAX = 64  # along each side
RADIUS_MAX = 128
SPEED_MIN = 10
SPEED_MAX = 1200  # world units a second
REACH_MAX = 4096  # sight, weapon range and the like
AMOUNT_MAX = 1_000_000_000
TICKS_MAX = 1_000_000_000
NAME_MAX = 64
SELECTION_MAX = 16_384  # units in one order
REVEALS_MAX = 64  # areas that scripts have revealed, at one time
ORDER_QUEUE_MAX = 16  # orders waiting behind a unit's present one
CLIENT_FRAME_BYTES_MAX = 256 * 1024
UNPACKED_BYTES_MAX = 256 * 1024 * 1024  # one archive member, replay record or saved state

assert (ORIGIN_MAX + MAP_CELLS_MAX * CELL) * FINE < 1 << 31
assert SELECTION_MAX * 5 < CLIENT_FRAME_BYTES_MAX  # an id packs into five bytes at most
