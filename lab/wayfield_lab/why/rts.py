"""Why a unit is doing what it is doing at a tick, told from the frames before it."""

import math
from collections.abc import Iterable, Iterator

import msgspec

from wayfield_lab.blockers import follow_blockers
from wayfield_lab.why.causes import Surroundings, route_queue
from wayfield_lab.why.combat import combat_facts
from wayfield_lab.why.history import (
    RECENT_TICKS,
    SHUFFLE_REACH,
    History,
    Moment,
    Row,
    because,
    row_of,
)
from wayfield_lab.words import code_name, counted, listed, point
from wayfield_protocol.codes import OrderType, Phase, RouterKind, Wait
from wayfield_protocol.entities import AGGRESSIVE, IDLE, NO_PATHING, PASSING, PASSIVE
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import Point
from wayfield_protocol.limits import FINE
from wayfield_protocol.replay_file import Frame
from wayfield_protocol.rulesets import AnyScenario

_MOMENTS_SHOWN = 12
_GIVEN_UP_SHOWN = 5
_LINKS_SHOWN = 6
_SHUFFLE_TICKS_MIN = 30
_ROUTERS: dict[int, str] = {
    RouterKind.DIRECT: "The line was clear, so its route is direct, with no search.",
    RouterKind.SEARCH: "Its route came from its own bounded A* search.",
    RouterKind.FIELD: "Its route comes from a shared flow field.",
    RouterKind.SECTORS: "Its route came from the sector and portal search.",
    RouterKind.HULL: "Its route goes round the convex hull of the units standing in its way.",
}


class GivenUp(msgspec.Struct, frozen=True):
    tick: int
    target: int
    reason: str | None


class Explanation(msgspec.Struct):
    """The facts, and the same in `sentences`. Of a dead entity, the facts are its last."""

    tick: int
    unit: int
    kind: str
    owner: int | None
    alive: bool
    at: Point
    order: str
    phase: str
    wait: str
    target: int
    goal: Point | None
    router: str
    queue_place: int  # in the route queue, from 1
    still_since: int
    blockers: list[int]  # the first blocks the unit, the second blocks the first, and so on
    cycle: list[int]  # the end of that chain, if it closes on itself
    given_up: list[GivenUp]
    history: list[Moment]
    sentences: list[str]
    seen_from: int = 0  # the first tick that was looked at; `still_since` is no earlier
    route_length: float | None = None  # to `goal`, by the shortest way

    def lines(self) -> Iterator[str]:
        yield from self.sentences
        yield ""
        yield "Recent history:"
        for each in self.history:
            yield f"  {each.text}" if each.before else f"  tick {each.tick:>5}  {each.text}"


def explain(scenario: AnyScenario, frames: Iterable[Frame], unit: int) -> Explanation:
    """Explain a unit at the last of one or more consecutive frames, live or recorded."""
    return explained(scenario, History(frames, unit), unit)


def explained(
    scenario: AnyScenario, past: History, unit: int, around: Surroundings | None = None
) -> Explanation:
    """With `around` it gives lengths on foot, which may take a search of the whole map."""
    if not past.rows:
        raise InputError(f"there is no entity {unit} at tick {past.last.tick}, or shortly before")
    last_seen, row = past.rows[-1]
    alive = last_seen == past.last.tick
    chain, cycle = _chain(past, row) if alive else ([], [])
    facts = Explanation(
        tick=past.last.tick,
        unit=unit,
        kind=list(scenario.kinds)[row["kind"]],
        owner=None if row["owner"] < 0 else row["owner"],
        alive=alive,
        at=(row["x"] / FINE, row["y"] / FINE),
        order=code_name(OrderType, row["order"]),
        phase=code_name(Phase, row["phase"]),
        wait=code_name(Wait, row["wait"]),
        target=row["target"],
        goal=(row["goal_x"] / FINE, row["goal_y"] / FINE)
        if row["goal_x"] | row["goal_y"]
        else None,
        router=code_name(RouterKind, row["router"]),
        queue_place=row["queue_place"],
        still_since=past.within_since(0),
        blockers=[each["id"] for each in chain],
        cycle=cycle,
        given_up=[
            GivenUp(event.tick, event.target, event.reason)
            for event in past.events
            if event.type == "retargeted"
        ],
        history=past.moments()[-_MOMENTS_SHOWN:],
        sentences=[],
        seen_from=past.rows[0][0],
    )
    walks = alive and bool(scenario.kinds[facts.kind].movement)
    if around and walks and facts.goal:
        facts.route_length = around.route_length()
    facts.sentences += _identity(facts, past, row)
    if alive:
        facts.sentences += _task(facts, past, row)
        facts.sentences += combat_facts(scenario, past, row)
        facts.sentences += around.way_home() if around and walks else ()
        facts.sentences += _standing(facts, past, row) if walks else ()
        if row["wait"] == Wait.ROUTE:
            facts.sentences += route_queue(scenario, past, row)
        facts.sentences += _barrier(facts, past, row)
        facts.sentences += _jam(facts, past, chain)
    for each in facts.given_up[-_GIVEN_UP_SHOWN:]:
        gave_up = f"At tick {each.tick} it gave up {past.name(each.target)}"
        facts.sentences.append(f"{gave_up}: {because(each.reason)}.")
    return facts


def _shuffle_ticks(past: History, row: Row) -> int:
    """How long a unit with an order has kept to one spot, if that is too long for traffic."""
    ticks = past.last.tick - past.within_since(SHUFFLE_REACH * FINE)
    return ticks if ticks >= _SHUFFLE_TICKS_MIN and row["goal_x"] | row["goal_y"] else 0


def _chain(past: History, row: Row) -> tuple[list[Row], list[int]]:
    """In a jam, units shuffle and their waits flicker, so recent blockers count there too."""
    memory = RECENT_TICKS if _shuffle_ticks(past, row) else 1
    ids, cycle = follow_blockers(row["id"], lambda entity: past.blocker_of(entity, memory))
    return [found for each in ids if (found := row_of(past.last, each))], cycle


def _identity(facts: Explanation, past: History, row: Row) -> Iterator[str]:
    owner = "neutral" if facts.owner is None else f"player {facts.owner}"
    who, at = f"{past.name(facts.unit)} ({owner})", point(row["x"], row["y"])
    if not facts.alive:
        yield f"At tick {facts.tick}, {who} is gone."
        yield f"It was last seen at {at}, at tick {past.rows[-1][0]}."
    elif row["carrying"]:
        names = dict(enumerate(past.last.resource_names))
        load = f"{row['amount']} {names.get(row['carrying'], row['carrying'])}"
        yield f"At tick {facts.tick}, {who} is at {at}, carrying {load}."
    else:
        yield f"At tick {facts.tick}, {who} is at {at}."


def _task(facts: Explanation, past: History, row: Row) -> Iterator[str]:
    if row["order"]:
        yield f"Its order is {facts.order}, and it is {past.doing(row)}."
        if past.ordered_tick and all(each["order"] == row["order"] for _, each in past.rows):
            yield f"It was given that order at tick {past.ordered_tick}."
    else:
        yield f"It has no order{', and is ' + past.doing(row) if row['phase'] else ''}."
        ends = [event for event in past.events if event.type in ("order_done", "order_failed")]
        if ends:
            last, verb = ends[-1], "failed" if ends[-1].type == "order_failed" else "ended"
            cause = f": {because(last.reason)}" if last.reason else ""
            yield f"Its {last.order} order {verb} at tick {last.tick}{cause}."
    if facts.goal:
        distance = round(math.dist(facts.at, facts.goal))
        ends_at = f"Its route ends at {point(row['goal_x'], row['goal_y'])}, {distance:,} away"
        on_foot = round(facts.route_length or 0)
        yield f"{ends_at}, and {on_foot:,} on foot." if on_foot > distance else f"{ends_at}."
    if row["router"] in _ROUTERS:
        yield _ROUTERS[row["router"]]
    if row["flags"] & PASSIVE:
        yield "Its stance is passive, so it fights only when it is told to."
    elif row["flags"] & AGGRESSIVE:
        yield "Its stance is aggressive, so it has no post to go back to."
    if row["flags"] & NO_PATHING:
        yield "A script has switched its collision off."
    elif row["flags"] & PASSING:
        yield "For now it passes through other units."


def _standing(facts: Explanation, past: History, row: Row) -> Iterator[str]:
    ticks, waiting = facts.tick - facts.still_since, past.waiting(row)
    if ticks:
        least = "at least " if facts.still_since == past.edge > 0 else ""
        stood = f"It has not moved for {least}{counted(ticks, 'tick')}"
        yield f"{stood}, and is {waiting}." if waiting else f"{stood}."
    elif waiting:
        yield f"It is {waiting}."
    elif len(past.rows) > 1 and row["flags"] & IDLE and past.rows[-2][1]["flags"] & IDLE:
        yield "It is making way for others, or going back to its place."
    elif row["blocker"]:
        yield f"It is on the move, but held up by {past.name(row['blocker'])}."
    elif len(past.rows) > 1:
        yield "It is on the move."
    if (shuffled := _shuffle_ticks(past, row)) > ticks + _SHUFFLE_TICKS_MIN:
        span = f"{'at least ' if facts.tick - shuffled == past.edge > 0 else ''}{shuffled} ticks"
        yield f"It has been shuffling within {SHUFFLE_REACH} of this spot for {span}."
    if row["wait"] == Wait.MINE:
        rows = past.last.rows
        queue = int(((rows["target"] == row["target"]) & (rows["wait"] == Wait.MINE)).sum())
        yield f"The queue there holds {counted(queue, 'worker')}."


def _barrier(facts: Explanation, past: History, row: Row) -> Iterator[str]:
    """What a `blocked` event said, if the unit has waited there ever since."""
    since = past.within_since(SHUFFLE_REACH * FINE)
    told = [event for event in past.events if event.type == "blocked" and event.tick >= since]
    if told and row["wait"] == Wait.UNIT:
        found = f"At tick {told[-1].tick} it found its way barred by {past.name(told[-1].target)}"
        yield f"{found}, which need not move. It keeps its order."


def _jam(facts: Explanation, past: History, chain: list[Row]) -> Iterator[str]:
    if chain:
        names = [past.name(each) for each in (facts.unit, *facts.blockers)]
        if len(names) > _LINKS_SHOWN:
            names[_LINKS_SHOWN - 2 : -1] = [f"{len(names) - _LINKS_SHOWN + 1} more"]
        again = [past.name(facts.cycle[0])] if facts.cycle else []
        yield f"Who waits for whom: {' -> '.join(names + again)}."
    if facts.cycle:
        circle = f"Units {listed(facts.cycle)} wait for each other in a cycle"
        yield f"{circle}, so none of them moves until one gives way."
    elif chain and not (chain[-1]["order"] or chain[-1]["flags"] & IDLE):  # an enemy, under fog
        yield f"At the head of that chain is {past.name(chain[-1]['id'])}, whose orders are secret."
    elif chain:
        head = chain[-1]
        state = listed(filter(None, (past.doing(head), past.waiting(head))))
        owner = "" if head["owner"] == facts.owner else " belongs to someone else and"
        yield f"At the head of that chain, {past.name(head['id'])}{owner} is {state}."
