"""`shrink` from Python and with a symptom of the user's, and the tests that it leaves behind."""

import runpy
import shutil
from pathlib import Path

import pytest

import wayfield
from tests.replay.helpers import with_header
from tests.replay.scenes import FENCED, NEAR, WORKER, fenced, order, recorded, route_queue
from wayfield_lab.doctor.diagnosis import diagnose
from wayfield_lab.replays.frames import simulated

pytest_plugins = "pytester"

HOME = Path.home()
SYMPTOMS = """
def chopped(frames):
    return any(f.entities("peasant")[0]["carrying"] == 2 or f.resources[0].lumber for f in frames)

def broken(frames):
    return 1 / 0
"""


@pytest.fixture(scope="module")
def waiting(tmp_path_factory):
    return recorded(tmp_path_factory.mktemp("wait") / "wait.wfr", route_queue(9), 110)


def test_verify_and_doctor_are_public(match, waiting):
    verdict = wayfield.verify(match)
    assert (verdict.ok, verdict.ticks, verdict.mismatch) == (True, 700, None)
    assert verdict.hash == wayfield.open_replay(match).seek(700).hash
    assert wayfield.doctor(match) == []
    assert {each.kind for each in wayfield.doctor(str(waiting))} == {"route_wait"}


def test_a_unit_in_a_route_queue_is_kept_with_its_queue(cli, waiting):
    result = cli("replay", "shrink", waiting, "--unit", 7, "--json").json
    was, now = result["was"], result["finding"]
    assert (was["entity"], was["cause"], now["cause"]) == (7, "queue", "queue")
    assert now["queue_place"] >= min(was["queue_place"], 5)
    small = wayfield.load_scenario(result["file"])
    assert len(small.entities) < 9 and small.entities[now["entity"] - 1].at == (100, 700)


def test_a_scripted_games_detour_keeps_the_better_tree(tmp_path):
    class Script:
        def on_tick(self, match):
            match.vars["age"] = match.tick
            if match.tick == 5:
                *_, worker = (match.spawn("peasant", 0, (x, 700)) for x in (100, 200, 800))
                match.submit(0, {"type": "harvest", "units": [worker], "target": FENCED})
                match.tell(0, {"go": [1, 2]})

    path = recorded(tmp_path / "a.wfr", fenced(), 330, Script())
    small = wayfield.shrink(path, output=tmp_path / "small.toml")
    assert small == wayfield.load_scenario(tmp_path / "small.toml")
    assert [each.kind for each in small.entities] == ["town_hall", "tree", "tree"]
    assert [each.order.type for each in small.orders] == ["spawn", "harvest"]
    assert [each.cause for each in diagnose(small, simulated(small, 0, 500))] == ["nearer_source"]

    def told(frames):
        return any(event.type == "told" for frame in frames for event in frame.events)

    small = wayfield.shrink(path, told, output=tmp_path / "told.toml")
    assert (len(small.entities), len(small.orders)) == (0, 1)
    assert small == wayfield.load_scenario(tmp_path / "told.toml")


def test_a_tree_that_the_worker_chose_is_not_turned_into_an_order(tmp_path):
    table = fenced(order("harvest", [WORKER], target=NEAR), near={"amount": 40, "hp": 40})
    small = wayfield.shrink(recorded(tmp_path / "a.wfr", table, 900))
    (timed,) = small.orders
    assert small.entities[timed.order.target - 1].at == (512, 832)


def test_a_symptom_that_reads_to_the_end_holds_for_the_whole_match(tmp_path):
    table = fenced(order("move", [WORKER], to=[800, 900]), order("move", [4], 280, to=[800, 400]))

    def ends_in_the_north(frames):
        return frames[-1].entities("peasant")["y"][0] > 600

    path = recorded(tmp_path / "a.wfr", table, 290)
    small = wayfield.shrink(path, ends_in_the_north)
    assert len(small.entities) == 1 and ends_in_the_north(list(simulated(small, 0, 290)))
    with pytest.raises(wayfield.InputError, match="false of the whole match"):
        wayfield.shrink(path, lambda frames: False)


def test_keep_and_test_on_the_command_line(cli, match, tmp_path):
    (tmp_path / "symptoms.py").write_text(SYMPTOMS)
    (tmp_path / "cases").mkdir()
    words = "replay", "shrink", match, "-o", "cases/a-b.toml", "--test", "--keep"
    result = cli(*words, "symptoms.py:broken")
    assert (result.status, "line 6: ZeroDivisionError" in result.err) == (2, True)
    assert not list((tmp_path / "cases").iterdir())
    assert cli(*words, "symptoms.py:chopped", "--json").json["units"] == 1
    with pytest.raises(AssertionError, match="`chopped` is true by tick"):
        runpy.run_path("cases/test_a_b.py")["test_a_b"]()
    (tmp_path / "cases/test_a_b.py").write_text("# mine")
    assert cli(*words, "symptoms.py:chopped").status == 2
    assert (tmp_path / "cases/test_a_b.py").read_text() == "# mine"


@pytest.fixture
def run_pytest(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("HOME", str(HOME))  # pytester moves it, and the kernel cache is under it
    plugins = "-p", "wayfield.pytest_plugin", "-p", "no:unraisableexception"  # whose sweep is slow
    return lambda *words: pytester.runpytest_inprocess(*plugins, *words)


def test_the_plugin_makes_a_test_of_each_file(pytester, run_pytest, match, waiting):
    wayfield.check(match)  # pytester forgets the modules that a run imports, and kernels with them
    folder = pytester.mkdir("cases")
    shutil.copy(match, folder)
    shutil.copy(waiting, folder)
    with_header(match, folder / "desync.wfr", lambda header: header.update(seed=8))
    (folder / "calm.toml").write_text("# run: --ticks 5\nsize = [8, 8]\n")
    (folder / "settings.toml").write_text("colour = 'red'\n")
    result = run_pytest("cases")
    result.assert_outcomes(passed=2, failed=2)
    result.stdout.fnmatch_lines(
        ["desync.wfr: desync at*", "tick *, route_wait: *", "*work_budget*"]
    )

    def collected(*words):
        return sum("::" in line for line in run_pytest("--collect-only", "-q", *words).outlines)

    pytester.makepyfile(test_own="def test_own(): pass")
    assert (collected(), collected("."), collected("cases/calm.toml")) == (1, 1, 1)
    assert (collected("--wayfield=cases"), collected("test_own.py", "--wayfield=cases")) == (5, 5)
    pytester.makeini("[pytest]\ntestpaths = test_own.py\nwayfield_replays = cases")
    assert (collected(), collected("test_own.py")) == (5, 1)


def test_pytest_leaves_the_kernels_of_an_installed_package_alone(pytester):
    """It rewrites the assertions of every package that a plugin's distribution lists."""
    record = pytester.mkdir("installed-1.dist-info")
    (record / "METADATA").write_text("Name: installed\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[pytest11]\nother = json\n")
    (record / "RECORD").write_text("wayfield_lab/__init__.py,,\nwayfield_maps/__init__.py,,\n")
    pytester.makepyfile(
        """
        import wayfield, wayfield_lab.blockers, wayfield_maps.layout

        def test_rewriting():
            assert "@pytest_ar" in vars(wayfield_maps.layout)
            assert "@pytest_ar" not in vars(wayfield_lab.blockers)
        """
    )
    pytester.runpytest_subprocess("-p", "no:wayfield").assert_outcomes(passed=1)
