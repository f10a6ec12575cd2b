"""Keeps workers at the mine and in the trees."""

import math
import random

import numpy as np

from wayfield_client.bot.situation import Entity, Situation, distances, nearest
from wayfield_protocol.codes import OrderType, Phase, Resource
from wayfield_protocol.orders import Harvest

MINERS = 5  # keep one mine busy
TREE_CHOICES = 4  # cutters spread over this many of the nearest trees
AVOID_TICKS = 1200  # how long a target that could not be worked is left alone

_MINING = (Phase.TO_MINE, Phase.AT_MINE, Phase.IN_MINE)


def mines_gold(worker: Entity) -> bool:
    returning = worker.phase == Phase.RETURNING and worker.carrying == Resource.GOLD
    return worker.order == OrderType.HARVEST and (worker.phase in _MINING or returning)


def cuts_lumber(worker: Entity) -> bool:
    return worker.order == OrderType.HARVEST and not mines_gold(worker)


class Harvesters:
    def __init__(self, dice: random.Random) -> None:
        self._dice = dice
        self._sent_to: dict[int, int] = {}
        self._shunned_until: dict[int, int] = {}

    def failed(self, worker: int, tick: int) -> None:
        if target := self._sent_to.pop(worker, None):
            self._shunned_until[target] = tick + AVOID_TICKS

    def think(self, now: Situation) -> None:
        workers = now.free(now.workers)
        miners = [worker for worker in workers if mines_gold(worker)]
        cutters = [worker for worker in workers if cuts_lumber(worker)]
        idle = [worker for worker in workers if worker.idle]
        self._shunned_until = {k: end for k, end in self._shunned_until.items() if end > now.tick}
        mine = self._best_mine(now)
        if mine and not idle and len(miners) < MINERS and len(cutters) > 1:
            idle = [each for each in cutters if each.kind.gold_load and not each.amount][:1]
        if mine:
            for miner in miners:
                if miner.phase == Phase.TO_MINE and miner.target != mine.id:
                    self._send(now, miner, mine.id)

        mining, cutting = len(miners), len(cutters)
        for worker in idle:
            can_mine = mine is not None and worker.kind.gold_load > 0
            wants_lumber = not can_mine or mining >= (MINERS if cutting else 1)
            if wants_lumber and worker.kind.lumber_load and (tree := self._tree(now, worker)):
                self._send(now, worker, tree)
                cutting += 1
            elif mine and can_mine:
                self._send(now, worker, mine.id)
                mining += 1

    def _send(self, now: Situation, worker: Entity, target: int) -> None:
        self._sent_to[worker.id] = target
        now.give(Harvest((worker.id,), target))

    def _best_mine(self, now: Situation) -> Entity | None:
        halls = [hall.at for hall in now.halls if hall.finished]
        if not halls:
            return None
        return min(
            (mine for mine in now.mines if mine.id not in self._shunned_until),
            key=lambda mine: min(math.dist(mine.at, hall) for hall in halls),
            default=None,
        )

    def _tree(self, now: Situation, worker: Entity) -> int | None:
        depots = (each for each in now.buildings if "lumber" in each.kind.accepts and each.finished)
        depot = worker if worker.kind.lives_in_tree else nearest(depots, worker.at)
        if depot is None:
            return None
        by_distance = now.trees["id"][np.argsort(distances(now.trees, depot.at), kind="stable")]
        closest = by_distance[: TREE_CHOICES + len(self._shunned_until)].tolist()
        choices = [tree for tree in closest if tree not in self._shunned_until][:TREE_CHOICES]
        return self._dice.choice(choices) if choices else None
