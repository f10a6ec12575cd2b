"""`wayfield tournament` and `wayfield bot --bot`, as their users run them."""

import csv
import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

import wayfield
from tests.server.helpers import field, saved, verdict
from wayfield.cli import tournament
from wayfield.cli.app import app
from wayfield_lab import parallel
from wayfield_lab.tournament.games import Ending, Game, Terms, read_entrants, schedule
from wayfield_lab.tournament.results import Results

BOTS = """\
import os, time

class Racer:
    def act(self, view):
        print("chatter")
        return [{"type": "message", "data": "first"}] * (view.tick == 2)

class Moody:
    def act(self, view):
        if view.scenario.name == "calm":
            return []
        if view.player == 0:
            return 1 / (1 - view.tick) and None
        while view.tick == 1:
            try:
                time.sleep(100)
            except BaseException:
                pass

class Quitter:
    def act(self, view):
        os._exit(3)
"""
SCRIPT = """\
def on_message(match, player, data):
    match.submit(1 - player, {"type": "resign"})
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Jobs are run from this process, which saves starting another for each core."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(parallel, "run_jobs", lambda work, jobs, **_: ((j, work(j)) for j in jobs))
    Path("bots.py").write_text(BOTS)
    Path("race.py").write_text(SCRIPT)
    for name in ("calm", "stormy"):
        saved(tmp_path, name, field(("peasant", 0, 200, 200), ("peasant", 1, 4000, 200)))
    return tmp_path


def run(*words):
    return CliRunner().invoke(app, list(words), catch_exceptions=False)


def test_a_bot_that_raises_or_hangs_loses_that_game_only(folder):
    terms = "--seeds=1", "--timeout=1", "--script=race.py", "--ticks=9"
    maps = "--map=stormy.json", "--map=calm.json"
    done = run("tournament", "bots.py:Moody", "bots.py:Racer", *maps, *terms, "--out=x", "--json")
    report = json.loads(done.stdout)
    scores = [(each["bot"], each["won"], each["forfeited"]) for each in report["standings"]]
    assert scores == [("bots.py:Racer", 4, 0), ("bots.py:Moody", 0, 2)]
    assert {(game["reason"], game["detail"]) for game in report["games"]} == {
        ("decided", ""),
        ("forfeit", "bots.py, line 13: ZeroDivisionError: division by zero"),
        ("forfeit", "it took more than 1 s"),
    }
    with (folder / "x" / "results.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [verdict(folder / "x" / row["replay"]).ticks for row in rows] == [
        game["tick"] for game in report["games"]
    ]
    assert done.exit_code == 0
    with pytest.raises(wayfield.InputError, match="earlier tournament"):
        run("tournament", "easy", "hard", "--out=x")


def test_a_bot_that_ends_its_process_forfeits(folder):
    from wayfield_lab.tournament.supervisor import run_game

    seats, scenario = (
        read_entrants(["easy", "bots.py:Quitter"]),
        wayfield.load_scenario("hex-skirmish"),
    )
    ending = run_game(Game(1, "hex", scenario, 0, tuple(seats), Terms(9, 10, False)))
    assert (ending.winner, ending.detail) == (0, "it ended its process, with status 3")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["tournament", "easy"], "two bots or more"),
        (["tournament", "easy", "hrad"], "no file, and no level"),
        (["tournament", "easy", "bots.py:Runner"], "defines nothing called `Runner`"),
        (["tournament", "easy", "hard", "--timeout=nan"], "--timeout"),
        (["bot", "127.0.0.1:0", "--bot=bots.py"], "give FILE:NAME"),
    ],
)
def test_bad_input_is_refused_before_any_game(folder, words, complaint):
    with pytest.raises(wayfield.InputError, match=complaint):
        run(*words)
    assert not list(folder.glob("tournament-*"))


def test_ratings_follow_results_whatever_order_they_came_in(tmp_path, capsys):
    entrants = read_entrants(["hard", "easy", "easy"])
    games = list(schedule(entrants, [("=map", None)], range(10), None))

    def rated(name, order):
        results = Results(tmp_path / name, [each.name for each in entrants])
        for game in order:
            winner = game.seats.index(entrants[0]) if entrants[0] in game.seats else None
            results.add(game, Ending("decided", 5, winner))
        return results

    results = rated("all", games)
    best, *rest = results.standings()
    assert rated("reversed", games[::-1]).standings() == [best, *rest]
    assert (best.won, [(each.drawn, each.lost) for each in rest]) == (40, [(20, 20)] * 2)
    assert best.rating - 2 * best.uncertainty > rest[0].rating
    assert best.uncertainty < rated("few", games[:6]).standings()[0].uncertainty
    assert "'=map" in (tmp_path / "all" / "results.csv").read_text()
    tournament._show(results)
    assert "20-0-0  20-0-0" in capsys.readouterr().out
