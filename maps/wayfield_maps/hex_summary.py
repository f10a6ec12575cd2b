"""The hex board as text, and the facts that `wayfield map info` prints of a battle."""

from collections.abc import Iterator, Mapping

import msgspec

from wayfield_protocol.hex_board import COLUMNS, ROWS, covered, playable
from wayfield_protocol.hex_scenario import FEATURE_KINDS, HexScenario

SIGNS = dict(zip(FEATURE_KINDS, "#~%^", strict=True))
LEGEND = "# obstacle   ~ moat   % quicksand   ^ fire wall   a1, b2 ... side and id of a stack"


def board_lines(battle: HexScenario, marks: Mapping[int, str]) -> Iterator[str]:
    """The board, each row after the number of its first playable hex. `marks` go on top."""
    signs = {place: SIGNS[each.kind] for each in battle.features for place in each.hexes}
    for number, stack in enumerate(battle.stacks, 1):
        body = covered(stack.hex, battle.creatures[stack.kind].tail(stack.owner))
        signs |= dict.fromkeys(body, f"{'ab'[stack.owner]}{number}")
    signs |= marks
    for row in range(ROWS):
        places = list(filter(playable, range(row * COLUMNS, (row + 1) * COLUMNS)))
        cells = "".join(f"{signs.get(place, '.'):^4}" for place in places)
        yield f"{places[0]:3}  {'' if row % 2 else '  '}{cells}".rstrip()


class StackFacts(msgspec.Struct):
    id: int
    kind: str
    owner: int
    hex: int
    count: int
    speed: int
    flies: bool
    wide: bool

    def line(self) -> str:
        traits = ", flies" * self.flies + ", two hexes" * self.wide
        name = f"{'ab'[self.owner]}{self.id}"
        return f"{name:10}{self.count} {self.kind} on hex {self.hex}, speed {self.speed}{traits}"


class HexSummary(msgspec.Struct, tag_field="ruleset", tag="hex"):
    name: str
    players: int
    stacks: list[StackFacts]
    features: dict[str, list[int]]
    board: list[str]

    def lines(self) -> Iterator[str]:
        yield f"name      {self.name}"
        yield "ruleset   hex; side a is player 0 and side b is player 1"
        yield from (stack.line() for stack in self.stacks)
        yield from ("", *self.board, "", LEGEND)


def summarise_battle(battle: HexScenario) -> HexSummary:
    stacks = [
        StackFacts(n, each.kind, each.owner, each.hex, each.count, of.speed, of.flies, of.wide)
        for n, each in enumerate(battle.stacks, 1)
        for of in [battle.creatures[each.kind]]
    ]
    features: dict[str, list[int]] = {kind: [] for kind in FEATURE_KINDS}
    for feature in battle.features:
        features[feature.kind] += feature.hexes
    board = list(board_lines(battle, {}))
    return HexSummary(battle.name, len(battle.players), stacks, features, board)
