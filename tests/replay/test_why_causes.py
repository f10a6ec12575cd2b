"""`why` names causes, and never shows the edge of its window as an event."""

import math
import re

import wayfield
from tests.replay.helpers import MINE, economy, record_economy
from tests.replay.scenes import FENCED, WORKER, fenced, order, recorded, route_queue, sealed_in
from wayfield_lab.replays.frames import frames_of
from wayfield_lab.why.rts import explain
from wayfield_protocol.replay_file import ReplayFile


def test_an_order_from_before_the_window_has_its_true_tick(cli, tmp_path):
    orders = {
        0: {"type": "patrol", "units": [5], "to": [1400, 100]},
        20: {"type": "patrol", "units": [5], "to": [-9, 0]},  # refused
    }
    record_economy(path := tmp_path / "a.wfr", 700, orders=orders)
    told = cli("replay", "why", path, "--unit", 5, "--json").json
    assert told["history"] == [{"tick": 1, "text": "patrol order"}]
    assert "It was given that order at tick 1." in told["sentences"]
    live = explain(economy(), frames_of(ReplayFile(path), 100, 700), 5)
    assert list(live.lines())[-1] == "  from before tick 100: patrol order: heading for its goal"


def test_a_replay_that_begins_late_says_before(tmp_path):
    sim = wayfield.Simulation(economy(order=[order("harvest", [5], target=MINE)]))
    sim.run(5)
    record_economy(path := tmp_path / "a.wfr", 8, orders={}, sim=sim)
    assert "  from before tick 5: harvest order" in wayfield.why(path, 5)


def test_a_wait_longer_than_the_window_is_told_whole(tmp_path):
    told = wayfield.why(recorded(tmp_path / "a.wfr", sealed_in(), 1500), 1)
    assert re.search(r"barred by peasant 2", told) and "before" not in told
    assert re.search(r"tick +1  move order", told)


def test_the_length_of_the_route_and_of_the_way_home(cli, tmp_path):
    table = fenced(order("harvest", [WORKER], target=FENCED))
    path = recorded(tmp_path / "a.wfr", table, 300)
    frames = list(wayfield.open_replay(path))
    places = [tuple(each.entities("peasant")[["x", "y"]][0]) for each in frames[10:]]
    walked = sum(map(math.dist, places, places[1:]))
    told = cli("replay", "why", path, "--unit", WORKER, "--tick", 10, "--json").json
    assert 0.97 < told["route_length"] / walked < 1.03 and walked > 3000
    assert f"and {round(told['route_length']):,} on foot." in " ".join(told["sentences"])
    assert re.search(r"town_hall 1, is \d{3} from here, but 4,\d{3} on foot", wayfield.why(path, 4))


def test_a_route_wait_names_the_job_ahead_now_and_the_settings(tmp_path):
    path = recorded(tmp_path / "a.wfr", route_queue(), 110)
    rows = wayfield.open_replay(path).seek(110).rows
    (head,) = rows["id"][rows["queue_place"] == 1]
    told = wayfield.why(path, 7)
    assert head > 1 and f"The job under way is the route of peasant {head} to (3700," in told
    assert "path_work_budget = 256" in told and 'routing = "field"' in told
