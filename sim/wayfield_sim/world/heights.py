"""How high things stand, in world units. Height is shown, but never affects movement."""

from wayfield_protocol.codes import MoveClass
from wayfield_protocol.scenario import HEIGHT_STEPS
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import CELL_SHIFT
from wayfield_sim.terrain.footprints import deck_under
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of

_TILE_SHIFT = CELL_SHIFT + 2
_TILE = 1 << _TILE_SHIFT


@kernel
def ground_height(world: World, x: int, y: int) -> int:
    """The terrain's height, blended from the four corners of its tile."""
    corners = world.ground_z
    row, column = y >> _TILE_SHIFT, x >> _TILE_SHIFT
    east, north = x & (_TILE - 1), y & (_TILE - 1)
    low = corners[row, column] * (_TILE - east) + corners[row, column + 1] * east
    high = corners[row + 1, column] * (_TILE - east) + corners[row + 1, column + 1] * east
    return ((low * (_TILE - north) + high * north) >> (2 * _TILE_SHIFT)) // HEIGHT_STEPS


@kernel
def _deck_top(world: World, deck: Entity) -> int:
    fixture = world.fixtures[deck.id]
    return fixture.deck_z + fixture.level * traits_of(world, deck).lift


@kernel
def height_of(world: World, entity: Entity) -> int:
    """The highest surface that holds the entity up, plus a flyer's altitude."""
    traits, x, y = traits_of(world, entity), entity.x, entity.y
    z = ground_height(world, x, y)
    if not traits.mobile:
        is_deck = world.outlines[world.fixtures[entity.id].shape].deck
        return _deck_top(world, entity) if is_deck else z
    if traits.hovers or traits.move_class != MoveClass.GROUND:
        nearest = world.water_z[(y + _TILE // 2) >> _TILE_SHIFT, (x + _TILE // 2) >> _TILE_SHIFT]
        z = max(z, nearest // HEIGHT_STEPS)
    if traits.move_class == MoveClass.SEA:
        return z
    for place in range(world.counters.decks):
        deck = world.entities[world.decks[place]]
        under = world.fixtures[deck.id]
        margin = traits.radius if traits_of(world, deck).lift else 0
        if deck.alive and deck_under(
            world.terrain, under.shape, under.cell_x, under.cell_y, x, y, margin
        ):
            z = max(z, _deck_top(world, deck))
    return z + traits.height
