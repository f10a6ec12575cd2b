"""A battle as the entity table that every ruleset shows."""

import numpy as np

from wayfield_protocol.codes import Phase, RouterKind
from wayfield_protocol.entities import FACING_STEPS, IDLE, ROW, Rows
from wayfield_protocol.hex_board import centre
from wayfield_protocol.hex_scenario import FEATURE_KINDS
from wayfield_protocol.limits import FINE
from wayfield_sim.hexes.field import Field, Fighter
from wayfield_sim.hexes.turns import turn_order


def _fine_centre(place: int) -> tuple[int, int]:
    x, y = centre(place)
    return x * FINE, y * FINE


class View:
    """The stacks, then an entity for each hex that has a feature."""

    def __init__(self, field: Field) -> None:
        self._field = field
        scenario = field.scenario
        features = [(each, place) for each in scenario.features for place in each.hexes]
        self._places = [place for _, place in features]
        self._rows = np.zeros(len(scenario.stacks) + len(features), ROW)
        self._rows["id"] = np.arange(1, len(self._rows) + 1)
        self._rows["flags"] = IDLE
        creatures = list(scenario.creatures)
        for row, stack in zip(self._rows, scenario.stacks, strict=False):
            row["kind"], row["owner"] = creatures.index(stack.kind), stack.owner
            row["facing"] = stack.owner * FACING_STEPS // 2
        for row, (feature, place) in zip(self._rows[len(scenario.stacks) :], features, strict=True):
            row["kind"] = len(creatures) + FEATURE_KINDS.index(feature.kind)
            row["owner"], row["hp"] = -1, 1
            row["x"], row["y"] = _fine_centre(place)

    def rows(self, player: int | None) -> Rows:
        field, rows = self._field, self._rows.copy()
        for fighter in field.living():
            self._describe(rows[fighter.id - 1], fighter)
        if not field.state.clock.over:
            for place, fighter in enumerate(turn_order(field), 1):
                rows[fighter.id - 1]["queue_place"] = place
        for place in field.hidden_from(player):
            rows[len(field.fighters) + self._places.index(place)]["hp"] = 0
        return rows[rows["hp"] > 0]

    def _describe(self, row: np.void, fighter: Fighter) -> None:
        state = self._field.state
        row["x"], row["y"] = _fine_centre(fighter.place)
        row["hp"], row["amount"] = fighter.troop.health, fighter.count
        if fighter.id != state.turn.stack:
            row["phase"] = Phase.DEFENDING if fighter.troop.defending else Phase.NONE
        elif not state.turn.order:
            row["phase"] = Phase.CHOOSING
        else:
            row["flags"], row["phase"], row["router"] = 0, Phase.MOVING, RouterKind.HEX
            row["order"], row["target"] = state.turn.order, state.turn.target
            goal = state.route[state.turn.steps - 1].place
            row["goal_x"], row["goal_y"] = _fine_centre(int(goal))
