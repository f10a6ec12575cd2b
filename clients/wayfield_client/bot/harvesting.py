"""Keeps workers at the mines and in the trees, in the numbers that the level asks for."""

import math
import random
from collections import Counter
from itertools import chain, cycle, islice
from typing import NamedTuple

import numpy as np

from wayfield_client.bot.levels import Level
from wayfield_client.bot.roles import Roles
from wayfield_client.bot.situation import MINE_NEAR, Entity, Situation, distances, nearest
from wayfield_protocol.codes import OrderType
from wayfield_protocol.entities import HIDDEN
from wayfield_protocol.orders import Harvest

TREE_CHOICES = 4  # cutters spread over this many of the nearest trees
AVOID_TICKS = 1200  # how long a target that could not be worked is left alone


class Post(NamedTuple):
    """Where workers are sent: a mine or, with none, to the trees that have the resource."""

    resource: str
    mine: int = 0


class Harvesters:
    def __init__(self, roles: Roles, level: Level, dice: random.Random) -> None:
        self._roles, self._level, self._dice = roles, level, dice
        self._post_of: dict[int, Post] = {}
        self._sent_to: dict[int, int] = {}
        self._shunned_until: dict[int, int] = {}
        self._main: list[Post] = []
        self._others: list[Post] = []

    def failed(self, worker: int, tick: int) -> None:
        if target := self._sent_to.pop(worker, None):
            self._shunned_until[target] = tick + AVOID_TICKS

    @property
    def has_income(self) -> bool:
        return bool(self._main)

    @property
    def workers_wanted(self) -> int:
        return self._level.miners * len(self._main) + self._level.gatherers * bool(self._others)

    def gathers(self, worker: Entity) -> str | None:
        post = self._post_of.get(worker.id)
        return post.resource if post else None

    def survey(self, now: Situation) -> None:
        """Find the posts, and who is at each. This comes before any part gives an order."""
        self._shunned_until = {k: end for k, end in self._shunned_until.items() if end > now.tick}
        posts = [self._posts(now, resource) for resource in self._roles.resources]
        self._main = posts[0][: self._level.bases] if posts else []
        self._others = [found[0] for found in posts[1:] if found]
        at_work = (worker for worker in now.workers if worker.order == OrderType.HARVEST)
        found = ((w.id, self._post_of.get(w.id) or self._post_seen(now, w)) for w in at_work)
        self._post_of = {worker: post for worker, post in found if post}

    def _post_seen(self, now: Situation, worker: Entity) -> Post | None:
        """That of a worker whom someone else sent, as in a resumed match."""
        rows = now.view.rows
        for source in now.entities(rows.compress(rows["id"] == worker.target)):
            if source.kind.resource:
                return Post(source.kind.resource, source.id * source.kind.is_mine)
        return None

    def _posts(self, now: Situation, resource: str) -> list[Post]:
        """The mines that a depot serves; or else the trees; or else the nearest mine."""
        depots = [depot.at for depot in now.depots(resource) if depot.finished]
        if not depots or not any(resource in worker.kind.carries for worker in now.workers):
            return []
        mines = sorted(
            (min(math.dist(mine.at, depot) for depot in depots), mine.id)
            for mine in now.mines
            if mine.kind.resource == resource and mine.id not in self._shunned_until
        )
        if served := [Post(resource, mine) for gap, mine in mines if gap < MINE_NEAR]:
            return served
        if self._roles.trees_of[resource].take(now.view.rows["kind"]).any():
            return [Post(resource)]
        return [Post(resource, mine) for _, mine in mines[:1]]

    def _quotas(self, workers: int) -> Counter[Post]:
        """One worker for each resource, then the mines' fill, and the rest to the others."""
        first, rest = self._main[:1], self._main[1:]
        mines = first * (self._level.miners - 1) + rest * self._level.miners
        spare = cycle(self._others or self._main)
        return Counter(islice(chain(first, self._others, mines, spare), workers))

    def think(self, now: Situation) -> None:
        able = (each for each in now.free(now.workers) if each.kind.carries)
        workers = [each for each in able if each.idle or each.id in self._post_of]
        vacancies, spare = self._quotas(len(workers)), []
        for worker in workers:
            post = self._post_of.get(worker.id)
            if post and vacancies[post] > 0:
                vacancies[post] -= 1
            elif worker.idle or not (worker.amount or worker.flags & HIDDEN):
                spare.append(worker)
        for worker in spare:
            posts = (*+vacancies, *self._others, *self._main) if worker.idle else +vacancies
            for post in (each for each in posts if each.resource in worker.kind.carries):
                if target := post.mine or self._tree(now, worker, post.resource):
                    vacancies[post] -= 1
                    self._post_of[worker.id], self._sent_to[worker.id] = post, target
                    now.give(Harvest((worker.id,), target))
                    break

    def _tree(self, now: Situation, worker: Entity, resource: str) -> int | None:
        depots = (each for each in now.depots(resource) if each.finished)
        depot = None if worker.kind.lives_in_tree else nearest(depots, worker.at)
        trees = now.view.rows.compress(self._roles.trees_of[resource].take(now.view.rows["kind"]))
        by_distance = trees["id"][np.argsort(distances(trees, (depot or worker).at), kind="stable")]
        closest = by_distance[: TREE_CHOICES + len(self._shunned_until)].tolist()
        choices = [tree for tree in closest if tree not in self._shunned_until][:TREE_CHOICES]
        return self._dice.choice(choices) if choices else None
