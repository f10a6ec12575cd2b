"""What a stack was doing at one tick of a battle, and which rule chose each step of its move."""

from collections.abc import Iterable, Iterator

import msgspec

from wayfield_lab.routes.hex_steps import ExplainedStep, directions
from wayfield_lab.words import counted
from wayfield_protocol.codes import Phase
from wayfield_protocol.events import Event
from wayfield_protocol.hex_board import NOWHERE, hex_at
from wayfield_protocol.hex_scenario import HexScenario
from wayfield_protocol.limits import FINE
from wayfield_protocol.replay_file import Frame

_EVENTS_SHOWN = 6
_HARMS = {"melee": "stack {}'s blow", "retaliation": "stack {}'s retaliation", "fire_wall": "fire"}


class StackMove(msgspec.Struct):
    """One turn's move. `ending` is the reason of its last event, if it has one."""

    tick: int  # of the first step
    start: int
    steps: list[ExplainedStep] = []
    target: int = 0
    ending: str | None = None
    over: bool = False

    def lines(self) -> Iterator[str]:
        aim = f", to strike stack {self.target}" if self.target else ""
        yield f"move from hex {self.start}{aim}: {directions(self.steps)}"
        for tick, step in enumerate(self.steps, self.tick):
            yield f"  tick {tick:<5} {step.line()}"
        if self.ending == "quicksand":
            yield "  cut short by quicksand that its side could not see"


class StackExplanation(msgspec.Struct, frozen=True, tag_field="ruleset", tag="hex"):
    """`move` is the one in progress at `tick`, told to its end, or else the last before it."""

    tick: int
    entity: int
    kind: str
    owner: int
    hex: int | None  # None once it is dead
    count: int
    state: str
    move: StackMove | None
    events: list[Event]

    def lines(self) -> Iterator[str]:
        where = "" if self.hex is None else f", {self.count} on hex {self.hex}"
        yield f"tick {self.tick}: stack {self.entity} ({self.kind}, player {self.owner}{where})"
        yield self.state
        yield from self.move.lines() if self.move else ["it has not moved yet"]
        if self.events:
            yield "lately"
        yield from (f"  tick {event.tick:<5} {_told(event)}" for event in self.events)


def _told(event: Event) -> str:
    if event.type == "damaged":
        harm = _HARMS.get(event.reason or "", "something").format(event.target)
        return f"lost {counted(event.amount, 'hit point')} to {harm}"
    if event.type == "turn_began":
        return f"its turn began, in round {event.amount}"
    if event.reason == "deadline":
        return "had no order by its deadline, so it defended"
    what = f"{event.order} {event.type.removeprefix('order_')}" if event.order else event.type
    return f"{what}: {event.reason}" if event.reason else what


def _place(frame: Frame, unit: int) -> int:
    found = frame.rows[frame.rows["id"] == unit][["x", "y"]].tolist()
    return next((hex_at((x / FINE, y / FINE)) for x, y in found), NOWHERE)


def _state(frame: Frame, unit: int) -> str:
    rows = frame.rows
    active = rows["id"][(rows["phase"] == Phase.CHOOSING) | (rows["phase"] == Phase.MOVING)]
    own = rows[rows["id"] == unit][["phase", "queue_place"]].tolist()
    if not own:
        return "it is dead"
    phase, place = own[0]
    if not len(active):
        return "the battle is over"
    if active[0] == unit:
        return (
            "it is moving" if phase == Phase.MOVING else "it is its turn, and it has no order yet"
        )
    stance = "it is defending; " if phase == Phase.DEFENDING else ""
    turn = f"is number {place} in line" if place else "has had its turn this round"
    return f"{stance}stack {active[0]} has the turn, and stack {unit} {turn}"


def _follow(move: StackMove | None, event: Event, start: int) -> StackMove | None:
    """The latest move, once this event of the stack's is taken into account."""
    if event.type == "stepped" and event.at:
        move = StackMove(event.tick, start) if move is None or move.over else move
        move.steps.append(ExplainedStep(hex_at(event.at), event.amount, event.reason or ""))
    elif move and not move.over and event.type in ("order_done", "order_failed"):
        move.target, move.ending, move.over = event.target, event.reason, True
    return move


def explain_stack(
    battle: HexScenario, frames: Iterable[Frame], unit: int, tick: int
) -> StackExplanation:
    """Explain one of the battle's stacks from consecutive frames that include `tick`."""
    move: StackMove | None = None
    events: list[Event] = []
    place = battle.stacks[unit - 1].hex
    for number, frame in enumerate(frames):
        if frame.tick > tick and (move is None or move.over):
            break
        own = [event for event in frame.events if event.entity == unit]
        for event in own:
            move = _follow(move, event, place)
        if own or number == 0:
            place = _place(frame, unit)
        if frame.tick <= tick:
            events += (event for event in own if event.type != "stepped")
            asked = frame
    stack, here = battle.stacks[unit - 1], _place(asked, unit)
    return StackExplanation(
        tick=tick,
        entity=unit,
        kind=stack.kind,
        owner=stack.owner,
        hex=None if here == NOWHERE else here,
        count=int(asked.rows["amount"][asked.rows["id"] == unit].sum()),
        state=_state(asked, unit),
        move=move,
        events=events[-_EVENTS_SHOWN:],
    )
