"""Every order, as a typed class that converts to and from a dict of the same shape."""

from enum import IntEnum, auto
from functools import cache
from typing import Annotated, Any

from msgspec import Meta, field, to_builtins
from msgspec.structs import force_setattr

from wayfield_protocol.fields import Amount, EntityId, PlayerId, Point, Schema, checked
from wayfield_protocol.game_data import (
    CHAT_MAX,
    PUBLIC_VARS_MAX,
    VARS_MAX,
    StoredVar,
    VarName,
    plain_data,
    plain_text,
)
from wayfield_protocol.limits import AMOUNT_MAX, NAME_MAX, PLAYERS_MAX, SELECTION_MAX, TICKS_MAX

Units = Annotated[tuple[EntityId, ...], Meta(min_length=1, max_length=SELECTION_MAX)]
_HP_MAX = 1_000_000
Kind = Annotated[str, Meta(max_length=NAME_MAX)]


class OrderType(IntEnum):
    """An order's tag in capitals. Replays hold these numbers, so members are only appended."""

    NONE = 0
    MOVE = auto()
    ATTACK_MOVE = auto()
    PATROL = auto()
    ATTACK = auto()
    FOLLOW = auto()
    HARVEST = auto()
    REPAIR = auto()
    USE_GATE = auto()
    STOP = auto()
    HOLD = auto()
    RETURN_RESOURCES = auto()
    BUILD = auto()
    TRAIN = auto()
    RALLY = auto()
    RESIGN = auto()
    SPAWN = auto()
    REMOVE = auto()
    SET_POSITION = auto()
    SET_XY = auto()
    SET_PROP_WINDOW = auto()
    SET_PATHING = auto()
    SET_ELEVATOR = auto()
    HEX_MOVE = auto()
    WAIT = auto()
    DEFEND = auto()
    CANCEL = auto()
    STANCE = auto()
    SET_HP = auto()
    SET_OWNER = auto()
    GRANT = auto()
    SET_STOCK = auto()
    REVEAL = auto()
    END_MATCH = auto()
    RESEARCH = auto()
    CAST = auto()
    AUTOCAST = auto()


class BaseOrder(Schema, frozen=True, tag_field="type"):
    @property
    def type(self) -> str:
        """The order's name, as a dict of the same shape has it."""
        return str(self.__struct_config__.tag)


class _OrderOptions(BaseOrder, frozen=True, kw_only=True):
    partial: bool = False  # leave out the units that are dead or unable, and let the rest obey


class UnitOrder(_OrderOptions, frozen=True):
    units: Units


class PointOrder(UnitOrder, frozen=True):
    to: Point
    queue: bool = False


class TargetOrder(UnitOrder, frozen=True):
    target: EntityId
    queue: bool = False


class Move(PointOrder, frozen=True, tag="move"):
    """Walk to a point. A group gets a formation slot each."""

    facing: float | None = None  # to end with, in degrees anticlockwise from east


class AttackMove(PointOrder, frozen=True, tag="attack_move"):
    """Walk to a point, fighting whatever comes into reach on the way."""


class Patrol(PointOrder, frozen=True, tag="patrol"):
    """Attack-move between here and a point until told otherwise."""


class Rally(UnitOrder, frozen=True, tag="rally"):
    """Send the units that these buildings train to a point, a mine or tree, or a unit to follow."""

    to: Point | None = None
    queue: bool = False
    target: EntityId | None = None

    def __post_init__(self) -> None:
        if (self.to is None) == (self.target is None):
            raise ValueError("a rally takes either `to` or `target`")


class Attack(TargetOrder, frozen=True, tag="attack"):
    """Chase a target and fight it."""


class Follow(TargetOrder, frozen=True, tag="follow"):
    """Stay near a target."""


class Harvest(TargetOrder, frozen=True, tag="harvest"):
    """Work a mine or a tree, carrying each load to the nearest depot."""


class Repair(TargetOrder, frozen=True, tag="repair"):
    """Mend a friendly building, or carry on building an unfinished one."""


class UseGate(TargetOrder, frozen=True, tag="use_gate"):
    """Walk into a Way Gate and come out at its exit."""


class Stop(UnitOrder, frozen=True, tag="stop"):
    """Drop every order. A building's training is refunded."""

    queue: bool = False


class Hold(UnitOrder, frozen=True, tag="hold"):
    """Stand fast: fight what is in range, but never chase or step aside."""

    queue: bool = False


class Stance(UnitOrder, frozen=True, tag="stance"):
    """Set how far units go in fights of their own: "guard", "aggressive" or "passive"."""

    value: Annotated[str, Meta(max_length=NAME_MAX)]


class ReturnResources(UnitOrder, frozen=True, tag="return_resources"):
    """Carry the present load to a depot."""

    queue: bool = False


class Build(UnitOrder, frozen=True, tag="build"):
    """Put up a building. The first unit founds it and the others help."""

    kind: Kind
    at: Point
    queue: bool = False


class Train(UnitOrder, frozen=True, tag="train"):
    """Add a unit to each building's training queue. It always appends."""

    kind: Kind
    queue: bool = False


class Research(UnitOrder, frozen=True, tag="research"):
    """Add research to the queue of the least busy of these buildings. It always appends."""

    name: Kind
    queue: bool = False


class Cast(UnitOrder, frozen=True, tag="cast"):
    """Have each use an ability: on a target, at a point, or with neither on itself."""

    name: Kind
    target: EntityId | None = None
    at: Point | None = None
    queue: bool = False

    def __post_init__(self) -> None:
        if self.target is not None and self.at is not None:
            raise ValueError("a cast takes `target` or `at`, not both")


class Autocast(UnitOrder, frozen=True, tag="autocast"):
    """Switch the unbidden use of an ability on or off."""

    name: Kind
    value: bool


class Cancel(UnitOrder, frozen=True, tag="cancel"):
    """Refund one entry of each building's queue, from 0; with no index, an unfinished building."""

    index: int | None = None


class Resign(BaseOrder, frozen=True, tag="resign"):
    """Give up the match."""


class HexMove(UnitOrder, frozen=True, tag="hex_move"):
    """Hex battle: go to a hex by its number, and strike `target` from there if one is given."""

    hex: int
    target: EntityId | None = None


class WaitTurn(UnitOrder, frozen=True, tag="wait"):
    """Hex battle: put this turn off until the end of the round."""


class Defend(UnitOrder, frozen=True, tag="defend"):
    """Hex battle: spend the turn on a better defence, which lasts until the next one."""


class Spawn(BaseOrder, frozen=True, tag="spawn"):
    """Script: make an entity. `order` is its first, written without `units`."""

    kind: Kind
    at: Point
    owner: PlayerId | None = None
    hp: Annotated[int, Meta(ge=1, le=_HP_MAX)] | None = None
    order: dict[str, Any] | None = None

    def __post_init__(self) -> None:
        if self.order is not None:
            plain = to_builtins(self.follow_ups(0)[-1])
            force_setattr(self, "order", {key: plain[key] for key in plain if key != "units"})

    def follow_ups(self, entity: int) -> list["Order"]:
        """The orders that give the new entity its hit points and its first order."""
        given: list[Order] = [] if self.hp is None else [SetHp((entity,), self.hp)]
        if self.order is not None:
            given.append(checked(self.order | {"units": [entity]}, Order, "its first order"))
        return given


class Remove(BaseOrder, frozen=True, tag="remove"):
    """Script: take an entity out of the world."""

    target: EntityId


class SetPosition(UnitOrder, frozen=True, tag="set_position"):
    """Script: put units at the first free place on a spiral round a point."""

    to: Point


class SetXY(UnitOrder, frozen=True, tag="set_xy"):
    """Script: put units exactly at a point, legal or not."""

    to: Point


class SetPropWindow(UnitOrder, frozen=True, tag="set_prop_window"):
    """Script: set the propulsion window in degrees. At zero a unit turns but holds."""

    value: float


class SetPathing(UnitOrder, frozen=True, tag="set_pathing"):
    """Script: switch all collision off (false or 0) or on for these units."""

    value: bool | int


class SetElevator(UnitOrder, frozen=True, tag="set_elevator"):
    """Script: set elevators to level 1, 2 or 3."""

    value: int


class SetHp(UnitOrder, frozen=True, tag="set_hp"):
    """Script: set hit points, even above the kind's own. Zero kills."""

    value: Annotated[int, Meta(ge=0, le=_HP_MAX)]


class SetOwner(UnitOrder, frozen=True, tag="set_owner"):
    """Script: hand units or buildings over, without their orders. With no owner, to nobody."""

    owner: PlayerId | None = None


class Grant(BaseOrder, frozen=True, tag="grant"):
    """Script: add to a player's stock of one resource, or take from it as far as it goes."""

    owner: PlayerId
    resource: Annotated[str, Meta(max_length=NAME_MAX)]
    value: Annotated[int, Meta(ge=-AMOUNT_MAX, le=AMOUNT_MAX)]

    def applied_to(self, held: int) -> int:
        return max(0, held + self.value)


class SetStock(BaseOrder, frozen=True, tag="set_stock"):
    """Script: set a player's stock of one resource."""

    owner: PlayerId
    resource: Annotated[str, Meta(max_length=NAME_MAX)]
    value: Amount

    def applied_to(self, held: int) -> int:
        return self.value


StockOrder = Grant | SetStock


class Reveal(BaseOrder, frozen=True, tag="reveal"):
    """Script: let a player's team see the rectangle between two corners, for a time."""

    owner: PlayerId
    area: tuple[Point, Point]
    ticks: Annotated[int, Meta(ge=1, le=TICKS_MAX)] = 1


class EndMatch(BaseOrder, frozen=True, tag="end_match"):
    """Script: end the match with these winners, or in a draw."""

    winners: Annotated[tuple[PlayerId, ...], Meta(max_length=PLAYERS_MAX)] = ()


class Chat(BaseOrder, frozen=True, tag="chat"):
    """Say something to everyone, or to one's own team."""

    text: Annotated[str, Meta(min_length=1, max_length=CHAT_MAX)]
    team: bool = False

    def __post_init__(self) -> None:
        plain_text(str(self.text))


class _WithData(BaseOrder, frozen=True):
    data: Any

    def __post_init__(self) -> None:
        force_setattr(self, "data", plain_data(self.data))


class GameMessage(_WithData, frozen=True, tag="message"):
    """Send plain data to the game's script."""


class Tell(_WithData, frozen=True, tag="tell"):
    """Script: send plain data to one player, or to all."""

    owner: PlayerId | None = None


class SetVars(BaseOrder, frozen=True, tag="set_vars"):
    """Script: set some of the match's `vars`, or delete those given as null; and show some."""

    values: Annotated[dict[VarName, StoredVar | None], Meta(max_length=2 * VARS_MAX)] = field(
        default_factory=dict
    )
    public: Annotated[tuple[VarName, ...], Meta(max_length=PUBLIC_VARS_MAX)] = ()

    def __post_init__(self) -> None:
        plain_text("".join(map(str, (*self.values, *self.values.values(), *self.public))))


DataOrder = Chat | GameMessage | Tell | SetVars
"""These never reach a kernel or an entity, so they have no `OrderType`."""

PlayerOrder = (
    Move
    | AttackMove
    | Patrol
    | Attack
    | Follow
    | Harvest
    | Repair
    | UseGate
    | Stop
    | Hold
    | Stance
    | ReturnResources
    | Build
    | Train
    | Research
    | Cast
    | Autocast
    | Rally
    | Cancel
    | Resign
    | HexMove
    | WaitTurn
    | Defend
    | Chat
    | GameMessage
)
ScriptOrder = (
    Spawn
    | Remove
    | SetPosition
    | SetXY
    | SetPropWindow
    | SetPathing
    | SetElevator
    | SetHp
    | SetOwner
    | Grant
    | SetStock
    | Reveal
    | EndMatch
    | Tell
    | SetVars
)
Order = PlayerOrder | ScriptOrder


@cache
def code_of(order: type[BaseOrder]) -> OrderType:
    """The number by which kernels and snapshots know an order's class."""
    return OrderType[str(order.__struct_config__.tag).upper()]


def parse_order(order: Order | dict[str, Any]) -> Order:
    """Check an order's shape. Whether it is legal is the simulation's question."""
    return checked(order, Order, "malformed order")
