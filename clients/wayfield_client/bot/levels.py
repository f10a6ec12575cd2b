"""All that differs between the levels. None is given more to spend, or shown more."""

from typing import NamedTuple


class Level(NamedTuple):
    think_ticks: int  # long enough for the last orders to show in the view, even over a network
    miners: int  # at each source of the resource that it spends most
    gatherers: int  # of all the other resources together
    bases: int  # mines that it works at once
    barracks: int
    barracks_max: int  # with money to spare
    towers: int
    wave_sizes: tuple[int, int]  # each wave's is drawn from these, so two bots do not stay in step
    wave_ticks_max: int  # a wave that does not fill up leaves anyway
    buys_the_best: bool  # soldiers and upgrades by their worth, and not by taste
    focuses_fire: bool


EASY = Level(
    think_ticks=30,
    miners=2,
    gatherers=1,
    bases=1,
    barracks=1,
    barracks_max=1,
    towers=0,
    wave_sizes=(2, 4),
    wave_ticks_max=3000,
    buys_the_best=False,
    focuses_fire=False,
)
NORMAL = EASY._replace(
    think_ticks=10, miners=5, gatherers=3, barracks=2, barracks_max=4, wave_sizes=(5, 14)
)
HARD = NORMAL._replace(
    gatherers=6,
    bases=2,
    towers=2,
    wave_sizes=(12, 15),
    wave_ticks_max=8000,
    buys_the_best=True,
    focuses_fire=True,
)
LEVELS = {"easy": EASY, "normal": NORMAL, "hard": HARD}
