"""One route on a battle's opening board, for `wayfield map route`."""

from collections.abc import Iterator
from functools import partial

import msgspec

from wayfield_lab.routes.hex_steps import ExplainedStep, directions
from wayfield_lab.routes.query import RouteAnswer, RouteQuery
from wayfield_lab.words import counted
from wayfield_maps.hex_picture import HexPicture
from wayfield_maps.hex_summary import LEGEND, board_lines
from wayfield_protocol.errors import InputError
from wayfield_protocol.hex_board import NOWHERE, hex_at, places_touching, playable
from wayfield_protocol.hex_scenario import HexScenario
from wayfield_sim.hexes.field import Field
from wayfield_sim.hexes.routes import Mover
from wayfield_sim.hexes.turns import deploy


class BoardRoute(msgspec.Struct, frozen=True, tag_field="ruleset", tag="hex"):
    start: int
    goal: int
    found: bool
    steps: list[ExplainedStep]
    directions: str
    cost: int  # the speed that it takes
    stack: int | None  # the one that stands on the start
    speed: int | None
    reach: list[int]
    strikes: int | None  # the stack on the goal

    def lines(self, battle: HexScenario) -> Iterator[str]:
        marks = {step.hex: str(step.direction or "G") for step in self.steps}
        yield from board_lines(battle, marks | {self.start: "S", self.goal: "G"})
        yield from ("", LEGEND, "S start   G goal   1 to 6 the direction that leads there", "")
        if not self.found:
            yield f"no route from hex {self.start} to hex {self.goal}"
            return
        end = f"beside stack {self.strikes}" if self.strikes else f"hex {self.goal}"
        way = f": {self.directions}" if self.steps else ""
        yield f"{counted(self.cost, 'hex', 'hexes')} from hex {self.start} to {end}{way}"
        if self.speed is not None:
            verdict = "within" if self.cost <= self.speed else "beyond"
            yield f"this is {verdict} stack {self.stack}'s speed of {self.speed}"
        yield from (f"  {step.line()}" for step in self.steps)

    def picture(self, battle: HexScenario, scale: int | None = None) -> HexPicture:
        picture = HexPicture(battle, scale, in_range=self.reach)
        picture.route(self.start, [step.hex for step in self.steps])
        picture.stacks()
        return picture


def parse_hex(text: str, option: str) -> int:
    """A playable hex, from its number or from a world point on it."""
    try:
        x, comma, y = text.partition(",")
        place = hex_at((float(x), float(y))) if comma else int(text)
    except ValueError:
        raise InputError(f"{option} takes a hex's number or X,Y, not {text!r}") from None
    if not playable(place):
        which = "that point" if place == NOWHERE and comma else f"hex {place}"
        raise InputError(f"{option} {text}: {which} is not on the battlefield")
    return place


def route_on_board(battle: HexScenario, start: int, goal: int) -> BoardRoute:
    """The route of the stack on `start` or, with none there, of a walker that covers one hex."""
    field = Field(battle, seed=0)
    deploy(field)
    standing = {place: each for each in field.living() for place in each.body}
    own, other = standing.get(start), standing.get(goal)
    mover = (
        field.mover(own)
        if own
        else Mover(
            start,
            field.obstacles | standing.keys(),
            field.stoppers,
            tie_break=battle.rules.tie_break,
        )
    )
    enemy = other if other and not (own and own.side == other.side) else None
    goals = places_touching(enemy.body, mover.tail) if enemy else {goal}
    route = field.router.route(mover, goals, enemy.place if enemy else goal)
    steps = [
        ExplainedStep(each.place, each.direction, each.rule.name.lower()) for each in route or ()
    ]
    return BoardRoute(
        start=mover.start,
        goal=goal,
        found=route is not None,
        steps=steps,
        directions=directions(steps),
        cost=mover.cost(route or []),
        stack=own.id if own else None,
        speed=own.creature.speed if own else None,
        reach=field.router.reach(mover, own.creature.speed) if own else [],
        strikes=enemy.id if enemy else None,
    )


def answer_route(battle: HexScenario, query: RouteQuery) -> RouteAnswer:
    route = route_on_board(battle, parse_hex(query.start, "--from"), parse_hex(query.goal, "--to"))
    return RouteAnswer(route.found, route, route.lines(battle), partial(route.picture, battle))
