"""The numbers that kernels, snapshots and replays share.

Stored replays hold these values, so members are only ever appended. On the wire, events and
refusals carry a member's name in lower case.
"""

from enum import IntEnum, auto

from wayfield_protocol.orders import OrderType as OrderType  # declared beside the orders

# A pathing cell is a byte of these channels. They are the bits of a Warcraft III path map.
NO_WALK = 0x02
NO_FLY = 0x04
NO_BUILD = 0x08
NO_SWIM = 0x40
CHANNELS = NO_WALK | NO_FLY | NO_BUILD | NO_SWIM
DECK = 0x01  # in a footprint only: opens the ground below it to walkers


class MoveClass(IntEnum):
    """Which channel stops a body. An amphibious one is stopped only by walk and swim together."""

    GROUND = 0
    AIR = auto()
    SEA = auto()
    AMPHIBIOUS = auto()


class Resource(IntEnum):
    """A game's own resources take the codes after these: see `resources.names_by_code`."""

    NONE = 0
    GOLD = auto()
    LUMBER = auto()


class Phase(IntEnum):
    """The part of its order that an entity is in."""

    NONE = 0
    MOVING = auto()
    CHASING = auto()
    FIGHTING = auto()
    FOLLOWING = auto()
    HOLDING = auto()
    TO_MINE = auto()
    AT_MINE = auto()
    IN_MINE = auto()
    TO_TREE = auto()
    CHOPPING = auto()
    RETURNING = auto()
    TO_SITE = auto()
    WORKING = auto()  # building or repairing
    TRAINING = auto()
    CHOOSING = auto()  # a hex stack whose turn it is
    DEFENDING = auto()
    RESEARCHING = auto()
    CASTING = auto()  # on its way into range


class Wait(IntEnum):
    """What an entity with an order is standing still for."""

    NONE = 0
    ROUTE = auto()  # its turn in the route queue
    TURNING = auto()
    UNIT = auto()  # the unit in `blocker`
    TERRAIN = auto()
    MINE = auto()  # its turn in the mine
    DEPOT = auto()  # a depot that it can reach, or its turn there after the unit in `blocker`
    FOOD = auto()
    EXIT = auto()  # room to come out of a building
    PROPULSION = auto()  # a script set its propulsion window to zero
    LEADER = auto()  # the unit it follows


class RouterKind(IntEnum):
    """Which router made the path that a unit is walking."""

    NONE = 0
    DIRECT = auto()
    SEARCH = auto()
    FIELD = auto()
    SECTORS = auto()
    HULL = auto()
    HEX = auto()


class EventType(IntEnum):
    NONE = 0
    ORDER_REFUSED = auto()
    ORDER_DONE = auto()
    ORDER_FAILED = auto()
    ROUTE_WAIT_BEGIN = auto()
    ROUTE_WAIT_END = auto()
    DEPOSITED = auto()
    RETARGETED = auto()
    NO_DEPOT = auto()
    CARGO_LOST = auto()
    SPAWNED = auto()
    DIED = auto()
    BUILD_STARTED = auto()
    BUILD_DONE = auto()
    TRAINED = auto()
    DISPLACED = auto()
    ENCLOSED = auto()
    TELEPORTED = auto()
    DEFEATED = auto()
    MATCH_OVER = auto()
    TURN_BEGAN = auto()
    STEPPED = auto()
    DAMAGED = auto()
    BLOCKED = auto()
    GRANTED = auto()
    OWNER_CHANGED = auto()
    HEALED = auto()
    CAST = auto()
    RESEARCHED = auto()


class Reason(IntEnum):
    NONE = 0
    # Why an order is refused.
    NOT_YOUR_UNIT = auto()  # also an id that is dead or was never made
    NO_SUCH_TARGET = auto()  # also one that the team cannot see
    WRONG_TARGET = auto()
    NOT_CAPABLE = auto()
    OFF_MAP = auto()
    UNKNOWN_KIND = auto()
    NO_SUCH_PLAYER = auto()
    SCRIPT_ONLY = auto()
    BAD_VALUE = auto()
    NOT_ENOUGH_GOLD = auto()
    NOT_ENOUGH_LUMBER = auto()
    NOT_ENOUGH_FOOD = auto()
    SITE_BLOCKED = auto()
    NO_CARGO = auto()
    QUEUE_FULL = auto()
    ENTITY_LIMIT = auto()
    OUT_OF_GAME = auto()
    # Why an order ends, or a worker changes target.
    ARRIVED = auto()
    SETTLED = auto()
    CLOSEST_REACHABLE = auto()
    ROUTE_UNREACHABLE = auto()
    ROUTE_GOAL_OUT_OF_RANGE = auto()
    MOVEMENT_BLOCKED = auto()
    TARGET_GONE = auto()
    TARGET_LOST = auto()
    NO_TREE = auto()
    # Why an entity or a player is gone.
    KILLED = auto()
    DEPLETED = auto()
    REMOVED = auto()
    RESIGNED = auto()
    # Which resource an event is about.
    GOLD = auto()
    LUMBER = auto()
    # Why a hex battle refuses an order.
    NOT_YOUR_TURN = auto()
    OUT_OF_RANGE = auto()
    HEX_TAKEN = auto()
    ALREADY_WAITED = auto()
    # Which rule chose a hex step.
    SHORTEST = auto()
    STRAIGHTEST = auto()
    PRIORITY = auto()
    FLIGHT = auto()
    # What hurt a hex stack, or ended its turn or the battle.
    MELEE = auto()
    RETALIATION = auto()
    FIRE_WALL = auto()
    QUICKSAND = auto()
    DEADLINE = auto()
    # Why training ends, or an unfinished building is gone.
    CANCELLED = auto()
    # Why nothing of a kind can be made yet.
    MISSING_REQUIREMENT = auto()
    # Why a match is over: one of the scenario's wins, or a script's word.
    OBJECTIVE = auto()
    DECLARED = auto()
    # Why research or a cast is refused, or a summoned unit is gone.
    UNKNOWN_NAME = auto()
    ALREADY_RESEARCHED = auto()
    NOT_ENOUGH_ENERGY = auto()
    COOLING_DOWN = auto()
    EXPIRED = auto()
