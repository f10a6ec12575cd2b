"""Small uses of each compiled part, with results to compare. Run it to print them."""

import numpy as np
import xxhash

import wayfield
from tests.replay.hand_made import findings, scene, unit, walking_to
from tests.sim.stage import block, terrain, thing
from wayfield_protocol.encodings import MSGPACK

POLICIES = ("queue_pass_right", "flow")


def small_match(policy):
    """Harvest, build, train, a file through a gap, and a fight, in fog."""
    entities = [
        thing("town_hall", 256, 256, 0),  # 1
        thing("gold_mine", 256, 768),  # 2
        thing("tree", 640, 128, amount=2),  # 3
        *block("peasant", 480, 480, 2, 4, 40),  # 4 to 7
        *block("footman", 720, 600, 2, 4, 70),  # 8 to 11
        *block("archer", 1400, 300, 1, 2, 70, 1),  # 12 and 13
    ]
    orders = [
        {"type": "harvest", "units": [4, 5], "target": 2},
        {"type": "harvest", "units": [6], "target": 3},
        {"type": "build", "units": [7], "kind": "farm", "at": [576, 896]},
        {"type": "train", "units": [1], "kind": "peasant"},
        {"type": "attack_move", "units": [8, 9, 10, 11], "to": [1400, 400]},
        {"type": "attack", "units": [1], "target": 2},
    ]
    return wayfield.load_scenario(
        {
            "terrain": terrain(48, 32, ("#", 30, 0, 32, 16), ("#", 30, 20, 32, 32)),
            "rules": {"fog": True, "crowd_policy": policy},
            "player": [{"gold": 500, "lumber": 100}, {}],
            "entity": entities,
            "order": [{"tick": 0, "player": 0, **order} for order in orders],
        }
    )


def digest(*values):
    return xxhash.xxh3_64_hexdigest(b"".join(values))


def play(game, ticks):
    stream = game.watch(0)
    for _ in range(ticks):
        events = game.step()
        shown = digest(game.observe().tobytes(), MSGPACK.encode(stream.next()))
        yield game.tick, game.state_hash(), shown, game.events_for(1, events), events


def quiet_steps(sim, ticks):
    steps, stream = sim.quiet_steps(), sim.watch(0)
    stream.next()
    steps.follow([stream])
    for _ in range(ticks):
        sim.step()
        deltas = steps.deltas(sim.tick)
        yield (bytes(deltas[0]), steps.digest()) if deltas else stream.next()


def matches():
    for policy in POLICIES:
        sim = wayfield.Simulation(small_match(policy), seed=3)
        yield from play(sim, 60)
        sim = wayfield.Simulation.restore(sim.save())
        yield from play(sim, 40)
        yield from quiet_steps(sim, 8)
        yield sim.check(), sim.route(0, 4, (1500, 900)), sim.fits("footman", 990, 540)
    yield from play(wayfield.HexBattle(wayfield.load_scenario("replays/hex-battle.toml"), 1), 200)


def large_crowd():
    """Large enough to be prefetched. Its walkers are the last rows, and at the map's corner."""
    entities = [*block("peasant", 700, 700, 23, 520, 40), *block("peasant", 17, 17, 2, 4, 33)]
    scenario = {"size": [56, 56], "rules": {"crowd_policy": "flow"}, "entity": entities}
    sim = wayfield.Simulation(wayfield.load_scenario(scenario))
    sim.submit(0, {"type": "move", "units": [521, 522, 523, 524], "to": [1, 1]})
    yield sim.run(6), sim.state_hash()


def routes():
    random = np.random.default_rng(1)
    passable = random.random((40, 70)) > 0.2
    passable[:3, :3] = passable[-3:, -3:] = True
    for costs in (None, random.integers(1, 255, passable.shape)):
        router = wayfield.Router(passable, costs=costs)
        yield [router.path((1, 1), (68, 38), method).tolist() for method in ("search", "sectors")]
        yield digest(router.field((1, 1)).tobytes())


def diagnoses():
    def script(stage, tick):
        stage.set(1, **walking_to(900, 400))
        stage.set(2, x=560 + 5 * min(tick, 20))

    for policy in POLICIES:
        units = unit(300, 300), unit(560, 400), unit(660, 400, 1)
        yield findings(script, 120, scene(*units, policy=policy))


def lines():
    return [repr(each) for part in (matches, large_crowd, routes, diagnoses) for each in part()]


if __name__ == "__main__":
    print(*lines(), sep="\n")
