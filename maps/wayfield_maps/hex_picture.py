"""A hex battlefield as it stands at the start, with the number of every hex."""

from wayfield_maps.picture import (
    DEEPS,
    GOLD,
    GROUND,
    INK,
    PAPER,
    PLANKS,
    ROCK,
    Picture,
    mix,
    player_colour,
)
from wayfield_protocol.hex_board import HEX_WIDTH, PLAYABLE, ROW_PITCH, centre, covered
from wayfield_protocol.hex_scenario import HexScenario

_FEATURES = {"obstacle": ROCK, "moat": DEEPS, "quicksand": PLANKS, "fire_wall": GOLD}
_CORNERS = ((0, 2), (1, 1), (1, -1), (0, -2), (-1, -1), (-1, 1))  # half widths, thirds of a row


def draw_battle(picture: Picture, battle: HexScenario) -> None:
    fills = {place: _FEATURES[each.kind] for each in battle.features for place in each.hexes}
    for stack in battle.stacks:
        body = covered(stack.hex, battle.creatures[stack.kind].tail(stack.owner))
        fills |= dict.fromkeys(body, player_colour(stack.owner))
    size = max(round(picture.pixels(HEX_WIDTH / 5)), 6)
    picture.draw.rectangle((0, 0, *picture.image.size), PAPER)
    for place in PLAYABLE:
        x, y = centre(place)
        corners = [(x + dx * HEX_WIDTH / 2, y + dy * ROW_PITCH / 3) for dx, dy in _CORNERS]
        picture.draw.polygon(list(map(picture.pixel, corners)), fills.get(place, GROUND), ROCK)
        picture.label((x, y + ROW_PITCH / 4), str(place), mix(INK, GROUND, 0.3), size)
    for stack in battle.stacks:
        x, y = centre(stack.hex)
        picture.label((x, y - ROW_PITCH / 8), f"{stack.count} {stack.kind}", size=size)
