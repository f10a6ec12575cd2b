"""Cases that both crowd models must pass, each within its own time."""

from tests.sim.stage import Stage, block, terrain


def settle_by_a_cliff(together, walk_ticks, rest_ticks):
    """Forty units that are sent to one point end near it, and then stand still."""
    stage = Stage(block("peasant", 100, 500, 5, 40, 48), terrain(64, 48, ("#", 44, 0, 64, 48)))
    everyone = list(range(1, 41))
    for units in [everyone] if together else everyone:
        stage.order("move", units, to=[1380, 700])
    stage.settle(walk_ticks)
    stage.step(rest_ticks)
    before = stage.sim.entities()
    stage.step(30)
    assert (stage.sim.entities() == before).all() and len(stage.of("order_done")) == 40
    assert max(stage.distance(unit, (1380, 700)) for unit in everyone) < 400
    return stage
