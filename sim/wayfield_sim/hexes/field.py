"""A scenario and its state read together: who stands where, and what each side knows."""

from collections.abc import Iterator
from typing import Any

from wayfield_protocol.codes import EventType, Reason
from wayfield_protocol.events import Event
from wayfield_protocol.hex_board import covered, places_touching
from wayfield_protocol.hex_scenario import Creature, HexScenario
from wayfield_sim.hexes.routes import HexRouter, Mover
from wayfield_sim.hexes.state import StackState, empty_state


class Fighter:
    """One stack: its fixed facts beside its record in the state."""

    def __init__(self, number: int, side: int, creature: Creature, troop: StackState) -> None:
        self.id = number
        self.side = side
        self.creature = creature
        self.tail = creature.tail(side)
        self.troop = troop

    @property
    def place(self) -> int:
        return int(self.troop.place)

    @property
    def count(self) -> int:
        """The creatures still alive."""
        return -(-int(self.troop.health) // self.creature.hp)

    @property
    def body(self) -> set[int]:
        return covered(self.place, self.tail)

    def places_to_strike(self, target: "Fighter") -> set[int]:
        return places_touching(target.body, self.tail)


class Field:
    """What the rules work on. `events` gathers those of the step in progress."""

    def __init__(self, scenario: HexScenario, seed: int) -> None:
        self.scenario = scenario
        self.seed = seed
        self.state = empty_state(scenario)
        self.router = HexRouter()
        self.events: list[Event] = []
        self.obstacles = scenario.hexes_of("obstacle")
        self.stoppers = scenario.hexes_of("moat", "quicksand")
        self.fires = scenario.hexes_of("fire_wall")
        self.fighters = {
            number: Fighter(
                number, stack.owner, scenario.creatures[stack.kind], self.state.troops[number]
            )
            for number, stack in enumerate(scenario.stacks, 1)
        }

    def living(self) -> Iterator[Fighter]:
        return (each for each in self.fighters.values() if each.troop.health)

    def find(self, number: int) -> Fighter | None:
        """The living stack with this id."""
        fighter = self.fighters.get(number)
        return fighter if fighter and fighter.troop.health else None

    def sides_left(self) -> tuple[int, ...]:
        return tuple(sorted({each.side for each in self.living()}))

    def hidden_from(self, side: int | None) -> set[int]:
        """The other side's quicksand that nobody has stepped in yet."""
        if side is None or self.scenario.rules.fog is False:
            return set()
        laid = (each.hexes for each in self.scenario.features if each.owner not in (None, side))
        return {place for hexes in laid for place in hexes if not self.state.found[place]}

    def mover(self, fighter: Fighter) -> Mover:
        """The board as a stack sees it when it plans. Routes take no notice of fire."""
        others = (each.body for each in self.living() if each is not fighter)
        return Mover(
            fighter.place,
            self.obstacles.union(*others),
            self.stoppers - self.hidden_from(fighter.side),
            fighter.tail,
            fighter.creature.flies,
            self.scenario.rules.tie_break,
        )

    def report(
        self, what: EventType, who: Fighter | None, why: Reason = Reason.NONE, **details: Any
    ) -> None:
        if who:
            details |= {"entity": who.id, "player": who.side}
        reason = why.name.lower() if why else None
        tick = int(self.state.clock.tick)
        self.events.append(Event(what.name.lower(), tick, reason=reason, **details))
