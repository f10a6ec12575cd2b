"""What a team knows."""

import numpy as np
import pytest

from tests.sim.stage import Stage, peasant, terrain, thing
from wayfield_protocol.entities import REMEMBERED
from wayfield_sim.compiler.jit import entry
from wayfield_sim.compiler.store import Pool, grow
from wayfield_sim.world.vision import TILE_SHIFT, look_from, make_vision

pytestmark = pytest.mark.usefixtures("each_model")

WIDE = terrain(160, 48)


def shown(stage, player=0):
    return {int(row["id"]): row for row in stage.sim.observe(player)}


def test_a_team_sees_what_is_near_any_of_its_members_and_none_of_their_orders():
    units = [peasant(200, 400), peasant(4000, 400, 1), peasant(2200, 400, 2), peasant(4400, 400, 2)]
    stage = Stage(units, WIDE, [{"team": 0}, {"team": 0}, {}], fog=True)
    stage.order("move", 4, 2, to=[4500, 900])
    stage.step()
    assert list(shown(stage)) == [1, 2, 4]
    assert (shown(stage)[4]["order"], shown(stage, 2)[4]["order"]) == (0, 1)


def test_fixtures_show_as_last_seen_until_someone_looks():
    stage = Stage(
        [peasant(2400, 400), thing("farm", 3008, 384, 1), thing("tree", 4800, 384)], WIDE, fog=True
    )
    assert shown(stage)[3]["flags"] == REMEMBERED and not shown(stage)[2]["flags"] & REMEMBERED
    stage.script("set_position", 1, to=[200, 400])
    stage.step()
    stage.script("remove", target=2)
    stage.script("remove", target=3)
    stage.script("spawn", kind="farm", owner=1, at=[3008, 896])
    stage.step()
    assert list(shown(stage)) == [1, 2, 3] and shown(stage)[2]["hp"] == 500
    assert stage.sim.events_for(0, stage.events[-3:]) == []
    stage.script("set_position", 1, to=[2600, 600])
    stage.step()
    assert list(shown(stage)) == [1, 3, 4]


def test_an_unseen_target_is_refused_like_one_that_never_was():
    stage = Stage([thing("footman", 200, 400, 0), peasant(4000, 400, 1)], WIDE, fog=True)
    stage.order("attack", 1, target=2)
    stage.order("attack", 1, target=99)
    stage.step()
    assert stage.reasons("order_refused") == ["no_such_target"] * 2


def test_a_chase_that_loses_sight_goes_to_where_the_target_was_last_seen():
    stage = Stage([thing("footman", 200, 400, 0), peasant(1200, 400, 1)], WIDE, fog=True)
    stage.order("attack", 1, target=2)
    stage.step()
    stage.script("set_position", 2, to=[4800, 1400])
    stage.settle(60)
    assert stage.at(1) == (1200, 400) and stage.reasons("order_failed") == ["target_lost"]


def test_a_hidden_unit_on_a_site_fails_the_order_on_arrival():
    stage = Stage(
        [peasant(200, 400), peasant(3008, 384, 1)], WIDE, [{"gold": 99, "lumber": 99}], fog=True
    )
    stage.order("build", 1, kind="farm", at=[3008, 384])
    assert stage.settle(200) > 100
    assert not stage.of("order_refused") and stage.reasons("order_failed") == ["site_blocked"]


@pytest.mark.parametrize("seed", range(3))
def test_moving_a_disc_of_sight_equals_drawing_it_afresh(seed):
    rng, look = np.random.default_rng(seed), entry(look_from)
    vision = make_vision(30 << TILE_SHIFT, 20 << TILE_SHIFT, 1)
    grow(vision, Pool.ENTITIES, 2)
    rows, columns = np.mgrid[:21, :31]
    for move in range(400):
        if move % 8 == 0:
            x, y, radius = rng.integers(0, (31, 21, 12)).tolist()
        else:  # to a neighbouring tile, as a walker does
            x, y = np.clip(np.add((x, y), rng.integers(-1, 2, 2)), 0, (30, 20)).tolist()
        look(vision, 1, 0, x << TILE_SHIFT, y << TILE_SHIFT, radius)
        inside = (columns - x) ** 2 + (rows - y) ** 2 <= radius * radius + radius
        assert (vision.watchers[0] == (inside & (radius > 0))).all()
